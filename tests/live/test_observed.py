import json

import pytest
import yaml

from engine.analysis.feed import feed
from engine.analysis.figures import figures
from engine.analysis.timelines import Timelines
from engine.charts.recording import record
from engine.live.entries import Lost, Started, Synced, Unseen
from engine.live.observed import Gap, ObservedCluster
from engine.simulation.events import AskPreempted, Outcome
from tests.live.objects import BEGINNING, Canned, changed, job, node, pod, pod_spec, stopping, thing, unschedulable

FULL = "0/1 nodes are available: 1 Insufficient cpu."


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cluster.jsonl"


def counts(run, at, group="root"):
    queue = run.snapshot(at)["queues"][group]
    return queue["running"], queue["pending"]


def test_a_preemption_is_logged_with_its_waits_its_cost_and_the_clusters_message(path):
    low, high = pod("low", "n1", cpu="4", priority=0), pod("high", namespace="lab", cpu="3", priority=9)
    canned = Canned(path, node("n1"), low).put(10, high).put(11, unschedulable(high, FULL))
    canned.put(12, stopping(low, "PreemptionByScheduler")).delete(40, low)
    canned.put(40, bound := pod("high", "n1", "lab", cpu="3", priority=9)).put(100, changed(bound, phase="Succeeded"))
    cluster = ObservedCluster(canned.close(3600))
    run = cluster.run()

    assert [counts(run, at) for at in (0, 20, 50, 200)] == [(1, 0), (1, 1), (1, 0), (0, 0)]
    assert run.snapshot(50)["namespaces"]["lab"]["allocated"]["cpu"] == 3
    summary = figures(run)
    assert (summary["preempted"], summary["completed"], summary["wait_max"]) == (1, 1, 30)
    assert summary["cost"] == pytest.approx(0.192)
    assert [(each.job, each.for_job) for each in run.events if isinstance(each, AskPreempted)] == [("low", "high")]
    assert [(each.pod, each.message) for each in cluster.waiting_at(20_000)] == [("lab/high", FULL)]
    assert cluster.waiting_at(50_000) == []
    assert any(FULL in entry.text for entry in feed(run))
    assert record(run).packed


def test_reading_on_gives_the_same_log_as_reading_all_at_once(path):
    canned = Canned(path, node("n1"))
    following = ObservedCluster(path)
    for second in range(1, 6):
        canned.put(second, pod(f"p{second}", "n1", cpu="100m"))
        assert following.refresh()
        assert counts(following.run(), None) == (second, 0)
    assert not following.refresh()
    assert following.events == ObservedCluster(canned.close()).events


def test_a_node_boots_gains_its_gpus_drains_leaves_and_returns_under_its_name(path):
    canned = Canned(path).put(10, node("n1", "False")).put(20, node("n1", offers={"nvidia.com/gpu": "2"}))
    canned.put(25, pod("p", "n1")).put(30, node("n1", unschedulable=True)).delete(40, node("n1")).put(50, node("n1"))
    run = ObservedCluster(canned.close(60)).run()

    states = [run.snapshot(at)["pools"]["m5.xlarge"] for at in (15, 25, 35, 45, 55)]
    expected = [(1, 0, 0), (0, 1, 0), (0, 1, 1), (0, 0, 0), (0, 1, 0)]
    assert [(each["booting"], each["ready"], each["draining"]) for each in states] == expected
    assert run.events[0].machine.resources["gpu"] == 2
    assert figures(run)["evicted"] == 1
    assert figures(run)["node_hours"] == pytest.approx(40 / 3600)
    assert record(run).packed


def test_a_pod_that_is_seen_before_its_node_is_placed_when_the_node_comes(path):
    run = ObservedCluster(Canned(path).put(1, pod("p", "n1")).put(2, node("n1")).close(3)).run()
    assert [counts(run, at) for at in (1, 2)] == [(0, 1), (1, 0)]


