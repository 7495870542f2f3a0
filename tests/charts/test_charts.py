import json

import pytest

from engine import parse_scenario, simulate
from engine.analysis.timelines import Timelines
from engine.charts.chart import SPANS
from engine.charts.nodes import nodes_chart
from engine.charts.palette import queue_colours
from engine.charts.preemptions import preemptions_chart
from engine.charts.queues import first_resource, pending_chart, use_chart
from tests.analysis.waves import WAVES

POOL = "pools: [{name: a, resources: {cpu: 4, memory: 8Gi}, initial: 1}]\n"


def timelines_of(source):
    return Timelines(simulate(parse_scenario(source if isinstance(source, str) else json.dumps(source))))


def all_charts(timelines):
    use = use_chart(timelines, first_resource(timelines.scenario))
    return [nodes_chart(timelines), use, pending_chart(timelines), preemptions_chart(timelines)]


def trace(chart, label, role):
    (found,) = (t for t in chart.figure.data if t.meta["role"] == role and chart.keys[t.meta["key"]].label == label)
    return found


def points(line):
    return list(zip(line.x, line.y, strict=True))


@pytest.fixture(scope="module")
def preemption():
    return Timelines(simulate(parse_scenario(WAVES)))


def test_use_is_drawn_against_the_guarantee_and_max(preemption):
    chart = use_chart(preemption, "gpu")
    assert points(trace(chart, "root.a", "use")) == [(0, 0), (120, 30), (150, 60), (180, 90), (210, 100), (300, 100)]
    assert set(trace(chart, "root.a", "guaranteed").y) == {100}
    assert set(trace(chart, "root.b", "max").y) == {300}
    assert trace(chart, "root.a", "max").line.dash != trace(chart, "root.b", "max").line.dash


def test_a_queue_has_one_colour_in_every_chart(preemption):
    colours = queue_colours(preemption.scenario)
    _, use, pending, preemptions = all_charts(preemption)
    for queue in ("root.a", "root.b"):
        assert trace(use, queue, "use").line.color == trace(pending, queue, "pending").line.color == colours[queue]
    assert trace(preemptions, "root.b", "stems").line.color == colours["root.b"]
    assert trace(preemptions, "root.b", "victims").marker.color == colours["root.a"]
    assert points(trace(preemptions, "root.b", "victims")) == [(90, 30), (120, 30), (150, 30), (180, 10)]


def test_the_charts_share_a_time_axis_and_name_their_units(preemption):
    layouts = [chart.figure.layout for chart in all_charts(preemption)]
    assert {(layout.xaxis.range, layout.margin.l, layout.margin.r) for layout in layouts} == {
        ((0, 300), layouts[0].margin.l, layouts[0].margin.r)
    }
    assert [layout.yaxis.title.text for layout in layouts] == ["nodes", "GPUs", "pods", "pods"]


def test_nodes_are_stacked_by_state_on_the_same_times():
    chart = nodes_chart(
        timelines_of("""
            duration: 1m
            pools: [{name: a, resources: {cpu: 1}, initial: 1, boot_time: 20s}]
            actions: [{at: 10s, do: scale, pool: a, to: 3}]
        """)
    )
    assert points(trace(chart, "a", "ready")) == [(0, 1), (10, 1), (30, 3), (60, 3)]
    assert points(trace(chart, "a", "booting")) == [(0, 0), (10, 2), (30, 0), (60, 0)]


def test_gpus_that_no_job_requests_are_not_the_first_resource_shown():
    pool = "pools: [{name: p, resources: {cpu: 4, gpu: 1}, initial: 1}]\n"
    assert first_resource(timelines_of(pool + "jobs: [{name: j, resources: {cpu: 1}}]").scenario) == "cpu"
    assert first_resource(timelines_of(pool).scenario) == "gpu"


def test_without_gpus_cpu_is_shown_and_memory_is_in_gibibytes():
    timelines = timelines_of(POOL + "jobs: [{name: j, resources: {cpu: 1, gpu: 0, memory: 512Mi}}]")
    assert first_resource(timelines.scenario) == "cpu"
    chart = use_chart(timelines, "memory")
    assert chart.figure.layout.yaxis.title.text == "GiB"
    # The run has no length, and its line still has one.
    assert points(trace(chart, "root.default", "use")) == [(0, 0.5), (1, 0.5)]


