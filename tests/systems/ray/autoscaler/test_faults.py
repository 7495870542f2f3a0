import pytest

from engine.scenario.checks.validation import from_data
from engine.simulation.events import AskPlaced, NodeRemoved
from tests.support import by_demand, events_of, every_release, run_checked, seconds
from tests.systems.ray.autoscaler.support import job, launches, pool


def troubled(version, *, actions=(), jobs=None, **faults):
    """The head holds one ask, and the other needs a node."""
    data = {
        "duration": "2h",
        "pools": [pool(boot_time=22, max=1 if version == "1.0" else 8)],
        "autoscaler": {"kind": "ray", "version": version, "head": {"cpu": 4}},
        "jobs": jobs or [job(count=2)],
        "actions": [{"at": 0, "pool": "n", **each} for each in actions],
        "faults": faults,
    }
    return run_checked(from_data(data))


@every_release
def test_a_refused_launch_is_tried_again_at_the_first_pass_after_the_shortage(version):
    assert seconds(launches(troubled(version, actions=[{"do": "no_capacity", "lasts": 118}]))) == [120]


@pytest.mark.parametrize(("version", "times"), [("v2", [0, 3610]), ("v1", [0]), ("1.3", [0]), ("1.0", [0])])
def test_only_v2_replaces_a_node_that_never_joins(version, times):
    result = troubled(version, actions=[{"do": "never_join"}])
    assert seconds(launches(result)) == times
    assert result.summary()["pending"] == 2 - len(times)


@pytest.mark.parametrize("version", ["v1", "1.3"])
def test_five_nodes_that_never_join_use_up_the_launch_limit(version):
    result = troubled(version, actions=[{"do": "never_join", "count": 5}], jobs=[job(count=9)])
    assert (seconds(launches(result)), result.summary()["pending"]) == ([0] * 5, 8)


@by_demand
def test_late_demand_draws_a_spare_node_that_then_idles_out(version):
    result = troubled(version, demand_lag=5)
    assert seconds(launches(result)) == [5, 30]
    assert [event.node for event in events_of(result, NodeRemoved)] == ["n-2"]


@by_demand
def test_overlooked_overhead_draws_a_second_wave(version):
    jobs = [job(count=8, resources={"cpu": 1})]
    assert seconds(launches(troubled(version, jobs=jobs))) == [0]
    assert seconds(launches(troubled(version, jobs=jobs, extra_overhead={"cpu": 1}))) == [0, 25]


@by_demand
def test_imagined_overhead_draws_no_node_for_an_ask_that_would_fit(version):
    result = troubled(version, jobs=[job(resources={"cpu": 5})], missing_overhead={"cpu": 1})
    assert (launches(result), result.summary()["pending"]) == ([], 1)


@pytest.mark.parametrize(
    ("version", "ignored", "starts"),
    [
        ("v2", False, [600, 600]),
        ("v1", False, [600, 600]),
        ("v2", True, []),
        # v1 replaces the first node in the pass that removes it, at 65s, so the new one joins before the second goes.
        ("v1", True, [665, 665]),
    ],
)
def test_a_group_whose_nodes_come_slowly_loses_them_if_idle_removal_ignores_it(version, ignored, starts):
    data = {
        "duration": "2h",
        "pools": [pool(initial=1, boot_time="10m")],
        "autoscaler": {"kind": "ray", "version": version, "idle_timeout": "1m"},
        "jobs": [job(count=2, placement_group="STRICT_SPREAD")],
        "faults": {"ignore_pending_groups": ignored},
    }
    result = run_checked(from_data(data))
    assert seconds(events_of(result, AskPlaced)) == starts
    assert bool(events_of(result, NodeRemoved)) == ignored


@by_demand
def test_late_demand_for_a_spread_group_that_has_been_placed_again_does_no_harm(version):
    run = run_checked(f"""
        duration: 10m
        autoscaler: {{kind: ray, version: "{version}"}}
        faults: {{demand_lag: 30s}}
        pools: [{{name: w, resources: {{cpu: 4}}, min: 2, max: 4, boot_time: 10s}}]
        jobs: [{{name: g, count: 2, resources: {{cpu: 4}}, runtime: forever, placement_group: STRICT_SPREAD,
                 on_preempt: requeue}}]
        actions: [{{at: 60, do: fail_node, node: w-1}}]
    """)
    assert run.snapshot()["jobs"]["g"]["running"] == 2
