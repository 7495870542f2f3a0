import json

import plotly.graph_objects as go
import pytest

from engine.analysis.sweeps.tables import tag_combinations
from engine.analysis.sweeps.targets import COST, WAIT
from engine.charts.sweeps import sweep_charts
from tests.analysis.sweeps.support import GANGS, RANDOM_WAVES, RIVALS, WAVES, swept


def charts(results):
    drawn = sweep_charts(results, WAIT, tag_combinations(results, WAIT))
    return {title: go.Figure(figure) for title, figure in drawn.items()}


def test_one_setting_is_a_line_in_order_of_size_with_the_range_of_the_seeds():
    results = swept(RANDOM_WAVES, "autoscaler.idle_timeout=10m,30s,2m", seeds=3)
    cost, costs = charts(results)["Cost"], results.combinations[1].values(COST)
    line = cost.data[0]
    assert cost.layout.xaxis.ticktext == ("30s", "2m", "10m")
    assert line.customdata == (1, 2, 0)
    assert [line.y[0] - line.error_y.arrayminus[0], line.y[0] + line.error_y.array[0]] == pytest.approx(
        [min(costs), max(costs)]
    )


def test_two_settings_are_a_heat_map_with_gaps_where_nothing_ran():
    results = swept(WAVES, "autoscaler.idle_timeout=1m,5m", "pools[cpu].max=-1,2,4")
    heat = charts(results)["Cost"].data[0]
    assert [list(row) for row in heat.customdata] == [[None, None], [1, 4], [2, 5]]
    assert heat.z[2][0] == results.combinations[2].mean(COST)


def test_two_shares_of_a_total_need_one_axis():
    assert charts(swept(RIVALS, share="gpu=8:4"))["Cost"].data[0].mode == "lines+markers"


def test_any_number_of_settings_has_a_front_that_leaves_out_those_that_do_less():
    vary = ["scheduler.queues[root.b].max.cpu=8,12", "pools[cpu].max=3,4", "pools[cpu].boot_time=1m,2m"]
    results = swept(GANGS, *vary, target="p95 wait under 1h")
    [figure] = charts(results).values()
    traces = {trace.name: trace for trace in figure.data}
    assert traces["Does less work"].customdata == (0, 1, 2, 3)
    assert list(traces["Pareto front"].customdata) == [each.number for each in results.front(WAIT)]
    assert "Not done: 12 rejected" in traces["Does less work"].hovertext[0]
    assert [shape.name for shape in figure.layout.shapes] == ["Target"]


def test_names_and_values_stay_text():
    results = swept(WAVES.replace("name: cpu", "name: <a>x"), "pools[<a>x].max=1,2", "name=<b>y,z")
    drawn = json.dumps(list(sweep_charts(results, WAIT, tag_combinations(results, WAIT)).values()))
    assert "&lt;a&gt;x" in drawn
    assert "<a>" not in drawn
    assert "<b>" not in drawn
