import pytest

from engine.simulation.events import Noted
from engine.systems.yunikorn.causes import MarkedUnschedulable, OverQuota
from tests.support import events_of, run_checked


def noted(kind, queues, jobs):
    run = run_checked(f"""
        duration: 5s
        pools: [{{name: n, resources: {{cpu: 1}}, max: 0}}]
        autoscaler: {{kind: cluster-autoscaler}}
        scheduler: {{queues: [{queues}]}}
        jobs: [{jobs}]
    """)
    events = [event for event in events_of(run, Noted) if isinstance(event.cause, kind)]
    return [(event.time / 1000, event.cause.job, event.cause.count) for event in events]


@pytest.mark.parametrize(("kind", "count"), [(MarkedUnschedulable, 4), (OverQuota, 6)])
def test_only_asks_within_the_max_of_every_ancestor_are_marked(kind, count):
    queues = "{path: root.a, max: {cpu: 4}}, {path: root.a.b}"
    assert noted(kind, queues, "{name: j, queue: root.a.b, count: 10}") == [(0, "j", count)]


def test_asks_are_marked_at_the_next_whole_second():
    assert noted(MarkedUnschedulable, "", "{name: j, at: 1.2s}") == [(2, "j", 1)]


def test_marks_from_an_earlier_walk_use_no_headroom_in_another_application():
    jobs = "{name: one, queue: root.a, count: 5}, {name: two, queue: root.a, count: 5}"
    assert noted(MarkedUnschedulable, "{path: root.a, max: {cpu: 4}}", jobs) == [(0, "one", 4), (1, "two", 4)]


def test_a_gang_is_marked_through_its_placeholders_and_not_twice():
    assert noted(MarkedUnschedulable, "", "{name: gang, count: 3, gang: true}") == [(0, "gang", 3)]


def test_an_application_held_back_by_max_applications_is_not_marked():
    run = run_checked("""
        duration: 1m
        pools: [{name: n, resources: {cpu: 1}, initial: 1}]
        autoscaler: {kind: cluster-autoscaler}
        scheduler: {queues: [{path: root.default, max_applications: 1}]}
        jobs: [{name: first}, {name: second, at: 1s}]
    """)
    assert run.snapshot()["pools"]["n"]["launched"] == 0
