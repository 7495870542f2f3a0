import gzip
import json
from bisect import bisect_right
from itertools import accumulate

import pytest

from engine import parse_scenario, simulate
from engine.analysis.timelines import Timelines
from engine.charts.comparison import run_charts
from engine.charts.layers import pods_chart, tasks_chart
from engine.charts.nodes import nodes_chart
from engine.charts.recording import chart_by_reason, record
from engine.simulation.events import AskPlaced
from tests.charts.test_comparison import timelines_of
from tests.systems.kuberay.stacks import intruder, stack


def run_of(ray="", **parts):
    return simulate(parse_scenario(stack(ray, **parts)))


@pytest.fixture(scope="module")
def run():
    """Two workers are asked for. One starts up for 2m, and the other never has a node."""
    return run_of(worker="startup_time: 2m", nodes=1, others="{name: web, resources: {cpu: 1}, at: 1m}")


def value(trace, time):
    return trace["y"][bisect_right(trace["x"], time) - 1]


def bands(chart, time):
    return {trace["name"]: count for trace in chart.figure.data if (count := value(trace, time))}


def contents(run):
    return json.loads(gzip.decompress(record(run).packed))


def test_tasks_and_pods_are_stacked_by_how_far_along_they_are(run):
    timelines = Timelines(run)
    assert bands(tasks_chart(timelines), 90) == {"ray, pending": 2}
    assert bands(tasks_chart(timelines, "ray"), 180) == {"work, running": 1, "work, pending": 1}
    others = {"head, running": 1, "other pods, pending": 1, "ray/cpu, pending": 1}
    assert bands(pods_chart(timelines), 90) == others | {"ray/cpu, starting up": 1}
    assert bands(pods_chart(timelines, "ray"), 180) == {"head, running": 1, "cpu, running": 1, "cpu, pending": 1}


def test_a_ray_cluster_in_focus_has_only_the_nodes_that_hold_its_pods():
    timelines = Timelines(run_of(nodes=5))
    assert bands(nodes_chart(timelines), 60) == {"system, ready": 1, "vm, ready": 5}
    assert bands(nodes_chart(timelines, "ray"), 60) == {"system, ready": 1, "vm, ready": 2}


@pytest.mark.parametrize("ray", ["", "gcs_fault_tolerance: true"])
def test_the_map_has_each_running_pod_once_although_the_head_is_lost(ray):
    recording = contents(run_of(ray, others=intruder("head"), worker="startup_time: 1m, grace_period: 30s"))
    events, (child,) = recording["events"], recording["clusters"]
    stays, times = list(zip(*map(child["stays"].get, ("host", "since", "until")), strict=True)), events["time"]
    on_nodes = [0] * len(recording["nodes"]["name"])
    for position, (job, node, change) in enumerate(zip(*map(events.get, ("job", "node", "running")), strict=True), 1):
        if job in child["podJobs"] and change:
            on_nodes[node] += change
        if position == len(times) or times[position]:
            present = [host for host, since, until in stays if since <= position < until]
            assert [present.count(node) for node in range(len(on_nodes))] == on_nodes
    assert "head-2" in child["recording"]["nodes"]["name"]


def test_the_mean_wait_bends_where_a_task_starts(run):
    wait = contents(run)["wait"]
    starts = {event.time for event in run.children["ray"].events if isinstance(event, AskPlaced)}
    assert starts
    assert starts <= set(accumulate(wait["time"]))


def test_a_ray_clusters_key_by_reason_changes_with_its_pods_although_nothing_happens_inside_it():
    pools = "{name: all, resources: {cpu: 4}, max: 3, boot_time: 5m, labels: {role: worker}}"
    head = "{name: system, resources: {cpu: 2}, min: 1, labels: {role: head}}"
    run = run_of(
        worker="startup_time: 2m", rest=f"{{autoscaler: {{kind: cluster-autoscaler}}, pools: [{head}, {pools}]}}"
    )
    keys = chart_by_reason(run, "ray")["keys"]
    for seconds, reason in ((180, "node booting"), (360, "starting up")):
        position = sum(event.time <= seconds * 1000 for event in run.events)
        now = {key["label"]: [0, *key["counts"]][bisect_right(key["positions"], position)] for key in keys}
        assert {label: count for label, count in now.items() if count} == {f"tasks: worker's pod, {reason}": 2}


def test_compare_and_the_report_chart_the_layers_above_the_nodes(run):
    runs = [run, run_of(worker="startup_time: 2m")]
    plot = timelines_of(runs, "cpu")
    for letter, expected in (("A", [1, 1, 1]), ("B", [0, 2, 2])):
        assert [value(each, 3) for each in plot["data"] if each["legendgroup"] == letter][:3] == expected
    assert list(run_charts(Timelines(run), "cpu"))[:3] == ["Ray tasks", "Pods", "Nodes"]
