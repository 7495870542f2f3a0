"""What the recorded cases do not show: other kinds of workload, changes in mid-run, and dumps."""

import pytest

from engine import parse_scenario, simulate
from engine.analysis.answers import Explainer
from engine.analysis.findings import findings
from engine.scenario.editing.unused_labels import without_unused_labels
from engine.simulation.events import AskPlaced, NodeLaunched, Noted, QuotaReleased, WorkloadAdmitted, WorkloadEvicted
from engine.systems.kueue import causes
from tests.support import events_of, run_checked, seconds

ONE_QUEUE = "{path: root.q, nominal_quota: {cpu: 4}, within_cluster_queue: LowerPriority}"
AMPLE = "pools: [{name: p, resources: {cpu: 64}, initial: 1}]"


def scenario(*jobs, queues=ONE_QUEUE, admission="", rest="", nodes=AMPLE):
    listed = ", ".join(f"{{{job}{'' if 'queue:' in job else ', queue: root.q'}}}" for job in jobs)
    return (
        f"admission: {{kind: kueue, {admission}}}\n{nodes}\nscheduler: {{queues: [{queues}]}}\njobs: [{listed}]\n{rest}"
    )


def run(*jobs, **sections):
    return run_checked(scenario(*jobs, **sections))


def admitted(result, workload):
    return seconds(events_of(result, WorkloadAdmitted, workload=workload))


def job_at(result, name, time, *figures):
    return tuple(result.snapshot(time)["jobs"][name][figure] for figure in figures)


def test_an_application_is_one_workload_whose_later_pod_sets_count_from_the_start():
    result = run(
        "name: head, application: a, runtime: 1m",
        "name: workers, application: a, at: 30s, count: 3, runtime: 1m",
        "name: other, at: 10s, runtime: 1m",
    )
    assert result.snapshot(20)["queues"]["root.q"]["admitted"] == {"cpu": 4}
    assert result.snapshot(20)["queues"]["root.q"]["allocated"] == {"cpu": 1}
    assert (admitted(result, "a"), admitted(result, "other")) == ([0], [61])


@pytest.mark.parametrize(
    ("victim", "starts", "comes_back"),
    [
        ("controller: Job", 10, True),
        ("controller: StatefulSet", 40, True),
        ("on_preempt: drop", 40, False),
        ("on_preempt: drop, pod_by_pod: true", 10, False),
        ("controller: Job, stops_as_a_whole: true", 10, True),
    ],
)
def test_only_a_pod_group_keeps_its_quota_through_its_grace_period(victim, starts, comes_back):
    result = run(
        f"name: low, count: 4, grace_period: 30s, {victim}", "name: high, at: 10s, count: 4, priority: 1, runtime: 1m"
    )
    assert admitted(result, "high") == [starts]
    assert job_at(result, "low", 200, "preempted", "running") == (4, 4 * comes_back)


def test_a_preempted_bare_pod_is_not_admitted_again_while_it_terminates():
    result = run("name: low, grace_period: 30s, on_preempt: drop", "name: high, at: 10s, count: 4, priority: 1")
    assert (admitted(result, "low"), admitted(result, "high")) == ([0], [10])


def test_a_preempted_training_job_resumes_from_its_checkpoint_and_does_its_work_once():
    result = run(
        "name: low, controller: Job, count: 4, runtime: 100s, stops_as_a_whole: true, checkpoint_every: 20s",
        "name: high, at: 50s, count: 4, priority: 1, runtime: 9s",
    )
    assert admitted(result, "low") == [0, 60]
    assert (result.duration, job_at(result, "low", 120, "completed")) == (120, (4,))


def test_a_workload_that_starts_again_after_a_node_fails_keeps_its_admission():
    result = run(
        "name: train, count: 4, runtime: 1m, stops_as_a_whole: true",
        "name: next, at: 1s, runtime: 1s",
        nodes="pools: [{name: p, resources: {cpu: 4}, initial: 2}]",
        rest="actions: [{at: 30s, do: fail_node, node: p-1}]",
    )
    assert (admitted(result, "train"), admitted(result, "next")) == ([0], [91])


