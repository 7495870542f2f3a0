"""The order of tries, parking, backoff and the flush."""

from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from engine import simulate
from engine.run import build
from engine.systems.kube_scheduler.policy import queue
from engine.systems.kube_scheduler.policy.scheduler import KubeScheduler
from tests import strategies
from tests.kubernetes import strategies as with_rules
from tests.systems.kube_scheduler.support import node, on, placements, pods, run_of, scenario_of

ZONE = "topology.kubernetes.io/zone"


def start_times(run, *jobs):
    return [placements(run, job)[0][0] for job in jobs]


def test_priority_comes_before_age_and_a_pod_that_fails_blocks_nobody():
    waiting = [
        pods("old", cpu=3, at=1, runtime=20),
        pods("new", cpu=3, at=2, runtime=20),
        pods("urgent", cpu=3, at=3, runtime=20, priority=5, can_preempt=False),
        pods("small", at=4),
    ]
    run = run_of([node("a")], [pods("first", cpu=3, runtime=20), *waiting])
    assert start_times(run, "small", "urgent", "old", "new") == [4, 20, 40, 60]


def contest(settings=()):
    """Four pods end elsewhere, and each wakes `old` in vain."""
    nodes = [node("a"), node("b", cpu=1)]
    churn = [pods(f"short-{end}", cpu=0.1, runtime=end, **on("b")) for end in (3, 5, 7, 9)]
    rivals = [pods("old", cpu=4, at=1, runtime=60), pods("new", cpu=4, at=11, runtime=60)]
    return start_times(run_of(nodes, [pods("first", cpu=4, runtime=15), *churn, *rivals], settings), "old", "new")


def test_a_pod_in_backoff_goes_behind_a_newer_one():
    assert contest() == [75, 15]
    assert contest({"max_backoff": 2}) == [15, 75]


def test_backoff_delays_no_pod_that_has_no_rival():
    run = run_of([node("a")], [pods("first", 4, runtime=0.1), pods("second", cpu=4, at=0.05)])
    assert start_times(run, "second") == [0.1]


def test_the_flush_is_a_failed_try_that_puts_an_old_pod_behind_a_newer_one():
    def first_to_start(room_at):
        rivals = [pods("old", cpu=4, at=1), pods("new", cpu=4, at=200)]
        run = run_of([node("a")], [pods("first", cpu=4, runtime=room_at), *rivals])
        return "old" if placements(run, "old") else "new"

    assert [first_to_start(time) for time in (320, 400, 600)] == ["old", "new", "old"]


def held_by_a_terminating_pod(**fields):
    """At 10s a pod in zone a begins to terminate. That lowers the skew, but is no event that wakes `late`."""
    nodes = [node("a", labels={ZONE: "a"}), node("b", labels={ZONE: "b"}, unschedulable=True)]
    web = {"labels": {"app": "web"}, "topology_spread": [{"selector": "app=web"}]}
    jobs = [pods("early", grace_period="1h", **web), pods("late", at=5, **web)]
    return run_of(nodes, jobs, actions=[{"at": 10, "do": "cancel", "job": "early", "graceful": True}], **fields)


def test_a_pod_that_no_event_wakes_is_tried_after_five_minutes():
    assert placements(held_by_a_terminating_pod(), "late") == [(330, "a")]


def test_a_month_in_which_every_retry_would_fail_takes_no_steps():
    apart = {"pod_anti_affinity": [{}]}
    jobs = [pods("big", 3, cpu=3), pods("apart", 3, cpu=0.1, **apart), pods("nowhere", **on("z"))]
    simulation, steps = build(scenario_of([node("a"), node("b")], jobs, duration="30d")), 0
    while simulation.step():
        steps += 1
    assert steps == 1


def test_a_restart_forgets_the_backoffs():
    nodes = [node("a"), node("b", cpu=1)]
    churn = [pods(f"short-{end}", cpu=0.1, runtime=end, **on("b")) for end in (3, 5, 7, 9)]
    jobs = [pods("first", cpu=4, runtime=15), *churn, pods("old", cpu=4, at=1), pods("new", cpu=4, at=11)]
    run = run_of(nodes, jobs, actions=[{"at": 12, "do": "restart_scheduler"}])
    assert start_times(run, "old") == [15]


@given(
    st.sampled_from(["none", "cluster-autoscaler"]).flatmap(
        lambda kind: strategies.scenarios("kube-scheduler", kind) | with_rules.scenarios("kube-scheduler", kind, 900)
    )
)
def test_failing_pods_without_a_try_changes_nothing(scenario):
    quick = simulate(scenario).events
    with patch.object(KubeScheduler, "_could_succeed", lambda *_: [True]):
        assert simulate(scenario).events == quick


@given(strategies.scenarios("kube-scheduler"))
def test_joining_pods_into_batches_changes_nothing(scenario):
    quick = simulate(scenario).events
    with patch.object(queue, "_history", id):
        assert simulate(scenario).events == quick