def test_a_parents_limit_is_drawn_until_it_is_removed_and_a_far_one_does_not_flatten_the_chart():
    source = """
duration: 1m
scheduler:
  queues: [{path: root.p, max: {cpu: 3}}, {path: root.p.x}, {path: root.p.y}, {path: root.q, max: {cpu: 900}}]
jobs: [{name: x, queue: root.p.x}, {name: y, queue: root.p.y}, {name: q, queue: root.q}]
actions: [{at: 30s, do: set_queue, queue: root.p, max: {}}]
"""
    chart = use_chart(timelines_of(POOL + source), "cpu")
    assert set(trace(chart, "root.p", "use").y) == {2}
    assert points(trace(chart, "root.p", "max")) == [(0, 3), (30, 3), (30, None), (60, None)]
    assert chart.figure.layout.yaxis.range[1] < 5


@pytest.mark.parametrize(
    ("source", "reasons"),
    [
        ("name: Empty", ["no pools", "no jobs", "no jobs", "no queue has a guarantee"]),
        ("{pools: [{name: a, resources: {cpu: 1}}], jobs: [{name: j}]}", ["no autoscaler", "No node offers", "", "no"]),
        (POOL + "scheduler: {kind: ray}\njobs: [{name: j}]", ["", "", "No task had to wait", "never preempts"]),
        (POOL + "duration: 1s\njobs: [{name: j, at: 5s}]", ["", "", "No pod arrives", "Nothing was preempted"]),
    ],
)
def test_an_empty_chart_says_why(source, reasons):
    for chart, reason in zip(all_charts(timelines_of(source)), reasons, strict=True):
        assert chart.empty == bool(reason)
        assert not reason or reason in chart.figure.layout.annotations[0].text


def test_of_very_many_queues_and_pools_the_rest_are_added_together():
    queues = [f"root.q{number}" for number in range(40)]
    timelines = timelines_of(
        {
            "duration": "5m",
            "pools": [{"name": f"p{number}", "resources": {"cpu": 2}, "initial": 1} for number in range(20)],
            "scheduler": {"queues": [{"path": path, "guaranteed": {"cpu": 1}} for path in queues]},
            "jobs": [
                {"name": path, "queue": path, "count": 2, "at": 0 if number < 20 else 10}
                for number, path in enumerate(queues)
            ],
        }
    )
    nodes, use, _, preemptions = all_charts(timelines)
    assert sum(line.y[-1] for line in nodes.figure.data) == 20
    assert sum(line.y[-1] for line in use.figure.data if line.meta["role"] == "use") == 40
    assert sum(sum(line.customdata or ()) for line in preemptions.figure.data) == timelines.run.summary()["preempted"]
    assert [chart.keys[-1].label for chart in (nodes, preemptions)] == ["13 other pools", "9 other queues"]
    assert use.keys[-2].label == "25 other queues"


def test_a_long_timeline_is_thinned_with_its_peak():
    job = "jobs: [{name: j, count: 6000, runtime: {distribution: exponential, mean: 5s}}]"
    line = trace(pending_chart(timelines_of(POOL + job)), "root.default", "pending")
    assert len(line.x) <= 3 * SPANS + 1
    assert max(line.y) == 5996


def test_names_stay_text_in_labels():
    name = "<b>%{x}$a$"
    timelines = timelines_of(
        {
            "pools": [{"name": name, "resources": {name: 1}, "initial": 1}],
            "scheduler": {"kind": "ray"},
            "jobs": [{"name": "j", "queue": name, "count": 2, "resources": {name: 1}}],
        }
    )
    for chart in all_charts(timelines)[:3]:
        figure = chart.figure.to_json()
        assert "&lt;b&gt;&#37;{x}&#36;a&#36;" in figure
        assert not any(mark in str(json.loads(figure)) for mark in ("<b>", "%{", "$"))


def test_reported_use_is_drawn_only_where_it_differs_from_real_use(preemption):
    assert "reported" not in {line.meta["role"] for line in use_chart(preemption, "gpu").figure.data}
    drifting = timelines_of(f"""
        {POOL}
        duration: 5m
        scheduler: {{bugs: [YUNIKORN-2950], race_chance: 1, queues: [{{path: root.a, max: {{cpu: 2}}}}]}}
        jobs: [{{name: j, queue: root.a, count: 4, runtime: 1m}}]
        actions: [{{at: 3m, do: restart_scheduler}}]
    """)
    chart = use_chart(drifting, "cpu")
    assert points(trace(chart, "root.a", "use")) == [(0, 2), (60, 1), (120, 0), (180, 1), (240, 0), (300, 0)]
    assert points(trace(chart, "root.a", "reported")) == [(0, 2), (60, 3), (120, 2), (180, 1), (240, 0), (300, 0)]