@pytest.mark.parametrize(
    ("timeout", "evicted"), [("", [70]), ("recovery_timeout: 5s", [15]), ("recovery_timeout: never", [])]
)
def test_a_ready_workload_that_loses_a_pod_has_the_recovery_timeout(timeout, evicted):
    result = run(
        "name: a, count: 2",
        admission=f"pods_ready_timeout: 1m, backoff_limit_count: 0, {timeout}",
        nodes="pools: [{name: p, resources: {cpu: 1}, initial: 2}]",
        rest="actions: [{at: 10s, do: fail_node, node: p-1}]",
    )
    evictions = events_of(result, WorkloadEvicted)
    assert seconds(evictions) == evicted
    assert all(each.cause.is_recovery and each.cause.backoff is None for each in evictions)


def test_a_run_ends_although_a_workload_that_fits_no_node_times_out_for_ever():
    result = simulate(
        parse_scenario(scenario("name: a, count: 2", nodes="pools: [{name: p, resources: {cpu: 1}, initial: 1}]"))
    )
    assert result.stop_notice
    assert not result.stopped_early
    assert seconds(events_of(result, WorkloadEvicted)) == [1800, 3660, 5580]


def test_an_elastic_workload_runs_on_while_its_new_pods_wait_and_frees_quota_when_it_shrinks():
    result = run(
        "name: a, controller: Job, count: 2, completions: 9, elastic: true",
        "name: b, count: 2, runtime: 1m",
        rest="actions: [{at: 10s, do: resize, job: a, to: 4}, {at: 2m, do: resize, job: a, to: 1}]",
    )
    assert job_at(result, "a", 30, "running", "held") == (2, 2)
    assert (admitted(result, "a"), events_of(result, WorkloadEvicted)) == ([0, 61], [])
    assert [result.snapshot(time)["queues"]["root.q"]["admitted"]["cpu"] for time in (90, 120)] == [4, 1]


def test_any_other_workload_is_stopped_and_goes_to_the_back_when_it_is_resized():
    result = run(
        "name: a, controller: Job, count: 3, completions: 9",
        "name: b, at: 5s, count: 2, runtime: 1m",
        queues="{path: root.q, nominal_quota: {cpu: 4}, queueing_strategy: StrictFIFO}",
        rest="actions: [{at: 10s, do: resize, job: a, to: 4}]",
    )
    assert [each.cause for each in events_of(result, WorkloadEvicted)] == [causes.SizeChanged()]
    assert (admitted(result, "a"), admitted(result, "b")) == ([0, 70], [10])


def test_suspending_deactivates_a_workload_and_gives_its_quota_to_others():
    result = run(
        "name: a, controller: Job, count: 4",
        "name: b, count: 4, runtime: 10s",
        rest="actions: [{at: 10s, do: suspend, job: a}, {at: 1m, do: resume, job: a}]",
    )
    assert (admitted(result, "a"), admitted(result, "b")) == ([0, 60], [11])


@pytest.mark.parametrize(
    ("stop", "go", "running"),
    [
        ("stop_policy: Hold", "stop_policy: None", 2),
        ("stop_policy: HoldAndDrain", "stop_policy: None", 0),
        ("local_queues: [{name: l, stop_policy: Hold}]", "local_queues: []", 2),
        ("local_queues: [{name: l, stop_policy: HoldAndDrain}]", "local_queues: []", 0),
        ("nominal_quota: {cpu: 1}", "nominal_quota: {cpu: 3}", 2),
    ],
)
def test_a_queue_can_be_stopped_or_shrunk_in_mid_run_and_only_draining_evicts(stop, go, running):
    changes = f"{{at: 10s, do: set_queue, queue: root.q, {stop}}}, {{at: 1m, do: set_queue, queue: root.q, {go}}}"
    result = run("name: a, count: 2", "name: b, at: 20s", rest=f"actions: [{changes}]")
    assert (job_at(result, "a", 30, "running"), job_at(result, "b", 30, "held")) == ((running,), (1,))
    assert result.snapshot(62)["queues"]["root.q"]["running"] == 3


FLAVORS = "flavors: [{name: x, node_labels: {kind: x}}, {name: y, node_labels: {kind: y}, tolerations: [special]}]"
BY_FLAVOR = "{path: root.q, flavors: [{name: x, nominal_quota: {cpu: 2}}, {name: y, nominal_quota: {cpu: 2}}]}"


