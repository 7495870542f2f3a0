import gzip
import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from engine import ScenarioError, simulate
from engine.cli import app
from engine.live import reader
from engine.live.backtest.running import backtest
from engine.live.entries import Changed, Objects, patch_between
from engine.live.moments import cluster_at, import_moment
from engine.live.observed import ObservedCluster
from engine.scenario.imported.stand_ins import standing
from tests.live.objects import Canned, changed, node, pod, unschedulable

STORED = Path(__file__).parents[1] / "stored" / "recording-1.jsonl"
_KEYS = st.sampled_from("abc")
_DOCUMENTS = st.dictionaries(
    _KEYS, st.recursive(st.integers() | st.lists(_KEYS), lambda x: st.dictionaries(_KEYS, x), max_leaves=6)
)


@pytest.fixture
def path(tmp_path):
    done, etl = pod("etl-1", "n1", owner=("Job", "etl")), pod("etl-2", "n2", owner=("Job", "etl"))
    big = unschedulable(pod("big", cpu="4"), "0/2 nodes are available: 2 Insufficient cpu.")
    canned = Canned(tmp_path / "cluster.jsonl", node("n1"), node("n2"), pod("db", "n1"), context="shop-eu")
    canned.put(10, done).put(110, changed(done, phase="Succeeded")).put(120, etl).put(130, big)
    return canned.put(220, changed(etl, phase="Succeeded")).close(300)


@given(_DOCUMENTS, _DOCUMENTS)
def test_a_patch_turns_one_object_into_the_other(old, new):
    objects = Objects()
    objects.apply(Changed(0, "key", old))
    assert objects.apply(Changed(0, "key", patch_between(old, new))) == new


@pytest.mark.parametrize(
    "saved",
    [
        gzip.compress,
        lambda content: b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"),
        lambda content: content + b"\n\n",
        lambda content: content + b'{"is":"changed","t":18',
        lambda content: content + b"\0" * 4096,
    ],
)
def test_a_recording_that_was_packed_passed_on_or_torn_reads_the_same(path, saved):
    assert ObservedCluster(saved(path.read_bytes())).events == ObservedCluster(path).events


@pytest.mark.parametrize(
    ("damaged", "words"),
    [
        (lambda content: content.replace(b'"format":1', b'"format":2'), "Upgrade"),
        (lambda content: content.replace(b'"is":"synced"', b'"is":"synced'), "head -n 5"),
        (lambda content: content + b'{"is":"alive","t":-1}\n', "damaged"),
        (lambda content: content + b'{"is":"alive","t":99000000000000}\n', "ten years"),
        (lambda content: content + b'{"is":"changed","t":1,"key":"","patch":' + b'{"a":' * 9999 + b"\n", "damaged"),
        (lambda content: gzip.compress(content + b" " * 2**23), "damaged"),
        (lambda content: content + b"\n" * 2**23, "damaged"),
        (lambda content: gzip.compress(content + (b'{"is":"alive","t":1}' + b" " * 999 + b"\n") * 2**15), "unpacks to"),
        (lambda content: gzip.compress(content)[:-30], "cut off"),
        (lambda content: content.partition(b"\n")[0], "empty"),
        (lambda content: content + content, "second recording.*tail -n"),
        (lambda content: b"pools: []", "not a recording"),
    ],
)
def test_a_damaged_recording_is_refused_with_a_remedy(path, damaged, words):
    with pytest.raises(ScenarioError, match=words):
        ObservedCluster(damaged(path.read_bytes())).run()


@pytest.mark.parametrize(
    ("altered", "words"),
    [(lambda text: text.encode("utf-16"), "UTF-16"), (lambda text: text.partition("\n")[2].encode(), "its beginning")],
)
def test_an_import_says_what_was_done_to_a_recording(path, altered, words):
    path.write_bytes(altered(path.read_text()))
    assert words in CliRunner().invoke(app, ["import", str(path)]).stderr


def test_a_recording_past_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_RECORDING_BYTES", 1000)
    with pytest.raises(ScenarioError, match="LIMIT_SCALE"):
        ObservedCluster(path)


def test_small_changes_to_a_huge_object_cannot_keep_a_reader_busy(path):
    patches = [{"filler": "x" * 2**20}, *({"n": number} for number in range(10_000))]
    lines = "".join(json.dumps({"is": "changed", "t": 1, "key": "Odd//a", "patch": each}) + "\n" for each in patches)
    with pytest.raises(ScenarioError, match="on average"):
        ObservedCluster(path.read_bytes() + lines.encode())


