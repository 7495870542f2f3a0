import pytest

from engine import load_scenario, parse_scenario, simulate
from engine.analysis.comparing import Comparison, Result
from engine.analysis.timelines import Timelines
from engine.charts.comparison import Picked, shared_lines, shared_timelines
from engine.charts.report import report_of


def report(*scenarios):
    runs = list(map(simulate, scenarios))
    return report_of(Comparison(list(map(Result.of, runs))), runs)


def timelines_of(runs, resource, queue=None):
    comparison = Comparison(list(map(Result.of, runs)))
    picked = Picked(resource, queue, has_layers=comparison.has_layers)
    return shared_timelines(comparison, picked, [shared_lines(Timelines(run), picked) for run in runs])


@pytest.mark.parametrize("queue", [None, "root.b"])
def test_each_line_ends_where_its_runs_last_snapshot_does_on_one_time_axis(queue):
    runs = [simulate(load_scenario("gpu-preemption", settings)) for settings in ({}, {"duration": "2m"})]
    plot = timelines_of(runs, "gpu", queue)
    for letter, run in zip("AB", runs, strict=True):
        end, lines = run.snapshot(), [trace for trace in plot["data"] if trace["legendgroup"] == letter]
        shown = end["queues"][queue or "root"]
        expected = [end["pools"]["gpu"]["ready"], shown["allocated"]["gpu"], shown["pending"], end["cost"]]
        assert [line["y"][-1] for line in lines] == pytest.approx(expected)
        assert {line["x"][-1] for line in lines} == {run.duration / 60}
    assert [plot["layout"][f"xaxis{row}"]["matches"] for row in (2, 3, 4)] == ["x"] * 3


@pytest.mark.parametrize("text", ["{}", "jobs: [{name: j}]", "pools: [{name: n, resources: {tpu: 1}, min: 1}]"])
def test_a_scenario_in_which_nothing_happens_has_a_report_alone_and_beside_another(text):
    bare = parse_scenario(text)
    assert "<h1>Untitled scenario</h1>" in report(bare)
    assert "This run has no such queue" in report(bare, load_scenario("gpu-preemption"))
