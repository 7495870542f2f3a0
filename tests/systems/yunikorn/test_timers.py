import pytest

from engine.simulation.events import AskPlaced, AskPreempted, NodeReserved
from tests.support import events_of, run_checked, seconds


@pytest.mark.parametrize(("granted", "preempted"), [("31s", 31), ("31.001s", 46), ("47s", 61), ("30d", 2_592_001)])
def test_a_failed_preemption_is_tried_again_every_15s_from_the_end_of_its_delay(granted, preempted):
    run = run_checked(f"""
        pools: [{{name: n, resources: {{cpu: 1}}, initial: 1}}]
        scheduler: {{queues: [{{path: root.a}}, {{path: root.b}}]}}
        jobs: [{{name: filler, queue: root.b}}, {{name: owner, queue: root.a, at: 1s}}]
        actions: [{{at: {granted}, do: set_queue, queue: root.a, guaranteed: {{cpu: 1}}}}]
    """)
    assert seconds(events_of(run, AskPreempted)) == [preempted]


def test_retries_that_cannot_succeed_do_not_prolong_a_run():
    run = run_checked("""
        pools: [{name: n, resources: {cpu: 1}, initial: 1}]
        scheduler: {queues: [{path: root.a, guaranteed: {cpu: 1}}, {path: root.b}]}
        jobs: [{name: filler, queue: root.b, priority: 1}, {name: owner, queue: root.a, at: 5s}]
    """)
    assert (run.duration, run.summary()["pending"]) == (5, 1)


@pytest.mark.parametrize(("hopeless", "winner"), [(9, "first"), (10, "second")])
def test_a_leaf_makes_ten_attempts_a_cycle_so_its_eleventh_ask_is_overtaken(hopeless, winner):
    run = run_checked(f"""
        duration: 1m
        pools: [{{name: n, resources: {{cpu: 1}}, initial: 1}}]
        scheduler:
          queues: [{{path: root.a, guaranteed: {{cpu: 1}}}}, {{path: root.b, guaranteed: {{cpu: 1}}}}, {{path: root.c}}]
        jobs:
          - {{name: filler, queue: root.c}}
          - {{name: too-large, queue: root.a, at: 1s, count: {hopeless}, resources: {{cpu: 2}}}}
          - {{name: first, queue: root.a, at: 1s}}
          - {{name: second, queue: root.b, at: 1s}}
    """)
    assert [event.for_job for event in events_of(run, AskPreempted)] == [winner]


def test_asks_beyond_the_ten_attempts_get_theirs_at_the_same_instant():
    run = run_checked("""
        pools: [{name: n, resources: {cpu: 1}, initial: 1}]
        scheduler: {queues: [{path: root.a, guaranteed: {cpu: 1}}, {path: root.b}]}
        jobs:
          - {name: filler, queue: root.b}
          - {name: too-large, queue: root.a, at: 1s, count: 35, resources: {cpu: 2}}
          - {name: owner, queue: root.a, at: 1s}
    """)
    assert seconds(events_of(run, AskPlaced, job="owner")) == [31]


def test_an_ask_reserves_just_after_it_turns_2s_old():
    run = run_checked("""
        duration: 10s
        pools: [{name: n, resources: {cpu: 2}, initial: 2}]
        jobs: [{name: small, count: 2}, {name: large, at: 1s, resources: {cpu: 2}}]
    """)
    assert seconds(events_of(run, NodeReserved)) == [3.001]


def test_an_application_let_in_by_max_applications_may_preempt_at_once():
    run = run_checked("""
        pools: [{name: n, resources: {cpu: 3}, initial: 1}]
        scheduler: {queues: [{path: root.a, guaranteed: {cpu: 2}, max_applications: 1}, {path: root.b}]}
        jobs:
          - {name: early, queue: root.a, runtime: 50s}
          - {name: filler, queue: root.b, count: 3}
          - {name: late, queue: root.a, at: 1s, resources: {cpu: 2}}
    """)
    assert seconds(events_of(run, AskPreempted))[0] == 50