def test_without_nodes_pods_still_run_and_the_run_says_what_is_missing(path):
    unseen = Unseen(BEGINNING, {"nodes": "the account may not list and watch them"})
    run = ObservedCluster(Canned(path, pod("p", "n1"), pod("q"), before=[unseen]).close(5)).run()
    assert counts(run, None) == (1, 1)
    assert "cannot see nodes" in run.limitations[0]
    assert record(run).packed


@pytest.mark.parametrize(
    ("last", "outcome"),
    [
        (lambda each: changed(each, phase="Failed"), Outcome.COMPLETED),
        (lambda each: changed(stopping(each), phase="Succeeded"), Outcome.CANCELLED),
        (lambda each: stopping(each, "EvictionByEvictionAPI"), Outcome.EVICTED),
        (lambda each: changed(each, phase="Failed", reason="Evicted"), Outcome.EVICTED),
        (lambda each: each, Outcome.CANCELLED),
    ],
)
def test_a_pods_last_state_says_how_it_ended(path, last, outcome):
    running = pod("p", "n1")
    cluster = ObservedCluster(Canned(path, node("n1"), running).put(5, last(running)).delete(6, running).close())
    assert [each.outcome for each in cluster.pods] == [outcome]


def test_gaps_reach_back_to_the_last_sign_of_life_and_merge(path):
    canned = Canned(path, node("n1")).add(10, Lost, BEGINNING + 9000, "a watch expired").add(12, Synced)
    canned.add(50, Lost, BEGINNING + 11_000, "the connection was lost").add(55, Synced).add(60)
    cluster = ObservedCluster(canned.add(90, Started).add(91, Synced).close())
    assert cluster.gaps == [Gap(9000, 55_000, "a watch expired"), Gap(60_000, 91_000, "no watch was running")]
    assert "2 gaps, of 1m17s" in cluster.run().limitations[0]
    assert "in a gap" in ObservedCluster(path, 70_000).limitations(of_the_end=True)[0]
    assert ObservedCluster(path, 58_000).limitations(of_the_end=True) == []


def test_pods_go_to_yunikorns_queues_and_placeholders_are_not_counted(path):
    queues = [{"name": "root", "submitacl": "*", "queues": [{"name": "a", "resources": {"guaranteed": {"vcore": 2}}}]}]
    data = {"queues.yaml": yaml.safe_dump({"partitions": [{"name": "default", "queues": queues}]})}
    own = {"labels": {"queue": "root.a"}, "schedulerName": "yunikorn"}
    spare = pod("spare", "n1", annotations={"yunikorn.apache.org/placeholder": "true"}, **own)
    config = thing("ConfigMap", "yunikorn-configs", "yunikorn", data=data)
    run = ObservedCluster(Canned(path, node("n1"), config, pod("p", "n1", **own), spare).close(5)).run()
    assert run.scenario.queue_tree()["root.a"].guaranteed == {"cpu": 2}
    assert counts(run, None, "root.a") == (1, 0)
    assert run.snapshot()["queues"]["root.a"]["placeholders"] == 1


def workload(owner, **conditions):
    listed = [{"type": kind, "status": status, "message": text} for kind, (status, text) in conditions.items()]
    return thing(
        "Workload", owner, "shop", "kueue.x-k8s.io/v1beta2", owner=("Job", owner), status={"conditions": listed}
    )


def test_a_job_that_kueue_holds_is_pending_with_kueues_message_and_its_victims_are_preempted(path):
    old, why = pod("old-1", "n1", owner=("Job", "old")), "insufficient unused quota for cpu"
    canned = Canned(path, node("n1"), job("old"), old).put(10, job("new", suspend=True, parallelism=2))
    canned.put(11, workload("new", QuotaReserved=("False", why)))
    canned.put(12, workload("old", Preempted=("True", "Preempted to accommodate a workload (UID: w, JobUID: uid-new)")))
    canned.put(13, job("old", suspend=True), stopping(old)).delete(20, old)
    canned.put(30, workload("new", QuotaReserved=("True", "")), job("new", parallelism=2))
    canned.put(31, *(pod(f"new-{each}", "n1", owner=("Job", "new")) for each in "ab"))
    cluster = ObservedCluster(canned.close(40))
    run = cluster.run()

    assert [(each.job, each.message) for each in cluster.waiting_at(11_000)] == [("new", why)] * 2
    assert [counts(run, at) for at in (10, 25, 35)] == [(1, 2), (0, 3), (2, 1)]
    assert [(each.job, each.for_job) for each in run.events if isinstance(each, AskPreempted)] == [("old", "new")]
    assert [each.placed - each.submitted for each in cluster.pods if each.job == "new"] == [21_000] * 2


