"""A Ray cluster's pods under Kueue and YuniKorn."""

import json

import pytest

from engine.analysis.answers import Explainer
from engine.analysis.findings import findings
from engine.analysis.fixes import find_fixes
from engine.analysis.sweeps.one_run import PlannedRun
from engine.analysis.wording import wording_for
from engine.notation.durations import ticks
from engine.notation.errors import ScenarioError
from engine.run import simulate
from engine.scenario.checks.notes import notes
from engine.scenario.checks.validation import to_data
from engine.simulation.events import AskPlaced, Noted, WorkloadEvicted
from engine.systems.kuberay.causes import RayJobFailed, RayJobSubmitted, RayJobSucceeded
from engine.systems.yunikorn.causes import PlaceholderTooSmall
from tests.support import events_of, run_checked, seconds
from tests.systems.kuberay.stacks import counts, noted, run_stack, stack

TEAM = "queue: root.team"
JOB = "ray_job: {shutdown_after_job_finishes: true, %s}"
FIXED = {"group": "min: 2, max: 2", "options": "kind: none"}


def under_kueue(quota, ray="", *, queue="", admission="", rest="", head="", worker="", **parts):
    queues = f"[{{path: root.team, nominal_quota: {{cpu: {quota}}}, {queue}}}]"
    rest = f"admission: {{kind: kueue, {admission}}}\nscheduler: {{queues: {queues}}}\n{rest}"
    return stack(ray, head=f"{TEAM}, {head}", worker=f"{TEAM}, {worker}", rest=rest, **{"nodes": 4} | parts)


def run_kueue(*arguments, **parts):
    return run_checked(under_kueue(*arguments, **parts))


def admitted(run, at):
    return run.snapshot(at)["queues"]["root.team"]["admitted"].get("cpu", 0)


@pytest.mark.parametrize(("quota", "running"), [(9.5, 1), (9.4, 0)])
def test_kueue_admits_a_ray_job_whole_with_its_submitter(quota, running):
    run = run_kueue(quota, JOB % "", **FIXED)
    assert counts(run, "1m", "ray-head") == (running, 1 - running)


def in_flavors(quotas, flavor="", **parts):
    """`quotas` gives the CPUs of each flavor, by its name."""
    flavors = ", ".join(f"{{name: {name}, {flavor}}}" for name in quotas)
    listed = ", ".join(f"{{name: {name}, nominal_quota: {{cpu: {cpus}}}}}" for name, cpus in quotas.items())
    rest = f"admission: {{kind: kueue, flavors: [{flavors}]}}\n"
    rest += f"scheduler: {{queues: [{{path: root.team, flavors: [{listed}]}}]}}\n"
    rest += "pools: [{name: head, resources: {cpu: 2}, min: 1, labels: {role: head, disk: ssd}},"
    rest += " {name: vm, resources: {cpu: 5}, min: 2, labels: {role: worker, disk: ssd}}]"
    return run_checked(stack(worker=TEAM, rest=rest, **FIXED | {"head": TEAM} | parts))


@pytest.mark.parametrize("ray", ["", JOB % ""])
@pytest.mark.parametrize("flavor", ["node_labels: {disk: ssd}", "tolerations: [spot]"])
def test_pods_that_their_flavor_adds_to_join_the_cluster_and_run_its_tasks(flavor, ray):
    assert counts(in_flavors({"fast": 10}, flavor, ray=ray), "10m", "work", "completed") == (2,)


def test_the_lead_of_an_answer_names_the_flavor_that_comes_nearest():
    others = f"{{name: first, {TEAM}, resources: {{cpu: 4}}}}"
    run = in_flavors({"none": 0, "small": 2, "large": 10}, ray="at: 1s", others=others)
    assert "flavor large" in Explainer(run).job("work", ticks(60)).chain.lead


def test_a_group_that_grows_from_no_pods_is_told_why_it_cannot_use_a_later_flavor():
    run = in_flavors({"small": 2, "large": 10}, head=f"{TEAM}, elastic: true", group="max: 2", options="")
    assert counts(run, "1m", "ray-cpu", "running", "held") == (0, 2)
    assert "cannot use flavor large" in Explainer(run).job("ray-cpu", ticks(60)).answers[0].text


def test_a_cluster_that_is_evicted_again_and_again_is_no_loop_of_its_autoscaler():
    run = run_kueue(10, admission="pods_ready_timeout: 5m", rest="duration: 1h", nodes=1, **FIXED)
    assert len(events_of(run, WorkloadEvicted)) > 3
    assert "relaunch_loop" not in [each.code for each in findings(run)]


