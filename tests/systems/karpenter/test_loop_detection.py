"""Karpenter's loops go on for as long as a run's duration, and are left out of a run that has none."""

from engine import simulate
from engine.scenario.storing.files import parse_scenario
from engine.simulation.events import NodeLaunched, Noted
from engine.systems.karpenter.causes import BootsTooSlowly, ConsolidationLoop
from tests.support import events_of, seconds

UNDONE_CONSOLIDATION = """
pools: [{name: p, resources: {cpu: 8, gpu: 8}, price_per_hour: 1, initial: 4}]
autoscaler: {kind: karpenter}
jobs:
  - {name: small, count: 3, resources: {cpu: 2, gpu: 2}}
  - {name: plain, count: 4, resources: {cpu: 4}}
  - {name: large, count: 6, resources: {cpu: 4, gpu: 4}}
"""
SLOW_BOOT = """
pools: [{name: p, resources: {cpu: 8}, boot_time: 20m}]
autoscaler: {kind: karpenter}
jobs: [{name: web}]
"""


def noted(run, kind):
    return any(isinstance(event.cause, kind) for event in events_of(run, Noted))


def test_a_consolidation_that_the_scheduler_undoes_is_made_until_the_end():
    run = simulate(parse_scenario(f"duration: 30m{UNDONE_CONSOLIDATION}"))
    assert seconds(events_of(run, NodeLaunched))[-1] > 28 * 60
    assert not noted(run, ConsolidationLoop)


def test_nodes_that_boot_too_slowly_are_bought_until_the_end():
    run = simulate(parse_scenario(f"duration: 3h{SLOW_BOOT}"))
    assert run.snapshot()["pools"]["p"]["launched"] == 12
    assert not noted(run, BootsTooSlowly)


def test_with_no_duration_both_loops_are_left_out_and_the_feed_says_so():
    for text, cause in ((UNDONE_CONSOLIDATION, ConsolidationLoop), (SLOW_BOOT, BootsTooSlowly)):
        run = simulate(parse_scenario(text), "2h")
        assert noted(run, cause)
        assert seconds(events_of(run, NodeLaunched))[-1] < 3600
