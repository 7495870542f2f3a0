import numpy as np
import pandas as pd
import pytest

from engine import load_scenario, preset_names, simulate
from engine.analysis.changes import Phase
from engine.analysis.timelines import Timelines, thin
from engine.simulation.ledger import Ledger
from tests.analysis.waves import WAVES
from tests.support import run_checked


@pytest.fixture(scope="module", params=preset_names())
def timelines(request):
    return Timelines(simulate(load_scenario(request.param)))


def test_timelines_agree_with_snapshots(timelines):
    run = timelines.run
    times = sorted({0, run.duration, *(event.time / 1000 for event in run.events[::37])})
    snapshots = run.snapshots(times)
    for pool in run.scenario.pools:
        ready, booting, draining = (
            timelines.nodes([pool.name], state).asof(times) for state in ("ready", "booting", "draining")
        )
        figures = [each["pools"][pool.name] for each in snapshots]
        assert list(ready + draining) == [each["ready"] for each in figures]
        assert list(booting) == [each["booting"] for each in figures]
        assert list(draining) == [each["draining"] for each in figures]
    for queue in timelines.asks_by_queue():
        figures = [each["queues"][queue] for each in snapshots]
        assert list(timelines.pending([queue]).asof(times)) == [each["pending"] for each in figures]
        for resource in run.scenario.resource_names():
            use = timelines.use([queue], resource).asof(times)
            assert list(use) == [each["allocated"][resource] for each in figures]


def test_cost_and_wait_are_straight_between_their_knots(timelines):
    run, changes = timelines.run, timelines.changes
    ledger, checked = Ledger(run.scenario), 0
    for event, following in zip(run.events, [*(event.time for event in run.events[1:]), run.end], strict=True):
        ledger.apply(event)
        for time in sorted({(2 * event.time + following) // 3, (event.time + 2 * following) // 3} - {event.time}):
            assert np.interp(time, changes.cost["time"], changes.cost["value"]) == pytest.approx(ledger.cost(time))
            assert np.interp(time, changes.wait["time"], changes.wait["value"]) == pytest.approx(ledger.wait_mean(time))
            checked += 1
    assert checked > 5


def test_the_changes_of_a_node_add_up_to_its_phase_and_its_asks():
    run = run_checked("""
        pools: [{name: a, resources: {cpu: 2}, initial: 2, boot_time: 1h}]
        jobs: [{name: j, count: 4}]
        actions: [{at: 10s, do: fail_node, node: a-1}, {at: 20s, do: scale, pool: a, to: 2}]
        duration: 1m
    """)
    changes = Timelines(run).changes
    totals = changes.events[changes.events["node"] >= 0].groupby("node").sum()
    assert list(changes.nodes) == ["a-1", "a-2", "a-3"]
    assert list(totals["phase"]) == [Phase.GONE, Phase.READY, Phase.BOOTING]
    assert list(totals["running"]) == [0, 2, 0]


def test_a_victim_counts_from_its_choice_until_it_has_gone():
    timelines = Timelines(run_checked(WAVES))
    victims = timelines.changes.events.groupby("time")["victims"].sum().cumsum()
    assert list(victims[[60_000, 90_000, 180_000, 210_000]]) == [0, 30, 10, 0]
    assert timelines.preemptions().groupby(["from", "for"]).size().to_dict() == {("root.b", "root.a"): 100}


LIMITS = """
    duration: 1m
    scheduler:
      kind: %s
      queues: [{path: root.a, guaranteed: {gpu: 2}, max: {gpu: 8}}]
    actions:
      - {at: 10s, do: set_queue, queue: root.a, max: {gpu: 4}}
      - {at: 20s, do: set_queue, queue: root.a, guaranteed: {gpu: 0}}
      - {at: 2m, do: set_queue, queue: root.a, max: {gpu: 1}}
"""


def test_limits_follow_the_actions_that_happen():
    timelines = Timelines(run_checked(LIMITS % "yunikorn"))
    assert timelines.limit("root.a", "max", "gpu").to_dict() == {0: 8, 10: 4, 20: 4, 60: 4}
    assert timelines.limit("root.a", "guaranteed", "gpu").dropna().to_dict() == {0: 2, 10: 2}


def test_rays_scheduler_has_no_limits_to_draw():
    assert Timelines(run_checked(LIMITS % "ray")).limit("root.a", "max", "gpu").isna().all()


def test_lent_cpus_are_not_in_use_and_the_head_is_paid_for():
    run = run_checked("""
        pools: [{name: a, resources: {cpu: 4}, min: 1, max: 1}]
        autoscaler: {kind: ray, head: {cpu: 2}, head_price_per_hour: 3600}
        jobs: [{name: j, count: 2, runtime: 10s, children: {count: 5, runtime: 20s}}]
    """)
    timelines, times = Timelines(run), range(int(run.duration) + 1)
    held = [snapshot["queues"]["root"]["allocated"]["cpu"] for snapshot in run.snapshots(times)]
    assert timelines.changes.events["lending"].max() == 1
    assert list(timelines.use(["root.default"], "cpu").asof(list(times))) == held
    assert set(timelines.capacity("cpu")) == {6}
    assert timelines.changes.cost["value"].iloc[-1] == run.duration


def test_fractions_return_to_exactly_zero():
    run = run_checked("""
        pools: [{name: a, resources: {cpu: 1}, initial: 1}]
        jobs: [{name: j, count: 500, resources: {cpu: 0.1}, runtime: {distribution: exponential, mean: 5s}}]
    """)
    use = Timelines(run).use(["root.default"], "cpu")
    assert (use.iloc[0], use.iloc[-1]) == (1, 0)


def test_thinning_keeps_the_ends_and_every_lone_peak_and_trough():
    values = np.random.default_rng(0).integers(40, 60, 100_000)
    values[[1234, 55_555]], values[77_777] = 900, 0
    thinned = thin(pd.DataFrame({"asks": values}, index=np.arange(100_000.0)), 100)["asks"]
    assert len(thinned) <= 301
    assert {0, 1234, 55_555, 77_777, 99_999} <= set(thinned.index)
    assert list(thinned) == list(values[thinned.index.astype(int)])
