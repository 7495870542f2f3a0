import json
import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from engine import ScenarioError
from engine.live.observed import ObservedCluster
from engine.live.watcher import connection
from engine.simulation.events import Noted, Outcome
from tests.live.api_server import QUICK, ApiServer, watching
from tests.live.objects import changed, node, pod, thing

ROOT = Path(__file__).parents[2]


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ApiServer(tmp_path) as server:
        monkeypatch.setenv("KUBECONFIG", str(server.kubeconfig))
        server.put(thing("Namespace", "kube-system"), thing("Namespace", "shop"), node("n1"), pod("first", "n1"))
        yield server


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cluster.jsonl"


def test_changes_are_recorded_and_a_watch_that_the_server_ends_on_time_is_no_gap(server, path):
    with watching(server.kubeconfig, path, pace=replace(QUICK, watch=1)) as watch:
        server.delete(changed(pod("first", "n1"), phase="Succeeded"))
        watch.until(lambda _: sum("/pods?watch" in each for each in server.requests) > 2)
        server.put(pod("second"))
        cluster = watch.until_it_holds("Pod/shop/second")
    assert [each.outcome for each in cluster.pods] == [Outcome.COMPLETED, None]
    assert cluster.gaps == []
    assert not any("secrets" in each for each in server.requests)


def test_after_a_dropped_connection_the_watch_resumes_and_loses_nothing(server, path):
    with watching(server.kubeconfig, path) as watch:
        before = watch.until(lambda cluster: cluster.end > 100).end
        server.drop_connections()
        server.put(pod("brief", "n1"), changed(pod("brief", "n1"), phase="Succeeded"))
        server.delete(changed(pod("brief", "n1"), phase="Succeeded"))
        cluster = watch.until(lambda cluster: cluster.gaps and cluster.gaps[-1].end and cluster.pods[-1].outcome)
    assert cluster.pods[1].outcome is Outcome.COMPLETED
    assert cluster.gaps[0].start >= before
    assert sum("/pods?limit=500" in each for each in server.requests) == 1


def test_after_an_expired_watch_the_objects_are_listed_again(server, path):
    with watching(server.kubeconfig, path) as watch:
        server.is_silent = True
        server.delete(pod("first"))
        server.put(pod("second"))
        server.oldest = server.version
        server.drop_connections()
        server.is_silent = False
        cluster = watch.until_it_holds("Pod/shop/second")
    assert not cluster.objects["Pod/shop/first"]
    assert cluster.pods[0].ended_in_gap


def test_a_silent_connection_is_a_gap_from_when_it_was_last_heard(server, path):
    with watching(server.kubeconfig, path, pace=replace(QUICK, watch=1, silence=1.3)) as watch:
        watch.until(lambda cluster: cluster.end > 100)
        server.is_silent = True
        server.put(pod("second"))
        watch.until(lambda cluster: cluster.gaps)
        server.is_silent = False
        cluster = watch.until_it_holds("Pod/shop/second")
    noticed = next(each.time for each in cluster.events if isinstance(each, Noted))
    assert cluster.gaps[0].start <= max(noticed - 1250, 0)


def test_credentials_that_stop_working_are_fetched_from_the_plugin_again(server, path, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "_SECONDS_BETWEEN_SIGN_INS", 0.1)
    api, credential = "client.authentication.k8s.io/v1", tmp_path / "credential.json"

    def issue(token):
        credential.write_text(json.dumps({"apiVersion": api, "kind": "ExecCredential", "status": {"token": token}}))
        server.token = token

    issue("first")
    server.write_kubeconfig({"exec": {"apiVersion": api, "command": "cat", "args": [str(credential)]}})
    with watching(server.kubeconfig, path) as watch:
        issue("second")
        server.drop_connections()
        server.put(pod("second"))
        cluster = watch.until(lambda cluster: cluster.gaps and cluster.gaps[-1].end and cluster.pods[1:])
    assert cluster.unseen == {}


def test_a_custom_kind_is_followed_once_it_is_installed(server, path):
    with watching(server.kubeconfig, path) as watch:
        server.put(thing("NodePool", "spare", api="karpenter.sh/v1", spec={"weight": 3}))
        server.groups["karpenter.sh"] = ["v1"]
        cluster = watch.until_it_holds("NodePool//spare")
    assert (cluster.objects["NodePool//spare"]["spec"], cluster.gaps, cluster.unseen) == ({"weight": 3}, [], {})


