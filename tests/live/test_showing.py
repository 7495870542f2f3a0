"""What the Live page is sent, and the moment that it turns into a scenario."""

import gzip
import json
import time
from itertools import accumulate

import pytest

from engine.analysis.timelines import Timelines
from engine.api.watching import Viewer
from engine.charts.comparison import run_charts
from engine.charts.recording import record
from engine.charts.tail import Base, Tail
from engine.live.entries import Lost, Stopped, Synced, Unseen
from engine.live.observed import ObservedCluster
from engine.live.serving import OpenRecording
from engine.live.showing import follower, readers
from engine.live.showing.readers import reader_of
from engine.scenario.editing.unused_labels import without_unused_labels
from engine.worker import Tasks
from tests.live import objects
from tests.live.objects import Canned, changed, node, pod, stopping, unschedulable

FULL = "0/1 nodes are available: 1 Insufficient cpu."
WEB, BIG = pod("web", on="a", cpu="3"), unschedulable(pod("big", cpu="2"), FULL)


def unpacked(recording):
    return json.loads(gzip.decompress(recording.packed))


def until(viewer, holds, **request):
    usual = {"serial": 1, "digest": "", "version": "", "wantsRun": True, "time": None, "words": "", "whatIf": ""}
    deadline = time.monotonic() + 180
    while True:
        head, tail, base = viewer.reply(usual | request).split(b"\n", 2)
        reply = json.loads(head) | {"tail": json.loads(tail), "base": base}
        if reply.get("pending", True) and holds(reply):  # It is null while the reader is busy.
            return reply
        assert time.monotonic() < deadline, reply
        time.sleep(0.02)


def in_state(state):
    return lambda reply: reply["status"]["state"] == state


def viewer_of(source):
    return Viewer(OpenRecording.of("prod", source), Tasks())


@pytest.fixture
def canned(tmp_path):
    canned = Canned(tmp_path / "prod.jsonl", node("a"), WEB, BIG, context="prod")
    yield canned.add(1)
    canned.close()


def test_a_base_and_its_tail_are_the_whole_recording(canned):
    cluster = ObservedCluster(canned.path)
    tail, base = Tail(cluster.run()), Base.of(cluster.run())
    urgent = pod("urgent", cpu="4", priority=9)
    for seconds, *documents in [(2, urgent, node("b")), (3, stopping(WEB, "PreemptionByScheduler"))]:
        canned.put(seconds, *documents)
        cluster.refresh()
        tail.read(cluster.run())
    canned.delete(4, WEB).put(5, pod("urgent", on="a", cpu="4", priority=9)).add(9)
    cluster.refresh()
    tail.read(cluster.run())

    first, later, whole = unpacked(base.recording), tail.after(base), unpacked(record(cluster.run()))
    for column in whole["events"].keys() - {"time", "entry"}:
        assert first["events"][column] + later["events"][column] == whole["events"][column]
    assert first["jobs"] + later["jobs"] == whole["jobs"]
    assert first["nodes"]["name"] + later["nodes"]["name"] == ["a", "b"]
    assert first["resources"][0]["perAsk"] + later["resources"][0]["perAsk"] == whole["resources"][0]["perAsk"]
    assert first["feed"]["kind"] + later["feed"]["kind"] == whole["feed"]["kind"]
    assert later["events"]["time"] == list(accumulate(whole["events"]["time"]))[base.length :]
    for curve in ("cost", "wait"):
        assert later[curve]["value"][-1] == pytest.approx(whole[curve]["value"][-1], abs=0.001)
    assert json.loads(json.dumps(later["preemptions"])) == whole["charts"]["preemptions"]
    assert not tail.after(Base.of(cluster.run()))["events"]["time"]


@pytest.mark.parametrize(
    "new", [pod("other", namespace="data"), node("b", labels={"node.kubernetes.io/instance-type": "c5.large"})]
)
def test_a_namespace_or_a_pool_that_has_no_line_needs_a_new_base(canned, new):
    cluster = ObservedCluster(canned.path)
    tail, base = Tail(cluster.run()), Base.of(cluster.run())
    canned.put(2, new)
    cluster.refresh()
    tail.read(cluster.run())
    assert tail.after(base) is None
    assert tail.after(Base.of(cluster.run())) is not None


