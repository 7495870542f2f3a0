import pytest

from engine.simulation.causes import BelowMin
from engine.systems.cluster_autoscaler.causes import (
    ClusterAtMax,
    Expendable,
    FitsNoPool,
    Limit,
    PoolsAtMax,
    RoomHeldByExpendable,
    Unschedulable,
)
from tests.systems.cluster_autoscaler.support import launched, launches, notes, run

TEN_PODS = """
pools: [{name: a, resources: {cpu: 4}, boot_time: 2m}]
jobs: [{name: j, at: 13s, count: 10, resources: {cpu: 1}}]
"""


def test_the_next_pass_buys_all_the_nodes_and_booting_ones_are_not_bought_twice():
    result = run(TEN_PODS)
    assert launches(result) == [(20, "a", 3)]
    assert launched(result)[0].cause == Unschedulable(asks=10, helped=10, expander=None, passed_over=(), limit=None)
    assert [result.snapshot(at)["jobs"]["j"]["running"] for at in (139, 140)] == [0, 10]


def test_passes_fall_on_the_interval():
    assert launches(run(TEN_PODS, interval="1m")) == [(60, "a", 3)]


def test_later_pods_use_the_room_left_on_booting_nodes_first():
    result = run("""
        pools: [{name: a, resources: {cpu: 4}, boot_time: 2m}]
        jobs:
          - {name: first, count: 5, resources: {cpu: 1}}
          - {name: fits, at: 30s, count: 3, resources: {cpu: 1}}
          - {name: spills, at: 60s, resources: {cpu: 1}}
    """)
    assert launches(result) == [(0, "a", 2), (60, "a", 1)]


def test_the_largest_pods_are_packed_first():
    # In order of arrival they would take four nodes: 3+3+3, 7, 7, 7.
    result = run("""
        duration: 50s
        pools: [{name: a, resources: {cpu: 10}, boot_time: 1m}]
        jobs:
          - {name: small, count: 3, resources: {cpu: 3}}
          - {name: large, count: 3, resources: {cpu: 7}}
    """)
    assert launches(result) == [(0, "a", 3)]


def test_every_resource_limits_what_a_node_holds():
    result = run("""
        pools: [{name: a, resources: {cpu: 64, memory: 64Gi, gpu: 4}}]
        jobs: [{name: j, count: 9, resources: {cpu: 1, memory: 1Gi, gpu: 1}}]
    """)
    assert launches(result) == [(0, "a", 3)]


def test_one_pool_grows_in_a_pass_and_labels_say_which_can_help():
    result = run(
        """
        pools:
          - {name: east, resources: {cpu: 4}, labels: {zone: east}, boot_time: 1m}
          - {name: west, resources: {cpu: 4}, labels: {zone: west}, boot_time: 1m}
        jobs:
          - {name: e, count: 4, label_selector: {zone: east}}
          - {name: w, count: 8, label_selector: {zone: west}}
        """,
        expander="most-pods",
    )
    assert launches(result) == [(0, "west", 2), (10, "east", 1)]


def test_pods_are_matched_with_the_booting_nodes_that_were_bought_for_them():
    # If the plain pod were put on the GPU node, which is listed first, the GPU pod would need another.
    result = run(
        """
        duration: 50s
        pools:
          - {name: gpu, resources: {cpu: 8, gpu: 1}, boot_time: 1m}
          - {name: cpu, resources: {cpu: 8}, boot_time: 1m, priority: 1}
        jobs:
          - {name: plain, resources: {cpu: 8}}
          - {name: train, resources: {cpu: 2, gpu: 1}}
        """,
        expander="priority",
    )
    assert launches(result) == [(0, "cpu", 1), (10, "gpu", 1)]


