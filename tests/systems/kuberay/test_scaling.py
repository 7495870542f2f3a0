import pytest

from engine.simulation.events import AskPlaced, AsksSubmitted, NodeReady, NodeRemoved
from engine.systems.kuberay.causes import NoCpuFigure, NoPodAppeared, PendingAndUnneeded, ReplicaBroken
from engine.systems.ray.causes import NeverJoined
from tests.support import events_of, run_checked, seconds
from tests.systems.kuberay.stacks import counts, intruder, noted, run_stack, stack

FOUR_TASKS = "{name: work, count: 4, resources: {cpu: 4}, runtime: 1m}"


def removals(run, kind):
    return seconds(each for each in events_of(run.children["ray"], NodeRemoved) if isinstance(each.cause, kind))


def test_a_placed_worker_cannot_join_before_the_head():
    run = run_stack(group="min: 2", head="startup_time: 3m", worker="startup_time: 1m")
    assert counts(run, "2m", "ray-cpu") == (2, 0)
    assert seconds(events_of(run.children["ray"], NodeReady)) == [180] * 3


def test_surplus_pending_pods_start_and_idle_in_waves():
    run = run_stack(tasks=FOUR_TASKS, group="max: 4", options="idle_timeout: 10m", nodes=1)
    assert counts(run, "5m", "work", "completed") == (4,)
    assert counts(run, "5m", "ray-cpu") == (1, 3)
    assert seconds(events_of(run, AskPlaced, job="ray-cpu")) == [0, 850, 1460, 2070]


def test_the_pending_idle_timeout_drops_the_pods_that_nothing_needs():
    run = run_stack(tasks=FOUR_TASKS, group="max: 4", options="idle_timeout: 10m, pending_idle_timeout: 2m", nodes=1)
    # One fewer is needed each minute, as each task starts.
    assert removals(run, PendingAndUnneeded) == [185, 245, 305]
    assert counts(run, "6m", "ray-cpu") == (1, 0)


@pytest.mark.parametrize(("version", "replaced_at"), [("v2", [610, 610]), ("v1", [])])
def test_only_v2_gives_up_on_a_pending_pod(version, replaced_at):
    run = run_stack(options=f"version: {version}, allocate_timeout: 10m", nodes=0, rest="duration: 15m")
    assert removals(run, NeverJoined) == replaced_at
    assert counts(run, "15m", "ray-cpu") == (0, 2)


def test_after_a_timeout_v2_turns_to_an_equally_good_group():
    pools = "pools: [{name: cpu, priority: 1}, {name: spare}]"
    run = run_stack(pools, worker="label_selector: {role: none}", others="{name: ray-spare, resources: {cpu: 4}}")
    assert counts(run, "59m", "work") == (0, 2)
    assert counts(run, "62m", "work") == (2, 0)


def test_v2_counts_a_pod_that_a_resource_quota_refuses_for_forty_minutes():
    run = run_stack(rest="duration: 45m\nresource_quotas: [{name: small, hard: {cpu: 2}}]")
    assert removals(run, NoPodAppeared) == [2405, 2405]


@pytest.mark.parametrize(("needed", "pods"), [(1, 0), (6, 4), (8, 8), (12, 8)])
def test_v2_rounds_each_passes_pods_down_to_whole_replicas(needed, pods):
    tasks = f"{{name: work, count: {needed}, resources: {{cpu: 4}}}}"
    run = run_stack(tasks=tasks, group="num_of_hosts: 4", nodes=12, rest="duration: 5m")
    assert counts(run, "5m", "ray-cpu") == (pods, 0)


def test_v1_writes_its_pods_into_replicas_undivided():
    run = run_stack(group="num_of_hosts: 4", options="version: v1", nodes=12, rest="duration: 30s")
    assert counts(run, "30s", "ray-cpu") == (8, 0)


def test_one_idle_host_takes_its_busy_neighbour_with_it():
    tasks = "{name: short, resources: {cpu: 4}, runtime: 1m}, {name: long, resources: {cpu: 4}, runtime: 1h}"
    run = run_stack(tasks=tasks, group="num_of_hosts: 2", rest="duration: 10m")
    assert removals(run, ReplicaBroken) == [130]
    assert counts(run, "10m", "long", "evicted", "pending") == (1, 1)


def test_a_replica_that_loses_a_host_is_replaced_whole():
    run = run_stack(
        group="min: 1, max: 1, num_of_hosts: 2", nodes=3, rest="actions: [{at: 5m, do: fail_node, node: vm-1}]"
    )
    assert counts(run, "6m", "ray-cpu", "running", "evicted", "cancelled") == (2, 1, 1)


def test_a_replacement_appears_only_once_the_terminating_pod_has_gone():
    run = run_stack(group="min: 2, max: 2", worker="grace_period: 2m", others=intruder("worker"))
    assert seconds(events_of(run, AsksSubmitted, job="ray-cpu")) == [0, 420]


@pytest.mark.parametrize(("kind", "left"), [("ray", 2), ("none", 1)])
def test_lowering_replicas_removes_a_busy_pod_only_without_autoscaling(kind, left):
    resize = "actions: [{at: 5m, do: resize, job: ray-cpu, to: 1}]"
    run = run_stack(group="initial: 2, max: 2", options=f"kind: {kind}", rest=resize)
    assert counts(run, "6m", "ray-cpu") == (left, 0)


def test_actions_inside_the_cluster_reach_its_autoscaler_and_its_tasks():
    request = "{at: 2m, do: request_resources, bundles: [{count: 1, resources: {cpu: 4}}]}"
    run = run_stack(f"actions: [{{at: 1m, do: cancel, job: work}}, {request}]", rest="duration: 20m")
    assert counts(run, "20m", "work", "cancelled") == (2,)
    assert counts(run, "20m", "ray-cpu") == (1, 0)


def test_a_group_with_no_cpu_figure_stops_the_autoscaler():
    run = run_stack(worker="resources: {gpu: 0}", tasks="{name: work}")
    assert noted(run, NoCpuFigure) == [(0, NoCpuFigure("ray-cpu"))]
    assert counts(run, "1h", "ray-cpu") == (0, 0)


def test_pods_that_are_already_running_are_the_first_nodes():
    run = run_stack(
        group="initial: 2", head="running_on: {system-1: 1}", worker="running_on: {vm-2: 1}, startup_time: 1m"
    )
    assert seconds(events_of(run.children["ray"], AskPlaced)) == [0, 60]


@pytest.mark.parametrize(("mark", "nodes"), [("", 2), ("marked_safe_to_evict: true", 1)])
def test_cluster_autoscaler_keeps_the_nodes_of_a_custom_controllers_workers(mark, nodes):
    pools = "- {name: system, resources: {cpu: 2}, min: 1, labels: {role: head}}\n"
    pools += "- {name: vm, resources: {cpu: 16}, initial: 2, labels: {role: worker}}"
    rest = f"duration: 30m\nautoscaler: {{kind: cluster-autoscaler}}\npools:\n{pools}"
    run = run_checked(stack(group="min: 2", worker=mark, rest=rest))
    assert run.snapshot()["pools"]["vm"]["ready"] == nodes