def test_an_eviction_for_pods_that_were_never_admitted_does_not_blame_those_that_were():
    run = run_kueue(10, rest="duration: 31m", group="min: 2, max: 2, initial: 1", head="elastic: true")
    (eviction,) = events_of(run, WorkloadEvicted)
    assert "more than the 2 pods" in wording_for(run.scenario).describe(eviction.cause)


def test_a_ray_job_frees_its_quota_when_it_finishes_although_its_pods_wait_out_the_ttl():
    run = run_kueue(10, JOB % "ttl_after_finished: 1h", **FIXED)
    assert (admitted(run, "5m"), admitted(run, "15m"), counts(run, "15m", "ray-cpu")) == (9.5, 0, (2, 0))


def test_a_ray_cluster_holds_its_quota_until_it_is_deleted():
    run = run_kueue(10, rest="actions: [{at: 1h, do: cancel, job: ray-head}]", **FIXED)
    assert (admitted(run, "59m"), admitted(run, "61m")) == (9, 0)


def test_a_ray_job_keeps_its_quota_between_attempts():
    ray = JOB % "backoff_limit: 1" + ", actions: [{at: 5m, do: fail_node, node: head}]"
    run = run_kueue(10, ray, others=f"{{name: next, {TEAM}, at: 1m, resources: {{cpu: 4}}}}", **FIXED)
    assert [time for time, _ in noted(run, RayJobSucceeded)] == [900]
    assert seconds(events_of(run, AskPlaced, job="next")) == [901]


@pytest.mark.parametrize("grace", ["0s", "30s"])
@pytest.mark.parametrize("ray", ["", JOB % ""])
def test_preemption_suspends_the_whole_cluster_and_its_work_starts_again_as_no_failure(ray, grace):
    urgent = f"{{name: urgent, {TEAM}, at: 5m, runtime: 5m, priority: 10, resources: {{cpu: 4}}}}"
    queue, pods = "within_cluster_queue: LowerPriority", f"grace_period: {grace}"
    run = run_kueue(10, ray, queue=queue, others=urgent, head=pods, worker=pods, **FIXED)
    assert [counts(run, "7m", job, "running", "pending", "preempted") for job in ("ray-head", "ray-cpu")] == [
        (0, 1, 1),
        (0, 2, 2),
    ]
    assert counts(run, run.duration, "work", "restarted", "completed") == (2, 2)
    assert not noted(run, RayJobFailed)


def test_an_elastic_cluster_grows_only_by_whole_slices_and_shrinking_frees_quota():
    tasks = (
        "{name: a, resources: {cpu: 4}, runtime: 20m}, {name: b, at: 5m, count: 2, resources: {cpu: 4}, runtime: 5m}"
    )
    run = run_kueue(10, tasks=tasks, group="max: 4", head="elastic: true")
    assert notes(run.scenario) == []
    # One more worker would fit the quota, but Ray has asked for two.
    assert (admitted(run, "6m"), counts(run, "6m", "ray-cpu", "running", "held")) == (5.5, (1, 2))
    assert counts(run, "6m", "a") == (1, 0)
    assert not events_of(run, WorkloadEvicted)
    assert admitted(run, run.duration) == 1.5


def test_pods_ready_timeout_evicts_a_ray_job_that_never_gets_all_its_workers():
    run = run_kueue(10, JOB % "", admission="pods_ready_timeout: 5m", nodes=1, rest="duration: 330s", **FIXED)
    assert (seconds(events_of(run, WorkloadEvicted)), noted(run, RayJobSubmitted)) == ([300], [])


def test_tasks_go_on_waiting_when_a_cluster_is_evicted_before_its_head_was_up():
    parts = {"admission": "pods_ready_timeout: 5m", "head": "startup_time: 10m", "rest": "duration: 330s"}
    run = run_kueue(10, **parts, **FIXED)
    assert (len(events_of(run, WorkloadEvicted)), counts(run, "330s", "work", "pending", "restarted")) == (1, (2, 0))


def test_a_cluster_that_has_been_ready_is_not_evicted_for_a_pending_worker():
    parts = {"head": "elastic: true", "admission": "pods_ready_timeout: 5m", "nodes": 1, "rest": "duration: 20m"}
    assert not events_of(run_kueue(20, **parts), WorkloadEvicted)


@pytest.mark.parametrize(
    ("ray", "options", "path"),
    [
        ("", "", "jobs[ray-head].elastic"),
        ("ray_job: {}", "kind: none", "ray_clusters[ray].ray_job.shutdown_after_job_finishes"),
    ],
)
def test_kueue_refuses_plain_autoscaling_and_a_ray_job_that_keeps_its_cluster(ray, options, path):
    with pytest.raises(ScenarioError) as refusal:
        run_kueue(10, ray, options=options, group="min: 1")
    assert [problem.path for problem in refusal.value.problems] == [path]