def test_higher_priority_pods_have_first_pick_of_booting_nodes():
    result = run("""
        duration: 50s
        pools:
          - {name: big, resources: {cpu: 8}, max: 1, boot_time: 1m}
          - {name: little, resources: {cpu: 4}, boot_time: 1m}
        jobs:
          - {name: urgent, resources: {cpu: 5}, priority: 5}
          - {name: large, at: 20s, resources: {cpu: 8}}
          - {name: small, at: 20s, count: 8, resources: {cpu: 1}}
    """)
    # Three of the small pods fit beside the urgent one; the large pod would have left room for none.
    assert launches(result) == [(0, "big", 1), (20, "little", 2)]
    assert launched(result)[-1].cause.helped == 5


def test_a_pool_stops_at_its_max_and_says_so_once():
    result = run("""
        pools: [{name: a, resources: {cpu: 4}, max: 2, boot_time: 1m}]
        jobs: [{name: j, count: 10}, {name: more, at: 5m, count: 3}]
    """)
    assert launches(result) == [(0, "a", 2)]
    assert launched(result)[0].cause == Unschedulable(10, 8, None, (), Limit("pool_max", 2))
    assert notes(result, PoolsAtMax) == [(10, PoolsAtMax(2, (("a", 2),)))]


def test_a_full_pool_passes_the_rest_to_another():
    result = run(
        """
        pools:
          - {name: first, resources: {cpu: 4}, max: 2, priority: 1, boot_time: 1m}
          - {name: second, resources: {cpu: 4}, boot_time: 1m}
        jobs: [{name: j, count: 20}]
        """,
        expander="priority",
    )
    assert launches(result) == [(0, "first", 2), (10, "second", 3)]
    assert not notes(result, PoolsAtMax)


def test_the_cluster_max_counts_the_nodes_of_every_pool():
    result = run(
        """
        pools:
          - {name: other, resources: {gpu: 1}, min: 2}
          - {name: a, resources: {cpu: 1}, boot_time: 1m}
        jobs: [{name: j, count: 10}]
        """,
        max_workers=5,
    )
    assert launches(result) == [(0, "a", 3)]
    assert notes(result, ClusterAtMax) == [(10, ClusterAtMax(7, 5))]


def test_a_pass_adds_no_more_than_its_limit():
    result = run(TEN_PODS, max_nodes_per_scaleup=2)
    assert launches(result) == [(20, "a", 2), (30, "a", 1)]
    assert launched(result)[0].cause.limit == Limit("launch_limit", 2)


def test_a_pod_that_fits_no_pool_buys_nothing_and_blocks_nobody():
    result = run("""
        pools: [{name: a, resources: {cpu: 4}}]
        jobs: [{name: huge, resources: {cpu: 5}}, {name: j, count: 4}]
    """)
    assert launches(result) == [(0, "a", 1)]
    assert notes(result, FitsNoPool) == [(0, FitsNoPool("huge", whole_group=False))]


@pytest.mark.parametrize(("priority", "cutoff", "nodes"), [(-10, -10, 1), (-11, -10, 0), (-11, -20, 1), (0, 1, 0)])
def test_pods_below_the_cutoff_buy_no_node(priority, cutoff, nodes):
    result = run(
        f"{{pools: [{{name: a, resources: {{cpu: 1}}}}], jobs: [{{name: j, priority: {priority}}}]}}",
        expendable_pods_priority_cutoff=cutoff,
    )
    assert len(launched(result)) == nodes
    assert notes(result, Expendable) == ([] if nodes else [(0, Expendable("j", priority, cutoff))])


def test_room_that_expendable_pods_hold_counts_as_free():
    result = run("""
        duration: 5m
        pools: [{name: a, resources: {cpu: 4}, min: 1, boot_time: 1m}]
        jobs: [{name: filler, count: 4, priority: -20}, {name: j, at: 1m, count: 8}]
    """)
    assert launches(result) == [(60, "a", 1)]
    assert notes(result, RoomHeldByExpendable)[0] == (60, RoomHeldByExpendable(-10))


def test_a_pool_below_its_min_is_raised_only_on_request():
    below = "pools: [{name: a, resources: {cpu: 4}, min: 3, initial: 1, boot_time: 1m}]"
    assert launches(run(below)) == []
    raised = run(below, enforce_node_group_min_size=True)
    assert launches(raised) == [(0, "a", 2)]
    assert launched(raised)[0].cause == BelowMin(3)
    assert launches(run(below, enforce_node_group_min_size=True, max_workers=2)) == [(0, "a", 1)]


