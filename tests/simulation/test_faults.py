from statistics import mean, stdev

import pytest

from engine import parse_scenario, simulate
from engine.analysis.idle_faults import idle_faults
from engine.simulation.events import AskPlaced, NodeLaunched, NodeReady, NodeRemoved
from tests.support import events_of, run_checked, seconds


def growing(rest, job="count: 1", pool=""):
    return run_checked(f"""
        duration: 10m
        pools: [{{name: n, resources: {{cpu: 1}}, boot_time: 1m, price_per_hour: 6, {pool}}}]
        autoscaler: {{kind: cluster-autoscaler}}
        jobs: [{{name: j, at: 1m, {job}}}]
        {rest}
    """)


def by_hand(faults, pool="boot_time: 100s", duration="1h"):
    return simulate(
        parse_scenario(f"""
            duration: {duration}
            pools: [{{name: n, resources: {{cpu: 1}}, {pool}}}]
            actions: [{{at: 0s, do: scale, pool: n, to: 2000}}]
            faults: {{{faults}}}
        """)
    )


def test_boot_times_vary_about_the_pools_own():
    times = seconds(events_of(by_hand("boot_time_spread: 0.3"), NodeReady))
    assert (mean(times), stdev(times)) == pytest.approx((100, 30), rel=0.06)


def test_a_share_of_nodes_never_joins_and_is_paid_for_all_the_same():
    snapshot = by_hand("never_join_chance: 0.25", "price_per_hour: 1").snapshot()
    assert snapshot["pools"]["n"]["booting"] == pytest.approx(500, rel=0.12)
    assert snapshot["cost"] == 2000


def test_only_spot_nodes_are_interrupted_at_the_rate():
    lives = seconds(events_of(by_hand("spot_lifetime: 1h", "spot: true", "1d"), NodeRemoved))
    assert mean(lives) == pytest.approx(3600 + 120, rel=0.06)
    assert not events_of(by_hand("spot_lifetime: 1h"), NodeRemoved)


def test_fault_rates_do_not_prolong_a_run_but_act_in_one_that_is_prolonged():
    scenario = parse_scenario("""
        pools: [{name: n, resources: {cpu: 1}, initial: 1, spot: true}]
        jobs: [{name: j, runtime: 300d}]
        actions: [{at: 1s, do: cancel, job: j}]
        faults: {spot_lifetime: 1d}
    """)
    assert simulate(scenario).duration == 1
    assert simulate(scenario, "100d").snapshot()["pools"]["n"]["terminated"] == 1


def test_an_interrupted_node_goes_two_minutes_after_the_notice_with_what_runs_on_it():
    run = growing("actions: [{at: 3m, do: interrupt, node: n-1}]", "grace_period: 1m")
    assert seconds(events_of(run, NodeRemoved)) == [300]
    assert seconds(events_of(run, AskPlaced)) == [120, 360]
    assert run.summary()["lost_hours"] == {"cpu": pytest.approx(3 / 60)}


def test_a_launch_during_a_shortage_is_refused_and_costs_nothing():
    run = run_checked("""
        pools: [{name: n, resources: {cpu: 1}, price_per_hour: 60}]
        actions:
          - {at: 0s, do: no_capacity, pool: n, lasts: 2m}
          - {at: 1m, do: scale, pool: n, to: 1}
          - {at: 2m, do: scale, pool: n, to: 1}
    """)
    assert (seconds(events_of(run, NodeLaunched)), run.summary()["cost"]) == ([120], 0)


def test_an_action_spoils_only_the_next_launches():
    run = growing("actions: [{at: 0s, do: never_join, pool: n, count: 2}]", "count: 3")
    assert [event.node for event in events_of(run, NodeReady)] == ["n-3"]


@pytest.mark.parametrize(("lasts", "launches"), [(", lasts: 125s", [160]), ("", [])])
def test_a_stopped_autoscaler_launches_nothing_until_its_next_pass_after_resuming(lasts, launches):
    run = growing(f"actions: [{{at: 30s, do: stop_autoscaler{lasts}}}]")
    assert seconds(events_of(run, NodeLaunched)) == launches


def test_a_scheduler_that_is_down_places_nothing():
    run = growing("actions: [{at: 30s, do: restart_scheduler, lasts: 2m}]", pool="initial: 1, min: 1")
    assert seconds(events_of(run, AskPlaced)) == [150]


def test_late_demand_buys_a_node_for_work_that_has_started():
    text = """
        duration: 2m
        pools: [{name: n, resources: {cpu: 1}, boot_time: 22s}]
        autoscaler: {kind: ray}
        jobs: [{name: j}]
    """
    assert seconds(events_of(run_checked(text), NodeLaunched, pool="n")) == [0]
    assert seconds(events_of(run_checked(text + "    faults: {demand_lag: 5s}"), NodeLaunched, pool="n")) == [5, 30]


@pytest.mark.parametrize(("shown", "nodes"), [("false", 2), ("true", 5)])
def test_asks_over_quota_buy_nodes_only_when_they_are_shown(shown, nodes):
    queue = "scheduler: {queues: [{path: root.default, max: {cpu: 2}}]}"
    run = growing(f"{queue}\n        faults: {{show_over_quota: {shown}}}", "count: 5")
    assert (run.snapshot()["pools"]["n"]["launched"], run.summary()["running"]) == (nodes, 2)


@pytest.mark.parametrize(
    ("fault", "why"),
    [
        ("faults: {spot_lifetime: 1m}", "It needs spot nodes"),
        ("faults: {show_over_quota: true}", "a queue's limit holds back"),
        ("actions: [{at: 5m, do: stop_autoscaler}]", "nothing to do"),
        ("actions: [{at: 5m, do: no_capacity, pool: n, lasts: 1m}]", "while the cloud has no capacity"),
    ],
)
def test_a_fault_that_changed_nothing_is_reported_with_what_it_needs(fault, why):
    (note,) = idle_faults(growing(fault))
    assert why in note.message


def test_a_fault_that_changed_the_run_is_not_reported():
    assert idle_faults(growing("faults: {boot_time_spread: 0.5}")) == []
