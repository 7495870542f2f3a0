"""From a canned recording to the work that the model is given."""

import pytest

from engine.importing.files import File
from engine.live.backtest.running import backtest
from engine.live.entries import Lost, Synced
from engine.notation.errors import ScenarioError
from tests.live.objects import BEGINNING, Canned, changed, job, node, pod, pod_spec, stopping, thing

KUEUE = "kueue.x-k8s.io/v1beta2"
DONE = [{"type": "Complete", "status": "True"}]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cluster.jsonl"


def life(name, created, placed, runs, on="n1", startup=2, **spec):
    """A pod's changes, each with its time."""
    phases = [(placed, "Pending"), (placed + startup, "Running")] + [
        (placed + startup + (runs or 0), "Succeeded")
    ] * bool(runs)
    return [(created, pod(name, **spec)), *((at, pod(name, on, phase=phase, **spec)) for at, phase in phases)]


def recording(path, first, changes, end):
    """A change of the form (time, object, "deleted") is a deletion."""
    canned = Canned(path, *first)
    for at, document, *is_deleted in sorted(changes, key=lambda each: each[0]):
        (canned.delete if is_deleted else canned.put)(at, document)
    return canned.close(end)


def jobs_of(done):
    return {each.name: each for each in done.scenario.jobs}


def actions_of(done):
    return [(each.at, each.do, *list(dict(each).values())[2:4]) for each in done.scenario.actions]


def figures(done, *paths):
    found = done.result.to_data()["figures"]
    return [(found[path]["observed"], found[path]["simulated"]) for path in paths]


def test_a_cluster_that_does_what_the_model_does_has_no_error(path):
    changes = [*life("a", 10, 10, 58, cpu="4"), *life("b", 20, 70, 28, cpu="4")]
    done = backtest(recording(path, [node("n1")], changes, 200))
    assert [(each.at, each.startup_time, each.runtime) for each in done.scenario.jobs] == [(10, 2, 58), (20, 2, 28)]
    assert figures(done, "wait_mean", "wait_p95", "resource_hours.cpu") == [(25, 25), (50, 50), (0.1, 0.1)]
    assert ({each.share for each in done.result.errors}, done.result.parting) == ({0}, None)


def test_other_observed_starts_and_placements_change_no_simulated_event(tmp_path):
    def run(name, delay, on):
        own = {"cpu": "3", "owner": ("Job", "train")}
        train = job("train") | {"spec": {"template": {"spec": pod_spec("3")}}}
        changes = [
            *life("a", 10, 10 + delay, 50, on, cpu="3"),
            (15, train),
            *life("train-x", 15, 15 + 2 * delay, 40, on, **own),
        ]
        changes += [(58 + 2 * delay, changed(train, conditions=DONE)), (60 + 2 * delay, train, "deleted")]
        changes += [(63 + delay, pod("a"), "deleted"), *life("c", 20, 65 + delay, 10, on, cpu="3")]
        return backtest(recording(tmp_path / name, [node("n1"), node("n2")], changes, 400))

    prompt, late = run("prompt", 0, "n1"), run("late", 60, "n2")
    assert prompt.run.events == late.run.events
    assert prompt.run.summary()["completed"] == 3
    assert figures(late, "wait_mean")[0][0] > figures(prompt, "wait_mean")[0][0] + 60
    assert (late.result.is_poor, late.result.parting.time) == (True, 10_000)


def test_a_replaced_pod_is_no_arrival_and_its_backoff_is_a_wait_on_both_sides(path):
    low, own = (
        job("low") | {"spec": {"template": {"spec": pod_spec("4", terminationGracePeriodSeconds=0)}}},
        {"cpu": "4", "owner": ("Job", "low")},
    )
    victim = stopping(pod("low-1", "n1", **own), "PreemptionByScheduler")
    changes = [(5, low), *life("low-1", 5, 5, None, **own), (30, victim), (30, victim, "deleted")]
    changes += [*life("urgent", 30, 30, 18, cpu="4", priority=9), *life("low-2", 40, 50, 60, **own)]
    done = backtest(recording(path, [node("n1")], changes, 200))
    assert {name: each.runtime for name, each in jobs_of(done).items()} == {"low": 60, "urgent": 18}
    assert figures(done, "preempted", "wait_p95") == [(1, 1), (20, 20)]


