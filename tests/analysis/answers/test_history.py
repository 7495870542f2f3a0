import pytest
from hypothesis import given, settings

from engine import simulate
from engine.analysis.answers import history
from engine.analysis.answers.history import read_waits, totals
from engine.analysis.timelines import Timelines
from engine.charts.reasons import reasons_chart
from engine.scenario.storing.gallery import shipped_cards
from tests.analysis.answers.support import job, pool, ray, run_of
from tests.simulation.test_fault_properties import troubled
from tests.simulation.test_properties import any_scenario


def check_the_key_adds_up_at_every_position(run):
    timelines = Timelines(run)
    keys = [key for key in reasons_chart(timelines).keys if not key.members]
    steps, counts = [dict(zip(key.positions, key.counts, strict=True)) for key in keys], [0] * len(keys)
    changes = timelines.changes.events["pending"].to_numpy(copy=True)
    for child in timelines.children.values():
        changes[child.run.positions] = child.changes.events["pending"]
    for position, pending in enumerate(changes.cumsum() if keys else (), 1):
        counts = [each.get(position, count) for each, count in zip(steps, counts, strict=True)]
        assert (sum(counts), min(counts) >= 0) == (pending, True), position
    return [key.label for key in keys]


@settings(max_examples=settings().max_examples // 2)
@given(any_scenario.flatmap(troubled))
def test_each_pending_ask_counts_under_exactly_one_reason(scenario):
    run = simulate(scenario)
    readings = read_waits(run)
    snapshots = run.snapshots(time / 1000 for time in readings)
    pending = [each["queues"]["root"]["pending"] for each in snapshots]
    assert [totals(each).total() for each in readings.values()] == pending
    check_the_key_adds_up_at_every_position(run)


@pytest.mark.parametrize("card", shipped_cards(), ids=lambda card: card.title)
def test_the_key_of_a_preset_adds_up_to_its_pending_asks_and_gives_each_a_reason(card):
    labels = check_the_key_adds_up_at_every_position(simulate(card.load()))
    assert labels
    assert "reason not yet known" not in labels


def test_a_long_run_is_thinned_keeps_its_peak_and_still_adds_up(monkeypatch):
    monkeypatch.setattr(history, "SPANS", 50)
    jobs = [job(count=5, runtime=0.5, repeat={"every": 7}), job("spike", 50, runtime=0.01, at=778.5)]
    run = run_of(pools=[pool(initial=1)], jobs=jobs)
    readings = read_waits(run)
    assert len(readings) <= 2 * 50 + 3
    assert list(readings) == sorted(readings)
    assert totals(readings[778_500]).total() == 46
    assert "reason not yet known" in check_the_key_adds_up_at_every_position(run)


def test_the_chart_stacks_a_band_for_each_reason_and_says_why_no_node_has_come():
    jobs = [job(count=10), job("huge", cpu=9)]
    chart = reasons_chart(Timelines(run_of(pools=[pool(max=1, boot_time=60)], jobs=jobs, autoscaler=ray())))
    assert {trace.name: trace.y for trace in chart.figure.data} == {
        "never fits": (1, 1, 1),
        "no room: node booting": (4, 0, 0),
        "no room: pool at its max": (6, 6, 6),
    }
    assert {(trace.x, trace.stackgroup) for trace in chart.figure.data} == {((0, 60, 1800), "reasons")}
    assert [key.label for key in chart.keys] == [trace.name for trace in chart.figure.data]


def test_the_chart_of_a_run_in_which_nothing_waits_is_empty():
    assert reasons_chart(Timelines(run_of(pools=[pool(initial=1)], jobs=[job()]))).empty