def places(value, path=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [place for key, each in inner for place in [(*path, key), *places(each, (*path, key))]]


_JUNK = st.sampled_from([None, 3, -1, "x", "", [], ["x"], {}, {"a": 1}, True, 1e300, "9" * 30])


@settings(max_examples=settings().max_examples // 3)
@given(data=st.data())
def test_junk_in_any_field_is_refused_or_left_out_and_is_never_a_traceback(data):
    header, *lines = map(json.loads, STORED.read_text().splitlines()[:60])
    *above, last = data.draw(st.sampled_from(places(lines)))
    holder = lines
    for step in above:
        holder = holder[step]
    holder[last] = data.draw(_JUNK)
    try:
        cluster = ObservedCluster("".join(f"{json.dumps(each)}\n" for each in [header, *lines]).encode())
        summary = cluster.run().summary()
        import_moment(cluster)
    except ScenarioError:
        return
    assert summary["running"] + summary["pending"] <= len(cluster.pods)


@pytest.mark.parametrize("at", ["150", "2m30s", "2027-01-15T08:02:30Z", "2027-01-15 09:02:30+01:00"])
def test_a_moment_becomes_a_scenario_with_every_pod_where_it_is(path, at):
    imported = import_moment(cluster_at(path, at))
    jobs = {job.name: job for job in imported.scenario.jobs}
    assert {name: job.running_on for name, job in jobs.items()} == {"db": {"n1": 1}, "etl": {"n2": 1}, "big": {}}
    assert not imported.agreement.disagreements
    assert jobs["etl"].runtime == 100 - 30
    assert {each.of for each in standing(imported.scenario)} == {"db", "big"}
    assert [simulate(imported.scenario).snapshot(at)["jobs"]["big"]["running"] for at in (69, 85)] == [0, 1]


def test_pods_that_finished_before_the_watch_give_their_runtime_too(tmp_path):
    span = {"startedAt": "2027-01-15T07:00:00Z", "finishedAt": "2027-01-15T07:05:00Z"}
    statuses = [{"state": {"terminated": span}}]
    done = changed(pod("a", "n1", owner=("Job", "etl")), phase="Succeeded", containerStatuses=statuses)
    path = Canned(tmp_path / "r", node("n1"), done, pod("b", owner=("Job", "etl"))).close()
    assert import_moment(ObservedCluster(path)).scenario.jobs[0].runtime == 300


def test_a_services_pod_that_ended_with_its_node_gives_the_others_no_runtime(tmp_path):
    old, new = (pod(name, "n1", owner=("StatefulSet", "db"), restartPolicy="Always") for name in ("db-0", "db-1"))
    canned = Canned(tmp_path / "r", node("n1")).put(1, old).put(100, changed(old, phase="Succeeded"), new)
    assert [job.runtime for job in import_moment(ObservedCluster(canned.close(110))).scenario.jobs] == ["forever"]


def test_import_and_report_take_a_recording(path, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)))

    assert yaml.safe_load(run("import", path, "--at", "1m").stdout)["name"] == "Recording of shop-eu at 1m"
    assert "5m or less" in run("import", path, "--at", "1h").stderr
    assert "began at 2027" in run("import", path, "--at", "2020-01-01").stderr
    assert "scalescope import" in run("run", path).stderr
    assert run("report", path, "-o", tmp_path / "r.html").exit_code == 0
    page = (tmp_path / "r.html").read_text()
    assert "Recorded from a cluster" in page
    assert "Simulated by" not in page
    assert run("report", path, "--with", "seed=1", "-o", tmp_path / "r.html").exit_code == 2


def test_the_stored_recording_of_format_1_gives_what_it_always_gave():
    cluster = ObservedCluster(STORED)
    summary = cluster.run().summary()
    assert [summary[name] for name in ("running", "pending", "completed", "preempted")] == [4, 5, 34, 20]
    assert (summary["cost"], summary["wait_p95"]) == (pytest.approx(0.1814, abs=1e-4), 23.665)
    assert [(gap.start, gap.end) for gap in cluster.gaps] == [(23_515, 30_391)]
    jobs = import_moment(cluster_at(STORED, "10s")).scenario.jobs
    assert (sum(job.count for job in jobs), sum(sum(job.running_on.values()) for job in jobs)) == (23, 8)


def test_the_stored_recording_of_format_1_can_be_backtested():
    assert [(each.pool, each.to) for each in backtest(STORED).scenario.actions if each.do == "scale"] == [("gpu", 4)]
