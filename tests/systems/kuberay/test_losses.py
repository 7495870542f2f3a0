import pytest

from engine.simulation.events import AskEnded, NodeRemoved, Outcome
from engine.systems.kuberay.causes import HeadLost, OutOfRetries
from tests.support import events_of, seconds
from tests.systems.kuberay.stacks import counts, intruder, noted, run_stack

ONE_WORKER = {"group": "min: 1, max: 1", "nodes": 1}
FIVE_INTRUDERS = ", ".join(intruder("worker", f"{minute}m", "1m") for minute in (2, 5, 8, 11, 14))


def work(settings="", count=1):
    return f"{{name: work, count: {count}, resources: {{cpu: 4}}, runtime: 20m, {settings}}}"


@pytest.mark.parametrize(("grace", "lost_at"), [("0s", 300), ("10s", 310), ("5m", 330)])
def test_running_work_has_thirty_seconds_or_the_pods_grace_period(grace, lost_at):
    run = run_stack(tasks=work(), worker=f"grace_period: {grace}", others=intruder("worker"), **ONE_WORKER)
    assert seconds(events_of(run.children["ray"], AskEnded, outcome=Outcome.EVICTED)) == [lost_at]


def test_a_draining_worker_finishes_what_it_can_and_takes_nothing_new():
    tasks = "{name: work, count: 2, resources: {cpu: 4}, runtime: 310s}"
    run = run_stack(tasks=tasks, worker="grace_period: 30s", others=intruder("worker"), **ONE_WORKER)
    assert counts(run, "320s", "work", "completed", "running", "pending") == (1, 0, 1)


@pytest.mark.parametrize(
    ("settings", "grace", "losses", "completed"),
    [
        ("", "0s", 4, 0),
        ("", "30s", 5, 1),
        ("max_retries: -1", "0s", 5, 1),
        ("max_retries: 0", "30s", 5, 1),
        ("kind: actor", "30s", 1, 0),
        ("kind: actor, max_retries: 1", "0s", 2, 0),
        ("kind: actor, max_retries: 1", "30s", 5, 1),
        ("placement_group: PACK", "0s", 5, 1),
        ("stops_as_a_whole: true", "0s", 1, 0),
        ("stops_as_a_whole: true, max_retries: 2", "0s", 3, 0),
        ("stops_as_a_whole: true", "30s", 5, 1),
    ],
)
def test_only_a_loss_without_a_drain_uses_up_a_retry(settings, grace, losses, completed):
    run = run_stack(tasks=work(settings), worker=f"grace_period: {grace}", others=FIVE_INTRUDERS, **ONE_WORKER)
    assert counts(run, run.duration, "work", "evicted", "completed", "pending") == (losses, completed, 0)
    assert len(noted(run, OutOfRetries)) == 1 - completed


def test_a_placement_group_keeps_its_other_bundles():
    run = run_stack(tasks=work("placement_group: SPREAD", 2), others=intruder("worker"))
    assert counts(run, "7m", "work") == (1, 1)


def test_training_stops_all_its_workers_and_resumes_from_its_checkpoint():
    tasks = work("stops_as_a_whole: true, checkpoint_every: 4m", 2)
    run = run_stack(tasks=tasks, group="min: 2, max: 2", worker="grace_period: 30s", others=intruder("worker"))
    assert seconds(events_of(run.children["ray"], AskEnded, outcome=Outcome.COMPLETED)) == [630 + 16 * 60] * 2


def test_a_worker_that_dies_is_replaced_and_its_task_starts_again():
    run = run_stack("actions: [{at: 5m, do: fail_node, node: cpu-1}]", tasks=work(), **ONE_WORKER)
    assert counts(run, "6m", "ray-cpu", "running", "evicted") == (1, 1)
    assert run.duration == 25 * 60


@pytest.mark.parametrize(
    "loss", [{"others": intruder("head")}, {"ray": "actions: [{at: 5m, do: fail_node, node: head}]"}]
)
def test_losing_the_head_loses_all_work_and_the_workers_join_the_next(loss):
    tasks = f"{work(count=3)}, {{name: later, at: 7m, resources: {{cpu: 4}}, runtime: 1m}}"
    run = run_stack(tasks=tasks, head="startup_time: 1m", **loss)
    assert noted(run, HeadLost) == [(300, HeadLost("ray", False))]
    assert counts(run, "330s", "work", "running", "pending", "cancelled") == (0, 0, 3)
    assert counts(run, "330s", "ray-cpu") == (2, 0)
    assert counts(run, run.duration, "later", "completed") == (1,)
    assert counts(run, run.duration, "ray-cpu") == (0, 0)


@pytest.mark.parametrize(("away", "survives"), [("5m", True), ("11m", False)])
def test_with_fault_tolerance_a_detached_actor_outlives_the_head_for_ten_minutes(away, survives):
    tasks = f"{work()}, {{name: server, kind: actor, detached: true, resources: {{cpu: 4}}}}"
    run = run_stack("gcs_fault_tolerance: true", tasks=tasks, others=intruder("head", runtime=away))
    assert counts(run, "14m", "work", "running", "cancelled") == (0, 1)
    assert counts(run, "14m", "server") == (1, 0)
    assert counts(run, run.duration, "server") == (survives, 0)


def test_deleting_the_cluster_ends_its_pods_and_all_its_work():
    tasks = f"{work()}, {{name: later, at: 1h}}"
    delete = "actions: [{at: 5m, do: cancel, job: ray-head, graceful: true}]"
    run = run_stack(tasks=tasks, worker="grace_period: 30s", rest=delete)
    assert seconds(events_of(run.children["ray"], NodeRemoved)) == [300, 300]
    assert (run.duration, run.summary()["running"], run.summary()["pending"]) == (330, 0, 0)


def test_a_suspended_ray_cluster_keeps_its_replicas_and_its_work_starts_again():
    actions = "actions: [{at: 5m, do: suspend, job: ray-head}, {at: 8m, do: resume, job: ray-head}]"
    run = run_stack(worker="grace_period: 30s", rest=actions)
    assert [counts(run, "7m", job) for job in ("ray-head", "ray-cpu", "work")] == [(0, 1), (0, 2), (0, 2)]
    assert seconds(events_of(run.children["ray"], AskEnded, outcome=Outcome.COMPLETED)) == [18 * 60] * 2
