"""Victims, the choice of node, and nominated pods."""

from unittest.mock import patch

from hypothesis import given

from engine import simulate
from engine.simulation.events import AskPreempted, NodeLaunched
from engine.systems.kube_scheduler.policy.preemption import VictimSearch
from tests.strategies import scenarios
from tests.support import events_of, seconds
from tests.systems.kube_scheduler.support import node, on, placements, pods, run_of, victims

TWO = [node("a"), node("b")]
URGENT = pods("urgent", cpu=2, priority=100, at=10)


def test_the_highest_and_then_the_oldest_pods_are_spared():
    jobs = [
        pods("old", priority=1),
        pods("low"),
        pods("young", priority=1, at=1),
        pods("high", priority=2, at=2),
        URGENT,
    ]
    assert victims(run_of([node("a")], jobs)) == [("young", "a"), ("low", "a")]


def test_a_lower_top_priority_counts_for_more_than_fewer_victims():
    jobs = [pods("one", cpu=4, priority=1, **on("a")), pods("many", 4, **on("b")), URGENT]
    assert victims(run_of(TWO, jobs)) == [("many", "b")] * 2


def test_a_budget_steers_preemption_but_does_not_forbid_it():
    jobs = [pods("guarded", cpu=4, max_unavailable=0, **on("a")), pods("other", cpu=4, priority=1, **on("b"))]
    assert victims(run_of(TWO, [*jobs, URGENT])) == [("other", "b")]
    assert victims(run_of(TWO, [*jobs, URGENT | on("a")])) == [("guarded", "a")]


def test_nobody_is_preempted_by_an_equal_by_a_pod_that_may_not_or_with_preemption_off():
    full = pods("full", 4)
    assert not victims(run_of([node("a")], [full, URGENT | {"priority": 0}]))
    assert not victims(run_of([node("a")], [full, URGENT | {"can_preempt": False}]))
    assert not victims(run_of([node("a")], [full, URGENT], {"preemption": False}))


def test_a_higher_pod_takes_a_nomination_over_without_preempting_its_victim_again():
    jobs = [pods("slow", cpu=4, grace_period=30), URGENT, pods("top", cpu=4, priority=200, at=20, runtime=5)]
    run = run_of([node("a")], jobs)
    assert seconds(events_of(run, AskPreempted)) == [10]
    assert placements(run, "top") + placements(run, "urgent") == [(40, "a"), (45, "a")]


def test_a_victim_without_a_grace_period_cannot_come_back_into_the_zone_before_its_preemptor_starts():
    zoned = [node(name, labels={"zone": "x"}) for name in "ab"]
    apart = {"pod_anti_affinity": [{"topology_key": "zone", "selector": "app=low"}]}
    run = run_of(zoned, [pods("low", labels={"app": "low"}), URGENT | apart])
    assert (victims(run), placements(run, "urgent")) == ([("low", "a")], [(10, "a")])


def test_an_autoscaler_adds_no_node_for_a_nominated_pod_but_does_for_its_victim():
    jobs = [pods("slow", cpu=4, grace_period=60), URGENT]
    run = run_of([node("a")], jobs, autoscaler={"kind": "cluster-autoscaler"}, pool={"max": 3}, duration=120)
    assert seconds(events_of(run, NodeLaunched)) == [0, 70]


def test_a_nominated_pod_whose_node_fails_preempts_elsewhere():
    jobs = [pods("slow", 2, cpu=4, grace_period=30), URGENT]
    run = run_of(TWO, jobs, actions=[{"at": 15, "do": "fail_node", "node": "a"}])
    assert placements(run, "urgent") == [(45, "b")]


@given(scenarios("kube-scheduler"))
def test_a_victim_is_always_lower_and_the_shortcuts_of_the_search_change_nothing(scenario):
    run, priority = simulate(scenario), {job.name: job.priority for job in scenario.jobs}
    assert all(priority[event.job] < priority[event.for_job] for event in events_of(run, AskPreempted))
    with patch.multiple(VictimSearch, _remembered=VictimSearch.on, _victims_by_room=VictimSearch._victims_by_rules):
        assert simulate(scenario).events == run.events
