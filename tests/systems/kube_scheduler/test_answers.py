"""kube-scheduler's answers to why, its own message, and the fixes that it offers."""

import pytest

from engine.analysis.answers import Explainer
from engine.simulation.events import AskPlaced, AskPreempted
from tests.analysis.answers.support import codes, text, why
from tests.analysis.fixes.test_finder import fixes_by_code, offered
from tests.support import Mentions, events_of
from tests.systems.kube_scheduler.support import node, on, played, pods, run_of
from tests.systems.kube_scheduler.test_queue import held_by_a_terminating_pod

FULL = pods("full", 4, priority=5)
J = pods("j", cpu=2, at=10)


def message(nodes, jobs, settings=()):
    plane = played(nodes, jobs, settings, duration=20)
    pending = next(ask for ask in plane.cluster.jobs["j"].asks if ask.node is None)
    return plane.placement.explainer().failed_scheduling(pending)


def test_the_message_is_that_of_kubernetes_with_its_counts_sorted_as_text():
    nodes = [node("a"), node("b"), *(node(f"t{number}", taints=["gpu"]) for number in range(10)), node("tiny", cpu=1)]
    assert message(nodes, [pods("full", 2, cpu=3), J]) == (
        "0/13 nodes are available: 10 node(s) had untolerated taint(s), 3 Insufficient cpu. no new claims to "
        "deallocate, preemption: 0/13 nodes are available: 11 Preemption is not helpful for scheduling, 2 No "
        "preemption victims found for incoming pod."
    )


@pytest.mark.parametrize(
    ("jobs", "ending"),
    [
        ([FULL, J | {"can_preempt": False}], "preemption: not eligible due to preemptionPolicy=Never."),
        ([FULL | {"grace_period": 30}, J | {"priority": 9}], "a terminating pod on the nominated node."),
        ([FULL | {"count": 3}, pods("low"), J | {"priority": 1}], "0/1 nodes are available: 1 Insufficient cpu."),
        ([pods("j", more={"gpu": 1})], "1 Preemption is not helpful for scheduling."),
    ],
)
def test_the_message_ends_with_why_preemption_did_not_help(jobs, ending):
    assert message([node("a")], jobs).endswith(ending)


@pytest.mark.parametrize(
    ("jobs", "settings", "code", "fix"),
    [
        ([FULL, J], {}, "victims_higher_priority", {"jobs[j].priority": 6}),
        ([FULL | {"count": 3}, pods("low"), J | {"priority": 1}], {}, "victims_too_few", {"jobs[j].priority": 6}),
        ([FULL, J | {"priority": 9, "can_preempt": False}], {}, "cannot_preempt", {"jobs[j].can_preempt": True}),
        ([FULL, J | {"priority": 9}], {"preemption": False}, "preemption_off", {"scheduler.preemption": True}),
    ],
)
def test_a_pod_is_told_why_it_preempts_nobody_and_what_would_let_it(jobs, settings, code, fix):
    run = run_of([node("a")], jobs, settings, duration=60)
    assert codes(why(run, 20), "no_preemption") == {code: 1}
    assert fix in offered(fixes_by_code(run, 20)[code])


def test_room_that_is_held_for_a_nominated_pod_names_its_job():
    jobs = [pods("slow", cpu=2, grace_period=30), pods("urgent", cpu=4, priority=9, at=5), J]
    run = run_of([node("a")], jobs, duration=60)
    assert codes(why(run, 20, "urgent"), "pending") == {"victim_leaving": 1}
    assert text(why(run, 20), "node_reserved") == Mentions("1 node", "urgent")


def test_a_pod_that_fits_but_has_not_been_woken_says_since_when():
    assert text(why(held_by_a_terminating_pod(), 60, "late"), "parked") == Mentions("5s", "five minutes")


def test_gpus_that_are_scattered_are_packed_by_giving_them_a_weight():
    nodes = [node("a", more={"gpu": 2}), node("b", more={"gpu": 2})]
    jobs = [pods("small", 2, more={"gpu": 1}), pods("j", more={"gpu": 2}, at=10)]
    found = fixes_by_code(run_of(nodes, jobs, duration=60), 20)
    assert {"scheduler.scoring_strategy": "MostAllocated"} in offered(found["fragmented"])


def choice(run, event, code):
    return text(Explainer(run).event(run.events.index(event)), code)


def test_a_placement_gives_the_scores_and_what_each_other_node_lost_on():
    nodes = [node("a"), node("b", 8, "32Gi"), node("c", 8, "32Gi"), node("d", taints=["gpu"])]
    run = run_of(nodes, [pods("j")])
    assert choice(run, events_of(run, AskPlaced)[0], "this_node") == Mentions(
        "b", "486", "3 nodes", "91", "NodeResourcesFit", "c", "equally", "a", "474", "7", "d", "untolerated"
    )


def test_a_preemption_says_why_this_victim_and_why_this_node():
    jobs = [
        pods("keep", cpu=2, priority=2, **on("a")),
        pods("lose", cpu=2, priority=1, **on("a")),
        pods("far", cpu=4, priority=3, **on("b")),
        J | {"priority": 9},
    ]
    run = run_of([node("a"), node("b")], jobs)
    event = events_of(run, AskPreempted)[0]
    assert choice(run, event, "this_victim") == Mentions("lose", "keep", "higher priority", "far", "other nodes")
    assert choice(run, event, "this_node") == Mentions("a", "1 victim", "priority 1", "b", "priority 3")
