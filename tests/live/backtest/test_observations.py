"""Job traces and counts of nodes, as observations."""

import json
from pathlib import Path

import pytest

from engine.importing.files import File
from engine.live.backtest.running import backtest
from engine.notation.errors import ScenarioError
from engine.tables.node_counts import read_node_counts

EXAMPLES = Path(__file__).parents[3] / "docs/examples"
TRACE, CLUSTER, COUNTS = (
    File(name, (EXAMPLES / name).read_bytes()) for name in ("started.csv", "gpu-pool.yaml", "node-counts.csv")
)
NINE = 1740992400
"""2025-03-03T09:00:00Z."""


def prometheus(*series):
    result = [{"metric": {"pool": str(at)}, "values": values} for at, values in enumerate(series)]
    return json.dumps({"status": "success", "data": {"resultType": "matrix", "result": result}})


def test_a_traces_waits_and_the_counts_of_nodes_are_judged():
    done = backtest(None, [TRACE, CLUSTER], node_counts=COUNTS)
    figures = done.result.to_data()["figures"]
    assert figures["queues[root.search].wait_mean"]["observed"] == 29 * 60
    assert figures["resource_hours.gpu"]["observed"] == 30
    assert (figures["node_hours"]["observed"], figures["cost"]["observed"]) == pytest.approx((244 / 60, 122))
    assert "preempted" not in figures
    assert not done.result.is_poor
    assert backtest(None, [TRACE, CLUSTER], {"pools[gpu].max": 4}, COUNTS).result.is_poor


def test_a_traces_other_starts_change_no_simulated_event():
    later = File("later.csv", TRACE.content.replace(b"09:09,2025-03-03 09:54", b"09:39,2025-03-03 10:24"))
    first, second = (backtest(None, [each, CLUSTER]) for each in (TRACE, later))
    assert first.run.events == second.run.events
    assert second.result.error("wait_mean") < first.result.error("wait_mean") - 0.2


def test_a_trace_with_no_starts_needs_counts_of_nodes():
    trace = File("trace.csv", b"name,arrival,runtime,gpu\na,2025-03-03 09:00,1h,8\n")
    with pytest.raises(ScenarioError, match="start times"):
        backtest(None, [trace, CLUSTER])
    assert [each.name for each in backtest(None, [trace, CLUSTER], None, COUNTS).result.errors] == [
        "node_hours",
        "cost",
    ]


@pytest.mark.parametrize(
    "text",
    [
        '"Time","count(kube_node_info)"\n2025-03-03 09:00:00,3\n2025-03-03 09:01:00,5\n',
        f'\ufeffsep=,\r\n"Time","cpu","gpu"\r\n{NINE}000,3,\r\n{NINE + 60}000,3,2\r\n',
        '"Time","{pool=""a""}","{pool=""b""}"\n2025-03-03 09:00:00,3,undefined\n2025-03-03 09:01:00,3,2\n',
        "Series;Time;Value\na;2025-03-03T10:00:00+01:00;3\na;2025-03-03T10:01:00+01:00;3\nb;2025-03-03T10:01:00+01:00;2\n",
        f'"Time","pool","Value"\n{NINE}000,a,3\n{NINE + 60}000,a,3\n{NINE + 60}000,b,2\n',
        f"Time,instance,Value #A\n{NINE},10.0.0.1:80,3\n{NINE + 60},10.0.0.1:80,4\n{NINE + 60},10.0.0.2:80,1\n",
        f"time,pool,zone,nodes\n{NINE},a,x,3\n{NINE + 60},a,x,1\n{NINE + 60},a,y,4\n",
        f"Time,nodes\n{NINE},3\n{NINE + 60},5\n{NINE + 60},5\n",
        "Time,nodes,Remarks\n2025-03-03 09:00,3,checked\n2025-03-03 09:01,5,\n",
        prometheus([[NINE, "3"], [NINE + 60, "3"]], [[NINE, "NaN"], [NINE + 60, "2"]]),
        "# count(kube_node_info)\n" + prometheus([[NINE, "3"], [NINE + 60, "5"]]) + "\n  // saved on Monday\n",
    ],
    ids=[
        *("formatted", "for Excel", "joined by time", "series as rows", "table", "label of figures", "two labels"),
        *("overlapping exports", "remarks", "query_range", "comments"),
    ],
)
def test_each_export_gives_the_same_counts(text):
    counts = read_node_counts("counts", text.encode())
    assert (counts.times, counts.nodes) == ([NINE, NINE + 60], [3, 5])


def test_two_counts_of_one_series_for_one_time_are_refused():
    with pytest.raises(ScenarioError, match=r"line 4.*clocks"):
        read_node_counts("counts", b"Time,nodes\n2025-10-26 02:00,3\n2025-10-26 02:30,4\n2025-10-26 02:00,5\n")


def test_times_with_no_reading_are_left_out():
    readings = [[NINE + 60 * minute, "2"] for minute in (*range(10, 20), *range(40, 50))]
    done = backtest(None, [TRACE, CLUSTER], node_counts=File("counts.json", prometheus(readings).encode()))
    assert done.result.timelines[0].gaps == [(0, 600), (1200, 2400), (3000, 144 * 60)]
    assert done.result.error("node_hours") == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"status": "error", "error": "parse error"}', "parse error"),
        ('{"status": "success", "data": {"result": [{"metric": {}, "value": [1, "2"]}]}}', "query_range"),
        (prometheus([[NINE, "many"]]), r"values\[0\]"),
        (prometheus([[NINE + 86400, "1"], [NINE + 86460, "1"]]), "share no time"),
        ("Time,nodes\n2025-03-03 09:00,3\n2025-03-03 09:01,lots\n", "line 3"),
        ("Time,nodes\n45719.375,3\n45719.5,3\n", "spreadsheet"),
        ("nodes: 3\n", "neither a table nor JSON"),
    ],
)
def test_counts_that_cannot_be_used_are_refused_with_the_cause(text, cause):
    with pytest.raises(ScenarioError, match=cause):
        backtest(None, [TRACE, CLUSTER], node_counts=File("counts", text.encode()))