def test_nodes_bought_for_pods_count_towards_the_min():
    result = run(
        "{pools: [{name: a, resources: {cpu: 1}, min: 3, initial: 0, boot_time: 1m}], jobs: [{name: j, count: 2}]}",
        enforce_node_group_min_size=True,
    )
    assert launches(result) == [(0, "a", 3)]


def test_an_ask_over_its_queues_max_buys_no_node():
    result = run("""
        pools: [{name: a, resources: {gpu: 2}, boot_time: 1m}]
        scheduler: {queues: [{path: root.q, max: {gpu: 6}}]}
        jobs: [{name: j, queue: root.q, count: 20, resources: {gpu: 1}}]
    """)
    assert launches(result) == [(0, "a", 3)]
    assert result.snapshot()["jobs"]["j"]["pending"] == 14


def test_a_gang_is_bought_at_once():
    result = run("""
        pools: [{name: a, resources: {cpu: 4}, boot_time: 1m}]
        jobs:
          - {name: driver, application: spark, resources: {cpu: 4}}
          - {name: executors, application: spark, at: 5m, count: 6, resources: {cpu: 2}}
    """)
    assert launches(result) == [(0, "a", 4)]
    assert result.snapshot("5m")["jobs"]["executors"]["running"] == 6


def test_nodes_added_by_hand_are_counted_while_they_boot():
    result = run(TEN_PODS + "actions: [{at: 5s, do: scale, pool: a, to: 2}]")
    assert launches(result) == [(5, "a", 2), (20, "a", 1)]


@pytest.mark.parametrize(("at", "replaced"), [(45, 50), (305, 310)], ids=["booting", "ready"])
def test_a_node_that_fails_is_replaced(at, replaced):
    result = run(TEN_PODS + f"actions: [{{at: {at}, do: fail_node, node: a-1}}]")
    assert launches(result) == [(20, "a", 3), (replaced, "a", 1)]


@pytest.mark.parametrize(
    ("strategy", "bundles", "nodes"), [("PACK", 3, 1), ("SPREAD", 5, 2), ("STRICT_SPREAD", 3, 3), ("STRICT_PACK", 4, 1)]
)
def test_a_placement_group_gets_the_nodes_that_its_strategy_needs_and_keeps_them(strategy, bundles, nodes):
    result = run(f"""
        duration: 1h
        pools: [{{name: a, resources: {{cpu: 4}}, boot_time: 1m}}]
        scheduler: {{kind: ray}}
        jobs: [{{name: j, count: {bundles}, placement_group: {strategy}}}]
    """)
    assert launches(result) == [(0, "a", nodes)]
    end = result.snapshot()
    assert (end["jobs"]["j"]["running"], end["jobs"]["j"]["evicted"], end["pools"]["a"]["ready"]) == (bundles, 0, nodes)


def test_a_strictly_packed_group_needs_one_node_that_holds_it_all():
    result = run("""
        pools: [{name: small, resources: {cpu: 2}}, {name: large, resources: {cpu: 8}}]
        scheduler: {kind: ray}
        jobs:
          - {name: fits, count: 6, placement_group: STRICT_PACK}
          - {name: too-many, count: 9, placement_group: STRICT_PACK}
    """)
    assert launches(result) == [(0, "large", 1)]
    assert notes(result, FitsNoPool) == [(0, FitsNoPool("too-many", whole_group=True))]


def test_a_strictly_spread_group_that_loses_a_node_gets_another():
    result = run("""
        pools: [{name: a, resources: {cpu: 4}, boot_time: 1m}]
        scheduler: {kind: ray}
        jobs: [{name: j, count: 3, placement_group: STRICT_SPREAD}]
        actions: [{at: 2m, do: fail_node, node: a-1}]
    """)
    assert launches(result) == [(0, "a", 3), (120, "a", 1)]
    assert result.snapshot()["jobs"]["j"]["running"] == 3