def test_a_gap_does_not_reach_back_to_the_listing_of_a_kind_that_was_just_installed(server, path):
    with watching(server.kubeconfig, path, pace=replace(QUICK, settling=3600)) as watch:
        server.put(thing("NodePool", "spare", api="karpenter.sh/v1"))
        server.groups["karpenter.sh"] = ["v1"]
        listed = watch.until_it_holds("NodePool//spare").end
        before = watch.until(lambda cluster: cluster.end > listed).end
        asked = sum("/nodepools?watch" in each for each in server.requests)
        server.drop_connections()
        watch.until(lambda _: sum("/nodepools?watch" in each for each in server.requests) > asked)
        resumed = watch.until(lambda cluster: cluster.gaps).end
        cluster = watch.until(lambda cluster: cluster.end > resumed + 100)
    assert cluster.gaps[0].start >= before


def test_it_works_on_without_a_right_and_the_recording_remembers_which(server, path):
    server.forbidden = {"nodes", "jobs"}
    with watching(server.kubeconfig, path) as watch:
        assert "cannot see jobs.batch and nodes" in watch.said[0]
        server.forbidden = set()
        watch.until_it_holds("Node//n1")
    assert ObservedCluster(path).unseen.keys() == {"nodes", "jobs.batch"}


def test_one_kind_that_keeps_failing_does_not_make_the_whole_recording_a_gap(server, path):
    server.broken = {"services"}
    with watching(server.kubeconfig, path, pace=replace(QUICK, patience=0.5)) as watch:
        assert "500" in watch.until(lambda cluster: cluster.unseen).unseen["services"]


def test_with_a_namespace_no_other_namespaces_pods_are_read(server, path):
    server.put(pod("other", namespace="lab"))
    with watching(server.kubeconfig, path, "shop") as watch:
        assert [each.key for each in watch.until(bool).pods] == ["Pod/shop/first"]
        assert "Only namespace shop" in watch.cluster.limitations()[0]


@pytest.mark.parametrize("anonymise", [False, True])
def test_a_later_watch_appends_after_a_torn_line_and_the_time_between_is_a_gap(server, path, anonymise):
    with watching(server.kubeconfig, path, anonymise=anonymise):
        pass
    path.write_bytes(before := path.read_bytes() + b'{"is":"deleted","t":1,"key":"Node//n1"}')
    server.put(pod("second"))
    with watching(server.kubeconfig, path, anonymise=anonymise) as watch:
        cluster = watch.until(lambda cluster: cluster.gaps and cluster.gaps[0].end)
    assert path.read_bytes().startswith(before)
    assert [(each.placed, each.ended) for each in cluster.pods] == [(0, None), (None, None)]
    assert ('"shop"' in path.read_text()) is not anonymise


def refusal(server, path, *options):
    with pytest.raises(ScenarioError) as caught, watching(server.kubeconfig, path, *options):
        pass
    return str(caught.value)


def test_a_file_that_this_watch_cannot_continue_is_left_as_it_is(server, path):
    with watching(server.kubeconfig, path):
        assert "Another watch" in refusal(server, path)
    before = path.read_bytes()
    assert "all namespaces" in refusal(server, path, "shop")
    assert "without --anonymise" in refusal(server, path, "", True)
    server.put(changed(thing("Namespace", "kube-system"), {"uid": "another"}))
    assert "another cluster" in refusal(server, path)
    assert "not a recording" in refusal(server, server.kubeconfig)
    assert path.read_bytes() == before


def test_a_watch_that_cannot_begin_says_why_and_leaves_no_file(server, path):
    assert "no namespace 'shpo'" in refusal(server, path, "shpo").replace('"', "'")
    assert "not a namespace" in refusal(server, path, "../secrets")
    server.forbidden = {"pods"}
    assert "--print-role" in refusal(server, path)
    server.token = "another"
    assert "Sign in again" in refusal(server, path)
    with pytest.raises(ScenarioError, match=r"no context .mokc.*mock"):
        connection.Connection("mokc", str(server.kubeconfig))
    server.kubeconfig.write_text("users: [{token: hunter2")
    assert "hunter2" not in refusal(server, path)
    server.kubeconfig.unlink()
    assert "no kubeconfig" in refusal(server, path)
    assert not path.exists()


def test_the_command_records_until_it_is_interrupted(server, path):
    command = [sys.executable, "-m", "engine", "watch", "--no-dashboard", "-o", path]
    with subprocess.Popen(command, cwd=ROOT, env=os.environ, stderr=subprocess.PIPE, text=True) as process:
        assert any("1 node and 1 pod" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait(180) == 0
    assert ObservedCluster(path).is_stopped