def test_resizes_suspensions_and_deletions_are_replayed(path):
    def web(replicas):
        spec = {"replicas": replicas, "template": {"spec": pod_spec(restartPolicy="Always")}}
        return thing("Deployment", "web", "shop", "apps/v1", spec=spec)

    own = {"owner": ("ReplicaSet", "web-abc"), "labels": {"pod-template-hash": "abc"}, "restartPolicy": "Always"}
    changes = [(10, web(2)), *life("web-2", 10, 10, None, **own), (50, web(2), "deleted")]
    changes += [
        (20, job("held", suspend=True)),
        (30, job("held")),
        *life("bare", 5, 5, None),
        (40, pod("bare"), "deleted"),
    ]
    done = backtest(recording(path, [node("n1"), web(1), pod("web-1", "n1", **own)], changes, 100))
    assert jobs_of(done).keys() == {"web", "held", "bare"}
    assert jobs_of(done)["web"].running_on == {"n1": 1}
    assert sorted(actions_of(done)) == [
        (10, "resize", "web", 2),
        (30, "resume", "held"),
        (40, "cancel", "bare", False),
        (50, "cancel", "web", True),
    ]


def test_a_runtime_that_was_cut_short_is_longer_than_what_was_seen_and_is_marked(path):
    changes = [*life("short", 1, 1, 10), *life("long", 1, 1, 80), *life("cut", 68, 68, None), (90, pod("never"))]
    changes += life("unlike", 5, 5, None, cpu="2")
    done = backtest(recording(path, [node("n1", offers={"cpu": "8"})], changes, 100))
    runtimes = {name: each.runtime for name, each in jobs_of(done).items()}
    assert runtimes == {"short": 10, "long": 80, "cut": 80, "never": 45, "unlike": 1800}
    assert set(done.scenario.stand_ins) == {f"jobs[{name}].runtime" for name in ("cut", "never", "unlike")}


def test_a_gap_is_left_out_of_the_judgement(path):
    canned = Canned(path, node("n1"))
    for at, document in life("seen", 10, 10, 18):
        canned.put(at, document)
    canned.add(100, Lost, BEGINNING + 100_000, "the connection dropped")
    late = changed(pod("late", "n1"), {"creationTimestamp": "2027-01-15T08:02:00Z"})
    done = backtest(canned.put(200, late).add(200, Synced).put(210, changed(late, phase="Succeeded")).close(460))
    assert jobs_of(done)["late"].at == 120
    assert figures(done, "node_hours") == [(0.1, 0.1)]
    assert (done.scenario.backtest.duration, done.result.timelines[0].gaps) == (360, [(100, 200)])
    assert any("gap" in note for note in done.result.notes)


def test_a_pool_that_somebody_resized_is_replayed_with_its_measured_boot_time(path):
    changes = [
        (10, node("n2", "False")),
        (40, node("n2")),
        *life("a", 20, 40, 20, "n2", cpu="4"),
        (80, node("n1"), "deleted"),
    ]
    done = backtest(recording(path, [node("n1", unschedulable=True)], changes, 100))
    assert done.scenario.pools[0].boot_time == 30
    assert [each.do for each in done.scenario.actions] == ["scale", "fail_node"]
    assert {each.share for each in done.result.errors} == {0}
    assert done.scenario.backtest.nodes_were_given


