"""A child cluster whose nodes are pods of its parent, on one clock and in one log."""

from engine.notation.durations import ticks
from engine.simulation.events import AskEnded, AskPlaced, ChildClusterEvent, NodeReady, NodeRemoved, Outcome
from tests.support import events_of, run_checked, seconds

POD_START_UP = 10
PODS = "[{name: ray-head, resources: {}}, {name: ray-workers, resources: {cpu: 4}, startup_time: 10s}]"
TASKS = "name: tasks, count: 2, resources: {cpu: 4}, runtime: 10m"


def run_ray_inside(kubernetes, tasks=TASKS):
    autoscaler = "{head: {cpu: 0}, sidecar: {cpu: 0}}"
    ray = f"{{name: ray, autoscaler: {autoscaler}, pools: [{{name: workers, max: 2}}], jobs: [{{{tasks}}}]}}"
    run = run_checked(f"{kubernetes}\njobs: {PODS}\nray_clusters: [{ray}]")
    return run, run.children["ray"]


def test_a_childs_node_boots_once_the_parent_has_bought_a_machine_and_placed_its_pod():
    run, ray = run_ray_inside(
        "autoscaler: {kind: cluster-autoscaler}\npools:\n- {name: small, resources: {cpu: 1}, min: 1, max: 1}\n"
        "- {name: vm, resources: {cpu: 8}, max: 1, boot_time: 2m}"
    )
    (machine_ready,) = seconds(events_of(run, NodeReady, pool="vm"))
    assert machine_ready >= 120
    assert seconds(events_of(run, AskPlaced, job="ray-workers")) == [machine_ready] * 2
    assert seconds(events_of(ray, AskPlaced)) == [machine_ready + POD_START_UP] * 2
    assert [event.time for event in run.events] == sorted(event.time for event in run.events)

    # The two idle timers add up: Ray's minute, and then Cluster Autoscaler's ten.
    done, workers_gone = seconds(events_of(ray, AskEnded))[-1], seconds(events_of(ray, NodeRemoved))
    assert len(workers_gone) == 2
    assert done + 60 <= workers_gone[0] <= done + 70
    assert seconds(events_of(run, AskEnded)) == workers_gone
    (machine_gone,) = seconds(events_of(run, NodeRemoved))
    assert machine_gone >= workers_gone[-1] + 600


def test_a_view_has_the_childs_events_with_their_places_in_the_log_and_each_nodes_pod():
    run, ray = run_ray_inside("pools: [{name: vm, resources: {cpu: 4}, initial: 2}]")
    assert [run.events[at] for at in ray.positions] == [ChildClusterEvent(e.time, "ray", e) for e in ray.events]
    jobs = {event.ask: event.job for event in events_of(run, AskPlaced)}
    assert {node: jobs[pod] for node, pod in ray.pods.items()} == {
        "head": "ray-head",
        "workers-1": "ray-workers",
        "workers-2": "ray-workers",
    }
    assert ray.snapshot("5m")["jobs"]["tasks"] == run.snapshot("5m")["jobs"]["tasks"]
    assert run.snapshot("5m")["ray_clusters"]["ray"]["pools"]["workers"]["ready"] == 2


def test_evicting_a_pod_kills_the_childs_node_and_its_task_starts_again_on_another():
    run, ray = run_ray_inside(
        "pools: [{name: vm, resources: {cpu: 4}, initial: 3}]\nactions: [{at: 5m, do: fail_node, node: vm-2}]"
    )
    assert seconds(events_of(run, AskEnded, outcome=Outcome.EVICTED)) == [300]
    assert seconds(events_of(ray, AskEnded, outcome=Outcome.EVICTED)) == [300]
    _, restarted = seconds(events_of(ray, AskEnded, outcome=Outcome.COMPLETED))
    assert restarted == 300 + POD_START_UP + 600
    assert run.summary()["lost_hours"]["cpu"] == 4 * (300 - POD_START_UP) / 3600


def test_only_the_roots_nodes_are_billed_and_the_summary_counts_the_tasks_and_their_waits():
    run, ray = run_ray_inside("duration: 1h\npools: [{name: vm, resources: {cpu: 8}, initial: 1, price_per_hour: 3}]")
    assert len(events_of(ray, NodeReady, pool="workers")) == 2
    summary = run.summary()
    assert (summary["cost"], ray.summary()["cost"]) == (3, 0)
    assert (summary["completed"], summary["wait_max"]) == (2, POD_START_UP)


def test_a_run_with_recurring_faults_lasts_until_the_childs_work_is_done():
    safe = "{name: safe, resources: {cpu: 1}, min: 1, max: 1}"
    spot = "{name: vm, resources: {cpu: 8}, max: 2, spot: true}"
    _, ray = run_ray_inside(
        f"autoscaler: {{kind: cluster-autoscaler}}\npools: [{safe}, {spot}]\nfaults: {{spot_lifetime: 2h}}",
        TASKS.replace("runtime: 10m", "runtime: 30h, checkpoint_every: 1m, max_retries: -1"),
    )
    assert len(events_of(ray, AskEnded, outcome=Outcome.EVICTED)) > 5
    assert len(events_of(ray, AskEnded, outcome=Outcome.COMPLETED)) == 2


def test_a_run_ends_although_ray_would_replace_pods_that_fit_no_node_for_ever():
    run, ray = run_ray_inside("pools: [{name: vm, resources: {cpu: 2}, initial: 1}]")
    assert not run.stopped_early
    assert run.end < ticks(4 * 3600)
    assert len(events_of(ray, NodeRemoved)) == 6
