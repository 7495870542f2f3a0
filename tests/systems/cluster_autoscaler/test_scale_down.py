import pytest

from engine.simulation.events import NodeDraining, NodeRemoved
from engine.systems.cluster_autoscaler.causes import Empty, ScaleDownHeld, Underused
from tests.support import events_of, seconds
from tests.systems.cluster_autoscaler.support import launches, notes, removals, run


def spread(nodes, capacity, job):
    """Nodes with one ask each, as YuniKorn's fair sorting places them."""
    return f"""
        pools: [{{name: a, resources: {{{capacity}}}, initial: {nodes}}}]
        jobs: [{{name: j, count: {nodes}, {job}}}]
    """


def idle(nodes, more=""):
    return f"pools: [{{name: a, resources: {{cpu: 4}}, initial: {nodes}, {more}}}]\n"


def test_a_node_goes_10m_after_the_first_pass_that_finds_it_empty():
    result = run(idle(1) + "jobs: [{name: j, runtime: 95s}]")
    assert removals(result) == [(700, "a", 1)]
    assert events_of(result, NodeRemoved)[0].cause == Empty(600, expendable=0)
    assert result.duration == 700


@pytest.mark.parametrize(("unneeded", "gone"), [("0s", 0), ("45s", 50), ("1h", 3600)])
def test_the_unneeded_time_can_be_set(unneeded, gone):
    assert removals(run(idle(1), scale_down_unneeded_time=unneeded)) == [(gone, "a", 1)]


def test_scale_down_can_be_switched_off():
    assert removals(run(idle(3), scale_down_enabled=False)) == []


@pytest.mark.parametrize(("at", "gone"), [(298, 910), (301, 600)], ids=["seen", "between passes"])
def test_work_that_a_pass_sees_restarts_the_timer(at, gone):
    assert removals(run(idle(1) + f"jobs: [{{name: j, at: {at}, runtime: 5s}}]")) == [(gone, "a", 1)]


def test_a_pool_keeps_its_min():
    assert removals(run(idle(5, "min: 2"))) == [(600, "a", 3)]


def test_the_timer_does_not_run_while_a_pool_is_at_its_min():
    result = run(idle(1, "min: 1") + "actions: [{at: 1h, do: scale, pool: a, to: 2}]")
    assert removals(result) == [(4200, "a", 1)]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [(600, 10), (610, 10), (620, 5)]),
        ({"max_scale_down_parallelism": 20}, [(600, 20), (610, 5)]),
        ({"scale_down_delay_after_delete": "2m"}, [(600, 10), (720, 10), (840, 5)]),
    ],
)
def test_empty_nodes_go_in_batches(settings, expected):
    assert removals(run(idle(25), **settings)) == [(at, "a", nodes) for at, nodes in expected]


@pytest.mark.parametrize(
    ("capacity", "asked", "settings", "goes"),
    [
        ("cpu: 10, memory: 10Gi", "cpu: 4, memory: 4Gi", {}, True),
        ("cpu: 10, memory: 10Gi", "cpu: 5, memory: 5Gi", {}, True),
        ("cpu: 10", "cpu: 3", {"scale_down_utilization_threshold": 0.3}, True),
        ("cpu: 10, memory: 10Gi", "cpu: 4, memory: 1Gi", {"scale_down_utilization_threshold": 0.3}, False),
        ("cpu: 10, memory: 10Gi", "cpu: 1, memory: 4Gi", {"scale_down_utilization_threshold": 0.3}, False),
        ("cpu: 10, gpu: 8", "cpu: 4, gpu: 1", {"scale_down_utilization_threshold": 0.3}, True),
        ("cpu: 10, gpu: 8", "cpu: 1, gpu: 3", {"scale_down_gpu_utilization_threshold": 0.3}, False),
        ("cpu: 10", "cpu: 4", {"scale_down_gpu_utilization_threshold": 0.3}, True),
    ],
)
def test_a_node_is_judged_by_its_gpus_or_else_the_fuller_of_cpu_and_memory(capacity, asked, settings, goes):
    result = run(spread(2, capacity, f"resources: {{{asked}}}"), **settings)
    assert removals(result) == ([(600, "a", 1)] if goes else [])


def test_a_pass_finds_at_most_20_more_unneeded_nodes():
    # The first pool's 40 nodes take up the passes at 0s and 10s, although only one of them can go.
    result = run("""
        pools:
          - {name: a, resources: {cpu: 4}, initial: 40, min: 39}
          - {name: b, resources: {cpu: 4}, initial: 1}
    """)
    assert removals(result) == [(600, "a", 1), (620, "b", 1)]


def test_a_long_list_of_unneeded_nodes_is_refilled_as_fast_as_it_empties():
    result = run(idle(50), scale_down_unneeded_time="20s")
    assert removals(result) == [(at, "a", 10) for at in (20, 30, 40, 50, 60)]


def test_a_node_over_half_full_stays_although_its_pods_would_fit_elsewhere():
    result = run("""
        pools:
          - {name: a, resources: {cpu: 10}, initial: 1}
          - {name: roomy, resources: {cpu: 100}, min: 1, initial: 0}
        jobs: [{name: j, resources: {cpu: 5.1}}]
        actions: [{at: 1s, do: scale, pool: roomy, to: 1}]
    """)
    assert removals(result) == []


def test_a_threshold_of_zero_removes_only_empty_nodes():
    result = run(idle(3) + "jobs: [{name: j, count: 2}]", scale_down_utilization_threshold=0)
    assert [event.node for event in events_of(result, NodeRemoved)] == ["a-3"]