def test_an_autoscalers_nodes_are_predicted_and_its_boot_time_counts_from_the_claim(path):
    spec = {
        "template": {
            "spec": {
                "requirements": [{"key": "node.kubernetes.io/instance-type", "operator": "In", "values": ["m5.xlarge"]}]
            }
        }
    }
    pool, claim = (
        thing("NodePool", "main", api="karpenter.sh/v1", spec=spec),
        thing("NodeClaim", "c", api="karpenter.sh/v1"),
    )
    labels = {"karpenter.sh/nodepool": "main"}
    changes = [
        (11, claim),
        (40, changed(claim, nodeName="n1")),
        (40, node("n1", "False", labels)),
        (56, node("n1", labels=labels)),
    ]
    done = backtest(recording(path, [pool], [*changes, *life("a", 10, 56, None, restartPolicy="Always")], 371))
    (main,) = done.scenario.pools
    assert (main.boot_time, main.initial_nodes, done.scenario.actions, done.scenario.stand_ins) == (45, 0, (), {})
    assert figures(done, "node_hours")[0] == pytest.approx((0.1, 0.1), rel=0.03)
    assert not done.scenario.backtest.nodes_were_given


def queues():
    quota = {"name": "any", "resources": [{"name": "cpu", "nominalQuota": 2}]}
    spec = {"namespaceSelector": {}, "resourceGroups": [{"coveredResources": ["cpu"], "flavors": [quota]}]}
    local = thing("LocalQueue", "main", "shop", KUEUE, spec={"clusterQueue": "team"})
    return [thing("ClusterQueue", "team", api=KUEUE, spec=spec), thing("ResourceFlavor", "any", api=KUEUE), local]


def test_kueues_admissions_are_not_replayed_but_made_by_the_model(path):
    label, sets = (
        {"kueue.x-k8s.io/queue-name": "main"},
        [{"name": "workers", "count": 2, "template": {"spec": pod_spec()}}],
    )
    ray = thing("Workload", "w", "shop", KUEUE, owner=("RayJob", "ray"), spec={"queueName": "main", "podSets": sets})
    admitted, finished = (
        changed(ray, conditions=[{"type": each, "status": "True"}]) for each in ("QuotaReserved", "Finished")
    )
    changes = [(10, job("first", label, suspend=True)), (70, job("first", label))]
    changes += [*life("first-1", 70, 70, 28, owner=("Job", "first")), (20, ray), (150, admitted), (200, finished)]
    for name in ("ray-1", "ray-2"):
        changes += [*life(name, 150, 150, None, owner=("RayJob", "ray")), (202, pod(name), "deleted")]
    done = backtest(recording(path, [node("n1"), *queues()], changes, 300))
    assert {name: (each.at, each.count, each.runtime) for name, each in jobs_of(done).items()} == {
        "first": (10, 1, 28),
        "ray": (20, 2, 50),
    }
    assert done.scenario.actions == ()
    assert figures(done, "queues[root.team].wait_p95") == [(130, pytest.approx(20, abs=1))]


def test_rays_pods_are_replayed_one_by_one_but_not_their_replacements(path):
    own, group = {"owner": ("RayCluster", "ray")}, {"template": {"spec": pod_spec()}}
    cluster = thing("RayCluster", "ray", "shop", "ray.io/v1", spec={"headGroupSpec": group})
    lost = stopping(pod("worker-1", "n1", **own), "EvictionByEvictionAPI")
    changes = [*life("worker-1", 10, 10, None, **own), (30, lost), (31, lost, "deleted")]
    changes += [*life("worker-2", 31, 31, None, **own), (80, pod("worker-2"), "deleted")]
    done = backtest(recording(path, [node("n1"), cluster, pod("head", "n1", **own)], changes, 100))
    assert {name: each.on_preempt for name, each in jobs_of(done).items()} == {"head": "requeue", "worker-1": "requeue"}
    assert (actions_of(done), done.scenario.ray_clusters) == ([(80, "cancel", "worker-1", False)], ())
    assert any("Ray's tasks" in line for line in done.scenario.ignored)


