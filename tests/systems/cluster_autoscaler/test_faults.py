import pytest

from engine.systems.cluster_autoscaler.causes import BackingOff, FitsNoPool
from tests.systems.cluster_autoscaler.support import launches, notes, removals, run


def test_a_refused_pool_rests_and_is_tried_again_until_the_shortage_ends():
    result = run("""
        pools: [{name: a, resources: {cpu: 1}}]
        jobs: [{name: j}]
        actions: [{at: 0s, do: no_capacity, pool: a, lasts: 10m}]
    """)
    assert notes(result, BackingOff) == [(10, BackingOff("a", 300, True)), (320, BackingOff("a", 600, True))]
    assert launches(result) == [(920, "a", 1)]


def test_another_pool_takes_over_from_one_that_is_refused():
    text = """
        pools: [{name: a, resources: {cpu: 1}, priority: 1}, {name: b, resources: {cpu: 1}}]
        jobs: [{name: j}]
        actions: [{at: 0s, do: no_capacity, pool: a, lasts: 10m}]
    """
    assert launches(run(text, expander="priority")) == [(10, "b", 1)]


@pytest.mark.parametrize(
    ("fault", "bought"),
    [
        ("", [(0, "a", 2)]),
        ("extra_overhead: {cpu: 1}", [(0, "a", 2), (60, "a", 1)]),
        ("missing_overhead: {cpu: 4}", [(0, "a", 2)]),
    ],
)
def test_it_buys_by_the_size_that_it_reckons_and_tops_up_when_nodes_turn_out_smaller(fault, bought):
    result = run(f"""
        duration: 5m
        pools: [{{name: a, resources: {{cpu: 4}}, boot_time: 1m}}]
        jobs: [{{name: j, count: 8}}]
        faults: {{{fault}}}
    """)
    assert (launches(result), result.summary()["running"]) == (bought, 8)


def test_it_buys_nothing_for_a_pod_that_only_the_real_node_would_hold():
    result = run("""
        pools: [{name: a, resources: {cpu: 4}}]
        jobs: [{name: j, resources: {cpu: 5}}]
        faults: {missing_overhead: {cpu: 1}}
    """)
    assert (launches(result), len(notes(result, FitsNoPool))) == ([], 1)


def test_a_pool_that_it_reckons_too_small_is_passed_over_for_a_larger_one():
    result = run("""
        pools: [{name: a, resources: {cpu: 4}}, {name: b, resources: {cpu: 64}}]
        jobs: [{name: j, resources: {cpu: 5}}]
        faults: {missing_overhead: {cpu: 1}}
    """)
    assert launches(result) == [(0, "b", 1)]


@pytest.mark.parametrize(("budget", "removed"), [(0, []), (1, [(600, "a", 1)])])
def test_a_used_up_disruption_budget_keeps_a_node(budget, removed):
    result = run(f"""
        pools: [{{name: a, resources: {{cpu: 8}}, initial: 2}}]
        jobs: [{{name: j, count: 2, max_unavailable: {budget}}}]
    """)
    assert removals(result) == removed


def test_a_tainted_pool_is_grown_only_for_pods_that_tolerate_it():
    result = run("""
        pools: [{name: a, resources: {cpu: 1}, taints: [gpu]}]
        jobs: [{name: plain}, {name: tolerant, at: 1m, tolerations: [gpu]}]
    """)
    assert launches(result) == [(60, "a", 1)]