def test_a_live_cluster_is_followed_through_a_lost_connection_until_its_watch_stops(tmp_path, monkeypatch):
    monkeypatch.setattr(follower, "_SILENT_SECONDS", 3600)
    monkeypatch.setattr(readers, "_is_small", lambda _: True)  # A worker would not have that patience.
    monkeypatch.setattr(objects, "BEGINNING", now := round(time.time() * 1000))
    canned = Canned(tmp_path / "prod.jsonl", node("a"), WEB, before=[Unseen(now, {"jobs.batch": "it is forbidden"})])
    viewer = viewer_of(canned.path)
    first = until(viewer, in_state("live"))
    assert "jobs.batch" in first["status"]["limitations"][0]
    again = until(viewer, in_state("live"), digest=first["digest"], version=first["version"])
    assert first["base"]
    assert not again["base"]

    canned.put(1, BIG).add(2, Lost, now + 1500, "the API server does not answer").add(3)
    lost = until(viewer, in_state("lost"))
    assert [(each["pod"], each["message"]) for each in lost["pending"]["groups"]] == [("shop/big", FULL)]
    canned.add(4, Synced).add(5, Stopped).close()
    (shape,) = until(viewer, in_state("recorded"))["status"]["shapes"]
    assert (shape["x0"], shape["x1"]) == (1.5, 4)
    assert run_charts(Timelines(ObservedCluster(canned.path).run()), "cpu")["Nodes"]["layout"]["shapes"] == [shape]


def test_tabs_share_one_reader(canned):
    first = reader_of(OpenRecording.of("one", canned.path.read_bytes()))
    assert first is reader_of(OpenRecording.of("another", canned.path.read_bytes()))


def test_a_large_upload_is_read_by_a_worker_which_ends_with_its_last_tab(canned, monkeypatch):
    def shown(viewer):
        reply = until(viewer, lambda reply: reply.get("answers"), time=1000)
        return [reply[part] for part in ("status", "base", "pending", "answers")], viewer.what_if()

    small = shown(viewer_of(canned.path.read_bytes()))
    monkeypatch.setattr(readers, "_SMALL_BYTES", 0)
    monkeypatch.setattr(ObservedCluster, "__init__", None)
    viewer = viewer_of(gzip.compress(canned.path.read_bytes()))
    assert shown(viewer) == small
    worker = reader_of(viewer.recording).host
    del viewer
    assert worker.state == "cancelled"


def test_an_uploads_pending_pod_has_both_answers_and_its_moment_becomes_a_scenario(canned):
    canned.put(5, changed(WEB, phase="Succeeded"), pod("big", on="a", cpu="2")).add(9)
    viewer = viewer_of(gzip.compress(canned.path.read_bytes()))
    reply = until(viewer, lambda reply: reply.get("answers"), time=3000)
    (group,) = reply["pending"]["groups"]
    answer = reply["answers"][group["key"]]
    assert (group["message"], answer["differs"]) == (FULL, False)
    assert "2 CPUs" in answer["sentences"][0]
    scenario = without_unused_labels(viewer.what_if())
    assert {job.name: job.running_on for job in scenario.jobs} == {"web": {"a": 1}, "big": {}}

    assert until(viewer, in_state("recorded"), time=6000)["pending"]["groups"] == []
    assert until(viewer, in_state("recorded"), time=3000, words="web")["pending"]["groups"] == []


def test_it_is_said_when_the_model_would_place_a_pod_that_the_cluster_has_not(tmp_path):
    viewer = viewer_of(Canned(tmp_path / "prod.jsonl", node("a"), BIG).close(5))
    (answer,) = until(viewer, lambda reply: reply.get("answers"), time=1000)["answers"].values()
    assert answer["differs"]


def test_a_busy_reader_does_not_throw_away_the_answers(canned, monkeypatch):
    viewer = viewer_of(canned.path.read_bytes())
    until(viewer, lambda reply: reply.get("answers"), time=1000)
    monkeypatch.setattr(follower.Follower, "waiting_at", lambda *_: None)
    viewer.reply({"digest": "", "version": "", "wantsRun": False, "time": 1000, "words": "", "whatIf": ""})
    assert viewer.what_if()


def test_a_damaged_recording_is_said_to_be(canned):
    status = until(viewer_of(canned.path.read_bytes() + b"{]\n"), in_state("failed"))["status"]
    assert "damaged" in status["why"]
