import pytest

from engine.run import build
from engine.scenario.storing.files import parse_scenario
from engine.simulation.events import AskEnded, AsksSubmitted, Outcome
from engine.systems.kuberay.causes import RayJobFailed, RayJobSubmitted, RayJobSucceeded
from tests.support import events_of, seconds
from tests.systems.kuberay.stacks import counts, intruder, noted, run_stack, stack

SHUTS_DOWN = "shutdown_after_job_finishes: true"
FAIL_A_WORKER = "actions: [{at: 5m, do: fail_node, node: cpu-1}]"


def run_job(settings="", ray="", **parts):
    return run_stack(f"ray_job: {{{settings}}}, {ray}", **{"group": "min: 2, max: 2"} | parts)


def times(run, kind):
    return [time for time, _ in noted(run, kind)]


def failures(run):
    return [(time, cause.failure, cause.is_retried) for time, cause in noted(run, RayJobFailed)]


@pytest.mark.parametrize(("mode", "submitted"), [("K8sJobMode", 210), ("HTTPMode", 180), ("SidecarMode", 60)])
def test_tasks_arrive_once_the_mode_has_submitted_them(mode, submitted):
    submitter = "{name: ray-submitter, resources: {cpu: 500m}, startup_time: 30s}"
    run = run_job(f"submission_mode: {mode}", head="startup_time: 1m", worker="startup_time: 3m", others=submitter)
    assert seconds(events_of(run.children["ray"], AsksSubmitted)) == [submitted]
    assert counts(run, run.duration, "ray-submitter", "completed") == (mode == "K8sJobMode",)


@pytest.mark.parametrize(
    ("parts", "stage"), [({"nodes": 1}, "workers"), ({"head": "resources: {cpu: 1.5}"}, "submitter")]
)
def test_one_pending_pod_holds_the_job_back(parts, stage):
    simulation = build(parse_scenario(stack("ray_job: {}", group="min: 2", rest="duration: 30m", **parts)))
    simulation.run()
    assert simulation.operators["ray"].why_not_submitted().stage == stage


@pytest.mark.parametrize(
    ("settings", "head_and_workers"),
    [
        ("", [(1, 2), (1, 2)]),
        (SHUTS_DOWN, [(0, 0), (0, 0)]),
        (f"{SHUTS_DOWN}, ttl_after_finished: 5m", [(1, 2), (0, 0)]),
        (f"{SHUTS_DOWN}, runtime: 14m", [(1, 2), (0, 0)]),
        ("deletion_rules: [{policy: DeleteWorkers}, {policy: DeleteCluster, ttl: 5m}]", [(1, 0), (0, 0)]),
        ("deletion_rules: [{policy: DeleteCluster, job_status: FAILED}]", [(1, 2), (1, 2)]),
    ],
)
def test_what_is_left_after_the_job_has_finished(settings, head_and_workers):
    run = run_job(settings, options="kind: none")
    pods = [(counts(run, at, "ray-head")[0], counts(run, at, "ray-cpu")[0]) for at in ("12m", "16m")]
    assert pods == head_and_workers


def test_the_autoscaler_works_on_through_the_ttl():
    run = run_job(f"{SHUTS_DOWN}, ttl_after_finished: 1h", group="max: 2", nodes=3)
    assert (counts(run, "20m", "ray-head"), counts(run, "20m", "ray-cpu")) == ((1, 0), (0, 0))


def test_the_job_waits_for_tasks_that_are_still_to_come_but_not_for_a_detached_actor():
    tasks = "{name: a, runtime: 1m}, {name: b, at: 10m, runtime: 1m}, {name: server, detached: true}"
    run = run_job(tasks=tasks)
    assert times(run, RayJobSucceeded) == [660]
    assert counts(run, "20m", "server") == (1, 0)


