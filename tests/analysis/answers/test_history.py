from hypothesis import given, settings

from engine import simulate
from engine.analysis.answers.history import SPANS, waits_over_time
from engine.analysis.timelines import Timelines
from engine.charts.reasons import reasons_chart
from tests.analysis.answers.support import job, pool, ray, run_of
from tests.simulation.test_fault_properties import troubled
from tests.simulation.test_properties import any_scenario


@settings(max_examples=settings().max_examples // 2)
@given(any_scenario.flatmap(troubled))
def test_each_pending_ask_counts_under_exactly_one_reason(scenario):
    run = simulate(scenario)
    waits = waits_over_time(run)
    snapshots = run.snapshots(time / 1000 for time in waits)
    assert [each.total() for each in waits.values()] == [each["queues"]["root"]["pending"] for each in snapshots]


def test_a_long_run_is_thinned_and_keeps_its_peak():
    jobs = [job(runtime=1, repeat={"every": 2}), job("spike", 50, runtime=0.01, at=777.5)]
    waits = waits_over_time(run_of(pools=[pool(initial=1)], jobs=jobs))
    assert len(waits) <= 2 * SPANS + 3
    assert list(waits) == sorted(waits)
    assert waits[777_500].total() == 46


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