def run_gang(ray="", head="", **parts):
    return run_stack(ray, head=f"gang: true, {head}", rest="duration: 10m\nscheduler: {kind: yunikorn}", **parts)


def test_no_pod_of_a_gang_starts_until_the_head_and_the_min_replicas_all_have_room():
    run = run_gang(group="min: 3")
    assert counts(run, "5m", "ray-head", "running", "placeholders") == (0, 1)
    assert counts(run, "5m", "ray-cpu", "running", "placeholders") == (0, 2)


def test_replicas_beyond_the_min_are_no_part_of_the_gang():
    assert counts(run_gang(group="min: 2, initial: 3", options="kind: none"), "5m", "ray-cpu") == (2, 1)


def test_one_group_with_a_min_of_zero_turns_the_gang_off():
    run = run_gang("pools: [{name: cpu, min: 3}, {name: spare, max: 0}]", others="{name: ray-spare}")
    assert (counts(run, "5m", "ray-head"), counts(run, "5m", "ray-cpu")) == ((1, 0), (2, 1))


@pytest.mark.parametrize(("kind", "head"), [("none", (1, 0)), ("ray", (0, 1))])
def test_the_heads_placeholder_leaves_out_the_sidecar_so_the_head_can_be_left_pending(kind, head):
    run = run_gang(head="resources: {cpu: 2}", group="min: 2", options=f"kind: {kind}")
    assert (counts(run, "5m", "ray-head"), counts(run, "5m", "ray-cpu")) == (head, (2, 0))
    assert len(events_of(run, Noted, cause=PlaceholderTooSmall("ray-head"))) == head[1]


def test_a_placeholder_that_has_no_room_is_explained_as_its_jobs():
    run = run_gang(head="resources: {cpu: 3}", group="min: 2")
    explanation = Explainer(run).job("ray-head", ticks(60))
    assert (explanation.answers[0].code, explanation.answers[0].count) == ("never_fits", 1)


@pytest.mark.parametrize(("mode", "pods"), [("K8sJobMode", (1, 0)), ("HTTPMode", (0, 1))])
def test_a_ray_jobs_gang_holds_room_for_a_submitter_in_every_mode(mode, pods):
    run = run_gang(f"ray_job: {{submission_mode: {mode}}}", worker="startup_time: 1m", nodes=3, **FIXED)
    assert counts(run, "5m", "ray-submitter", "running", "placeholders") == pods


@pytest.mark.parametrize(("written", "quota", "held", "workers"), [(3, 13, 13, 2), (3, 12, 0, 0), (0, 1, 1, 2)])
def test_kueue_counts_replicas_as_written_and_kuberay_keeps_the_pods_within_bounds(written, quota, held, workers):
    run = run_kueue(quota, group=f"min: 2, max: 2, initial: {written}", options="kind: none")
    assert (admitted(run, "1m"), counts(run, "1m", "ray-cpu", "running")) == (held, (workers,))


def test_an_elastic_clusters_pods_beyond_its_written_replicas_stay_gated():
    run = run_kueue(20, group="min: 2, max: 2, initial: 1", head="elastic: true", rest="duration: 2m")
    assert counts(run, "1m", "ray-cpu", "running", "held") == (1, 1)
    assert Explainer(run).job("ray-cpu", ticks(60)).answers[0].code == "pods_not_counted"


def elastic_with_no_replicas():
    return run_kueue(20, group="max: 2, initial: 0", head="elastic: true", worker="startup_time: 1m", tasks=LATE_TASKS)


LATE_TASKS = "{name: work, at: 5m, count: 2, resources: {cpu: 4}, runtime: 1m}"
GROUP = "ray_clusters[ray].pools[cpu]"


def test_a_fix_that_raises_a_groups_min_raises_the_replicas_that_kueue_counts():
    run = elastic_with_no_replicas()
    found = find_fixes(run, Explainer(run).job("work", ticks(330)))
    assert {f"{GROUP}.min": 2, f"{GROUP}.initial": 2} in [fix.set for each in found for fix in each.fixes]


@pytest.mark.parametrize(("varied", "running"), [({"min": 2}, 2), ({"min": 2, "initial": 1}, 1), ({"min": 0}, 0)])
def test_a_sweep_of_a_groups_min_raises_its_replicas_unless_it_varies_them_too(varied, running):
    planned = PlannedRun(number=0, seed=0, set={f"{GROUP}.{name}": value for name, value in varied.items()})
    scenario = planned.scenario(json.dumps(to_data(elastic_with_no_replicas().scenario)))
    assert counts(simulate(scenario), "30s", "ray-cpu", "running") == (running,)