def test_an_object_that_cannot_be_read_is_named_and_the_rest_is_shown(path):
    Canned(path, node("n1"), pod("good", "n1")).close()
    with path.open("a") as file:
        for key, patch in (("Pod/shop/bad", {"kind": "Pod", "spec": 3}), ("Node//odd", {"status": []})):
            print(json.dumps({"is": "changed", "t": BEGINNING + 5, "key": key, "patch": patch}), file=file)
    run = ObservedCluster(path).run()
    assert counts(run, None) == (1, 0)
    assert "Pod/shop/bad" in run.limitations[0]


def test_a_workload_that_has_no_job_is_pending_by_its_pod_sets_in_its_cluster_queue(path):
    api, quota = "kueue.x-k8s.io/v1beta2", {"name": "default-flavor", "resources": [{"name": "cpu", "nominalQuota": 3}]}
    spec = {"namespaceSelector": {}, "resourceGroups": [{"coveredResources": ["cpu"], "flavors": [quota]}]}
    queues = [thing("ClusterQueue", "team", api=api, spec=spec), thing("ResourceFlavor", "default-flavor", api=api)]
    queues.append(thing("LocalQueue", "main", "shop", api, spec={"clusterQueue": "team"}))
    sizes, owner = {"head": ("1", 1), "workers": ("500m", 2)}, ("RayCluster", "ray")
    sets = [{"name": name, "count": count, "template": {"spec": pod_spec(cpu)}} for name, (cpu, count) in sizes.items()]
    waiting = thing("Workload", "w", "shop", api, owner=owner, spec={"queueName": "main", "podSets": sets})
    canned = Canned(path, node("n1"), *queues).put(10, waiting)
    canned.put(20, changed(waiting, conditions=[{"type": "QuotaReserved", "status": "True"}]))
    cluster = ObservedCluster(canned.put(21, pod("head", "n1", owner=owner)).delete(30, waiting).close(40))
    run = cluster.run()

    assert [counts(run, at, "root.team") for at in (15, 25, 35)] == [(0, 3), (1, 2), (1, 0)]
    assert run.scenario.admission.kind == "kueue"
    assert record(run).packed
    timelines, team = Timelines(run), ["root.team"]
    assert [timelines.held(team).asof(at) for at in (15, 25, 35)] == [3, 2, 0]
    assert [timelines.admitted(team, "cpu").asof(at) for at in (15, 25, 35)] == [0, 1, 1]


def test_a_pod_is_held_until_its_scheduling_gate_is_removed(path):
    canned = Canned(path, node("n1")).put(10, pod("web", schedulingGates=[{"name": "kueue.x-k8s.io/admission"}]))
    timelines = Timelines(ObservedCluster(canned.put(20, pod("web")).put(30, pod("web", "n1")).close(40)).run())
    assert [timelines.held(timelines.queues).asof(at) for at in (15, 25, 35)] == [1, 0, 0]
    assert [timelines.pending(timelines.queues).asof(at) for at in (15, 25, 35)] == [1, 1, 0]


def test_a_pod_that_is_deleted_while_pending_has_waited_until_then(path):
    canned = Canned(path, node("n1")).put(10, pod("typo"), job("held", suspend=True))
    run = ObservedCluster(canned.delete(40, pod("typo")).delete(60, job("held")).close(86400)).run()
    assert [figures(run)[name] for name in ("wait_mean", "wait_max", "cancelled")] == [40, 50, 2]
