import pytest

from engine.simulation.events import AskPlaced, AskPreempted, NodeReserved
from tests.support import events_of, run_checked


def first_placed(run):
    return events_of(run, AskPlaced)[0].job


@pytest.mark.parametrize(("in_a", "in_b", "first"), [(2, 3, "b"), (3, 2, "a"), (2, 2, "a")])
def test_of_two_queues_with_equal_shares_the_one_with_more_pending_goes_first(in_a, in_b, first):
    run = run_checked(f"""
        pools: [{{name: n, resources: {{cpu: 1}}, initial: 1}}]
        scheduler: {{queues: [{{path: root.a}}, {{path: root.b}}]}}
        jobs: [{{name: a, queue: root.a, count: {in_a}}}, {{name: b, queue: root.b, count: {in_b}}}]
    """)
    assert first_placed(run) == first


@pytest.mark.parametrize(("setting", "running"), [("enabled", 4), ("disabled", 2)])
def test_a_parent_can_put_fairness_before_priority(setting, running):
    run = run_checked(f"""
        pools: [{{name: n, resources: {{cpu: 4}}, initial: 1}}]
        scheduler:
          queues:
            - {{path: root, properties: {{application.sort.priority: {setting}}}}}
            - {{path: root.a}}
            - {{path: root.b}}
        jobs: [{{name: a, queue: root.a, count: 4}}, {{name: urgent, queue: root.b, count: 4, priority: 9}}]
    """)
    assert run.snapshot()["jobs"]["urgent"]["running"] == running


def test_a_leaf_can_put_age_before_priority():
    run = run_checked("""
        pools: [{name: n, resources: {cpu: 1}, initial: 1}]
        scheduler: {queues: [{path: root.default, properties: {application.sort.priority: disabled}}]}
        jobs: [{name: old}, {name: urgent, priority: 9}]
    """)
    assert first_placed(run) == "old"


def test_without_a_guarantee_fair_applications_are_levelled_on_bytes_of_memory():
    run = run_checked("""
        pools: [{name: n, resources: {cpu: 30, memory: 1Ti}, initial: 1}]
        scheduler: {queues: [{path: root.default, properties: {application.sort.policy: fair}}]}
        jobs:
          - {name: lean, count: 30, resources: {cpu: 2, memory: 1Gi}}
          - {name: heavy, count: 30, resources: {cpu: 1, memory: 2Gi}}
    """)
    assert [job["running"] for job in run.snapshot()["jobs"].values()] == [12, 6]


@pytest.mark.parametrize(("spare", "reserved"), [("{cpu: 8}", "other-1"), ("{cpu: 8, gpu: 1}", "plain-1")])
def test_an_ask_reserves_the_node_that_wastes_least_of_its_free_room(spare, reserved):
    # plain-1 comes first in node order, and scores 0.5 for its spare memory. A free GPU scores 1.
    run = run_checked(f"""
        duration: 10s
        pools:
          - {{name: plain, resources: {{cpu: 8, memory: 4Gi}}, initial: 1, labels: {{is: plain}}}}
          - {{name: other, resources: {spare[:-1]}, memory: 2Gi}}, initial: 1, labels: {{is: other}}}}
        jobs:
          - {{name: light, resources: {{cpu: 2}}, label_selector: {{is: plain}}}}
          - {{name: heavy, resources: {{cpu: 4}}, label_selector: {{is: other}}}}
          - {{name: large, at: 1s, resources: {{cpu: 8, memory: 2Gi}}}}
    """)
    assert [event.node for event in events_of(run, NodeReserved)] == [reserved]


def test_an_ask_whose_reserved_node_fails_reserves_another():
    run = run_checked("""
        duration: 1m
        pools: [{name: n, resources: {cpu: 4}, initial: 3}]
        jobs: [{name: small, count: 3, on_preempt: drop}, {name: large, at: 1s, resources: {cpu: 4}}]
        actions: [{at: 10s, do: fail_node, node: n-1}]
    """)
    assert [(event.time, event.node) for event in events_of(run, NodeReserved)] == [(3001, "n-1"), (10_000, "n-2")]


def test_a_reservation_makes_an_application_count_against_the_limit():
    run = run_checked("""
        duration: 1m
        pools: [{name: n, resources: {cpu: 4}, initial: 2}]
        scheduler: {queues: [{path: root.a, max_applications: 1}]}
        jobs:
          - {name: base, count: 2}
          - {name: large, queue: root.a, at: 1s, resources: {cpu: 4}}
          - {name: small, queue: root.a, at: 10s}
    """)
    assert run.snapshot()["jobs"]["small"]["pending"] == 1


@pytest.mark.parametrize(("asker", "victims"), [("root.q2", 0), ("root.q10", 1)])
def test_a_queue_whose_path_begins_the_askers_loses_its_guarantee_as_in_the_real_core(asker, victims):
    run = run_checked(f"""
        pools: [{{name: n, resources: {{cpu: 1}}, initial: 1}}]
        scheduler: {{queues: [{{path: root.q1, guaranteed: {{cpu: 1}}}}, {{path: {asker}, guaranteed: {{cpu: 1}}}}]}}
        jobs: [{{name: filler, queue: root.q1}}, {{name: owner, queue: {asker}, at: 1s}}]
    """)
    assert len(events_of(run, AskPreempted)) == victims