@pytest.mark.parametrize(("actions", "ends"), [("", []), ("actions: [{at: 2m, do: cancel, job: b}]", [120])])
def test_a_duration_does_not_change_when_the_job_finishes(actions, ends):
    run = run_job("", actions, tasks="{name: a, runtime: 1m}, {name: b, at: 10m, runtime: 1m}", rest="duration: 5m")
    assert times(run, RayJobSucceeded) == ends


def test_a_failed_attempt_is_retried_on_a_new_cluster_with_all_its_work():
    tasks = (
        "{name: first, runtime: 1m}, {name: train, at: 2m, count: 2, resources: {cpu: 4}, runtime: 10m, kind: actor}"
    )
    run = run_job("backoff_limit: 1", FAIL_A_WORKER, tasks=tasks, head="startup_time: 30s")
    assert failures(run) == [(300, "task", True)]
    assert times(run, RayJobSubmitted) == [30, 330]
    assert times(run, RayJobSucceeded) == [330 + 90 + 600]
    assert counts(run, run.duration, "first", "completed") == (2,)


def test_a_retried_job_resumes_from_its_checkpoint():
    tasks = "{name: train, count: 2, resources: {cpu: 4}, runtime: 10m, stops_as_a_whole: true, checkpoint_every: 2m}"
    assert times(run_job("backoff_limit: 1", FAIL_A_WORKER, tasks=tasks), RayJobSucceeded) == [300 + 360]


def test_without_retries_a_failure_ends_the_other_tasks_too():
    tasks = "{name: work, count: 2, resources: {cpu: 4}, runtime: 10m, max_retries: 0}"
    run = run_job(SHUTS_DOWN, FAIL_A_WORKER, tasks=tasks)
    assert failures(run) == [(300, "task", False)]
    assert (run.duration, run.summary()["running"], run.summary()["completed"]) == (300, 0, 0)


@pytest.mark.parametrize(
    ("mode", "away", "failed", "succeeded"),
    [
        ("K8sJobMode", "2m", [(300, "head", False)], []),
        ("SidecarMode", "2m", [(300, "head", False)], []),
        ("HTTPMode", "2m", [], [420 + 600]),
        ("HTTPMode", "6m", [(600, "status_checks", False)], []),
    ],
)
def test_losing_the_head_fails_the_attempt_unless_the_operator_submits_it_again(mode, away, failed, succeeded):
    run = run_job(f"submission_mode: {mode}", others=intruder("head", runtime=away))
    assert (failures(run), times(run, RayJobSucceeded)) == (failed, succeeded)


def test_a_missed_active_deadline_is_not_retried():
    run = run_job(f"{SHUTS_DOWN}, active_deadline: 4m, backoff_limit: 3")
    assert failures(run) == [(240, "active_deadline", False)]
    assert seconds(events_of(run.children["ray"], AskEnded, outcome=Outcome.CANCELLED)) == [240, 240]


def test_a_missed_deadline_for_starting_is_retried():
    run = run_job(f"{SHUTS_DOWN}, pre_running_deadline: 4m, backoff_limit: 1", nodes=1)
    assert failures(run) == [(240, "pre_running_deadline", True), (480, "pre_running_deadline", False)]


def test_suspending_deletes_the_cluster_and_resuming_starts_from_the_template():
    actions = "actions: [{at: 5m, do: suspend, job: ray-head}, {at: 8m, do: resume, job: ray-head}]"
    run = run_job(SHUTS_DOWN, group="min: 1, max: 2", rest=actions)
    assert [counts(run, "7m", job) for job in ("ray-head", "ray-cpu", "work")] == [(0, 1), (0, 1), (0, 0)]
    assert (failures(run), times(run, RayJobSubmitted)) == ([], [0, 480])
    assert counts(run, run.duration, "work", "restarted", "completed") == (2, 2)


def test_a_job_that_is_created_suspended_starts_its_deadline_when_it_is_resumed():
    resume = "actions: [{at: 1h, do: resume, job: ray-head}]"
    run = run_job(f"{SHUTS_DOWN}, active_deadline: 15m", "suspend: true", rest=resume)
    assert (failures(run), times(run, RayJobSucceeded)) == ([], [4200])