def test_a_drained_nodes_pods_start_again_elsewhere():
    result = run(spread(2, "cpu: 8", "resources: {cpu: 2}, grace_period: 30s"))
    assert seconds(events_of(result, NodeDraining)) == [600]
    assert removals(result) == [(630, "a", 1)]
    assert events_of(result, NodeRemoved)[0].cause == Underused(600, "cpu", 0.25, 0.5, asks=1)
    job = result.snapshot()["jobs"]["j"]
    assert (job["running"], job["evicted"], launches(result)) == (2, 1, [])


@pytest.mark.parametrize(("settings", "gone"), [({}, 1200), ({"max_graceful_termination": "1m"}, 660)])
def test_a_drain_waits_no_longer_than_its_limit(settings, gone):
    assert removals(run(spread(2, "cpu: 8", "grace_period: 1h"), **settings)) == [(gone, "a", 1)]


@pytest.mark.parametrize(
    ("settings", "drains"),
    [
        ({}, [600, 660, 720]),
        ({"max_drain_parallelism": 2}, [600, 600, 660]),
        ({"max_drain_parallelism": 5, "max_scale_down_parallelism": 1}, [600, 660, 720]),
    ],
)
def test_drains_wait_their_turn(settings, drains):
    result = run(spread(4, "cpu: 16", "grace_period: 1m"), **settings)
    assert seconds(events_of(result, NodeDraining)) == drains


def test_empty_nodes_go_before_a_drain():
    result = run(idle(12) + "jobs: [{name: j, count: 2}]")
    assert removals(result) == [(600, "a", 10), (610, "a", 1)]
    assert seconds(events_of(result, NodeDraining)) == [610]


def test_the_same_room_is_not_promised_twice():
    # A node holds two of these pods, so five nodes can become three.
    result = run(spread(5, "cpu: 10", "resources: {cpu: 4}, grace_period: 1m"), max_drain_parallelism=5)
    assert (removals(result), launches(result)) == ([(660, "a", 2)], [])


def test_room_is_kept_for_the_pods_of_a_node_that_is_still_draining():
    # Three can become two. While the first drains, the other two must not look as if they could become one.
    result = run(
        spread(3, "cpu: 10", "resources: {cpu: 4}, grace_period: 5m"),
        max_drain_parallelism=5,
        scale_down_unneeded_time="1m",
    )
    assert (removals(result), launches(result)) == ([(360, "a", 1)], [])


def test_pods_move_only_to_nodes_with_their_labels():
    result = run("""
        pools:
          - {name: east, resources: {cpu: 8}, initial: 1, labels: {zone: east}}
          - {name: west, resources: {cpu: 8}, min: 1, labels: {zone: west}}
        jobs: [{name: j, label_selector: {zone: east}}]
    """)
    assert removals(result) == []


def test_a_booting_node_is_no_place_to_move_pods_to():
    result = run("""
        pools:
          - {name: a, resources: {cpu: 8}, initial: 1}
          - {name: b, resources: {cpu: 8}, min: 1, initial: 0, boot_time: 5m}
        jobs: [{name: j}]
        actions: [{at: 0s, do: scale, pool: b, to: 1}]
    """)
    assert removals(result) == [(900, "a", 1)]


def test_a_pod_that_is_not_safe_to_evict_keeps_its_node_until_it_ends():
    result = run(spread(2, "cpu: 8", "safe_to_evict: false, runtime: 1h"))
    assert removals(result) == [(4200, "a", 2)]


def test_expendable_pods_keep_no_node():
    result = run(idle(1) + "jobs: [{name: j, count: 4, priority: -11, grace_period: 1m}]")
    assert removals(result) == [(600, "a", 1)]
    assert events_of(result, NodeRemoved)[0].cause == Empty(600, expendable=4)
    assert (result.snapshot()["jobs"]["j"]["pending"], launches(result)) == (4, [])


def test_gang_placeholders_keep_their_nodes():
    result = run("""
        duration: 14m
        pools: [{name: a, resources: {cpu: 4}, initial: 3, max: 3}]
        jobs: [{name: j, count: 4, resources: {cpu: 4}, gang: true}]
    """)
    assert result.snapshot()["jobs"]["j"]["placeholders"] == 3
    assert removals(result) == []


def scale_up_at(time, repeat="null"):
    return f"""
        pools: [{{name: a, resources: {{cpu: 4}}, initial: 1}}, {{name: gpu, resources: {{gpu: 1}}}}]
        jobs: [{{name: j, at: {time}, resources: {{gpu: 1}}, repeat: {repeat}}}]
    """


def test_a_scale_up_in_any_pool_holds_off_scale_down():
    result = run(scale_up_at("5m"))
    assert removals(result) == [(900, "a", 1)]
    assert notes(result, ScaleDownHeld) == [(600, ScaleDownHeld(1, "add", delay=600, until=900))]
    assert removals(run(scale_up_at("5m"), scale_down_delay_after_add="7m")) == [(720, "a", 1)]


def test_a_trickle_of_scale_ups_holds_it_off_for_as_long_as_it_lasts():
    result = run(scale_up_at("5m", repeat="{every: 9m, times: 6}"))
    assert removals(result) == [(3600, "a", 1)]
    assert len(notes(result, ScaleDownHeld)) == 1


def test_nothing_goes_in_a_pass_that_scales_up():
    assert removals(run(scale_up_at("10m"), scale_down_delay_after_add=0)) == [(610, "a", 1)]


def test_nodes_taken_away_by_hand_are_not_removed_again():
    result = run(
        idle(4, "min: 1") + "actions: [{at: 5m, do: scale, pool: a, to: 3}, {at: 6m, do: fail_node, node: a-1}]"
    )
    assert removals(result) == [(300, "a", 1), (360, "a", 1), (600, "a", 1)]