def two_pools(size):
    common = f"resources: {{cpu: 8}}, {size}"
    x, y = f"name: x, labels: {{kind: x}}, {common}", f"name: y, labels: {{kind: y}}, taints: [special], {common}"
    return f"pools: [{{{x}}}, {{{y}}}]"


@pytest.mark.parametrize("autoscaler", ["cluster-autoscaler", "karpenter", "ray"])
def test_a_flavors_labels_and_tolerations_choose_the_pool_that_grows_for_each_pod(autoscaler):
    result = run(
        "name: web, controller: Deployment, count: 9",
        admission=FLAVORS,
        queues=BY_FLAVOR,
        nodes=two_pools("max: 5"),
        rest=f"autoscaler: {{kind: {autoscaler}}}\nduration: 2m",
    )
    assert sorted(each.node for each in events_of(result, NodeLaunched) if each.pool) == ["x-1", "y-1"]
    assert sorted(each.node for each in events_of(result, AskPlaced)) == ["x-1", "x-1", "y-1", "y-1"]


def test_a_link_keeps_the_imported_labels_that_flavors_select():
    nodes = two_pools("initial: 1").replace("kind: x", "kind: x, owner: me")
    whole = parse_scenario(
        scenario("name: a", admission=FLAVORS, queues=BY_FLAVOR, nodes=nodes, rest="imported_labels: [kind, owner]")
    )
    assert [pool.labels for pool in without_unused_labels(whole).pools] == [{"kind": "x"}, {"kind": "y"}]


def test_running_pods_hold_quota_in_the_flavor_of_their_nodes_even_past_the_limit():
    result = run(
        "name: new, count: 2",
        "name: old, controller: Job, count: 3, running_on: {y-1: 3}",
        admission=FLAVORS,
        queues=BY_FLAVOR,
        nodes=two_pools("initial: 1"),
    )
    assert result.snapshot(0)["queues"]["root.q"]["flavors"] == {"y": {"cpu": 3}, "x": {"cpu": 2}}
    assert events_of(result, WorkloadEvicted | QuotaReleased) == []


def test_of_workloads_in_a_dump_the_one_admitted_last_is_preempted():
    dumped = "count: 2, admitted_flavors: {cpu: default-flavor}"
    result = run(
        f"name: late, {dumped}, admitted_ago: 1m", f"name: early, {dumped}, admitted_ago: 1h", "name: high, priority: 1"
    )
    assert [each.workload for each in events_of(result, WorkloadEvicted)] == ["late"]


def test_the_root_lends_its_quota_if_it_is_a_cohort():
    queues = "{path: root, is_cohort: true, nominal_quota: {cpu: 3}}, {path: root.q, nominal_quota: {cpu: 1}}"
    result = run("name: a, count: 4", "name: b", queues=queues)
    assert (admitted(result, "a"), admitted(result, "b")) == ([0], [])


def test_a_preemptor_whose_victims_keep_winning_their_quota_back_is_slowed_down_and_reported():
    """The small victim is the head of its queue, and alone it has a lower share than the preemptor would."""
    result = run(
        "name: small, queue: root.all.q, controller: Job, count: 2, suspend: true",
        "name: rest, queue: root.all.q, count: 4",
        "name: large, queue: root.all.own, at: 1m, count: 5",
        admission="fair_sharing: true",
        queues="{path: root.all, nominal_quota: {cpu: 6}}, {path: root.all.q, nominal_quota: {cpu: 0}}, "
        "{path: root.all.own, nominal_quota: {cpu: 0}, reclaim_within_cohort: Any, weight: 1.5}",
        rest="duration: 10m\nactions: [{at: 10s, do: resume, job: small}]",
    )
    assert seconds(events_of(result, WorkloadEvicted, workload="small"))[:7] == [60, 61, 62, 63, 65, 69, 77]
    assert [type(each.cause) for each in events_of(result, Noted)].count(causes.PreemptionLoop) == 1
    assert "preemption_loop" in [each.code for each in Explainer(result).job("large", 75_000).answers]
    assert "preemption_loop" in [each.code for each in findings(result)]