def test_a_name_that_is_used_again_is_another_arrival(path):
    again = [(at, changed(each, {"uid": "second"})) for at, each in life("a", 50, 50, 20)]
    done = backtest(recording(path, [node("n1")], [*life("a", 5, 5, 10), (20, pod("a"), "deleted"), *again], 100))
    assert [(each.at, each.runtime) for each in done.scenario.jobs] == [(5, 10), (50, 20)]


def test_a_scenario_file_gives_its_settings_and_its_prices_count_on_both_sides(path):
    own = b"pools: [{name: m5.xlarge, price_per_hour: 36, resources: {cpu: 4}}]\njobs: [{name: other}]\n"
    own += b"scheduler: {kind: kube-scheduler, scoring_strategy: MostAllocated}"
    done = backtest(recording(path, [node("n1")], life("a", 5, 5, 10), 100), [File("own.yaml", own)])
    assert (list(jobs_of(done)), done.scenario.scheduler.scoring_strategy) == (["a"], "MostAllocated")
    assert figures(done, "cost") == [(1, 1)]


def test_a_recording_with_no_work_is_refused(path):
    with pytest.raises(ScenarioError, match="no work"):
        backtest(Canned(path, node("n1")).close(60))


@pytest.mark.parametrize("phase", ["Succeeded", "Failed"])
def test_a_deployment_outlasts_a_pod_that_ends_and_its_rollout_is_named(path, phase):
    web = thing("Deployment", "web", "shop", "apps/v1", spec={"template": {"spec": pod_spec(restartPolicy="Always")}})
    own = {"owner": ("ReplicaSet", "web-abc"), "labels": {"pod-template-hash": "abc"}, "restartPolicy": "Always"}
    changes = [(20, pod("web-1", "n1", phase=phase, **own)), *life("web-2", 20, 20, None, cpu="1001m", **own)]
    done = backtest(recording(path, [node("n1"), web, pod("web-1", "n1", **own)], changes, 1000))
    assert jobs_of(done)["web"].runtime == "forever"
    assert any("rollout (web)" in line for line in done.scenario.ignored)
    assert abs(done.result.error("resource_hours.cpu")) < 0.01


def test_a_failed_try_is_not_the_runtime_of_a_job_that_is_still_running(path):
    own = {"owner": ("Job", "train")}
    changes = [(5, job("train")), *life("try-1", 5, 5, None, **own), (15, pod("try-1", "n1", phase="Failed", **own))]
    done = backtest(recording(path, [node("n1")], [*changes, *life("try-2", 25, 25, None, **own)], 1000))
    assert abs(done.result.error("resource_hours.cpu")) < 0.02


@pytest.mark.parametrize(("next_at", "arrivals"), [(70, ["worker-1"]), (900, ["worker-1", "worker-2"])])
def test_a_pod_that_soon_replaces_one_whose_node_vanished_is_no_arrival(path, next_at, arrivals):
    own = {"owner": ("RayCluster", "ray")}
    changes = [*life("worker-1", 10, 10, None, "n2", **own), (30, node("n2"), "deleted")]
    changes += [(70, pod("worker-1"), "deleted"), *life("worker-2", next_at, next_at, None, **own)]
    done = backtest(recording(path, [node("n1"), node("n2")], changes, 1000))
    assert list(jobs_of(done)) == arrivals


def test_the_rest_of_a_pod_that_ran_at_the_start_is_not_the_runtime_of_the_next(path):
    own = {"owner": ("Job", "mid")}
    changes = [(10, pod("mid-1", "n1", phase="Succeeded", **own)), *life("mid-2", 10, 10, None, **own)]
    done = backtest(recording(path, [node("n1"), job("mid", completions=2), pod("mid-1", "n1", **own)], changes, 1000))
    assert abs(done.result.error("resource_hours.cpu")) < 0.01
    assert "jobs[mid].runtime" in done.scenario.stand_ins


def test_a_pod_that_never_starts_holds_its_room(path):
    done = backtest(recording(path, [node("n1")], [(5, pod("stuck", "n1", phase="Pending"))], 7200))
    assert done.result.error("resource_hours.cpu") == 0
