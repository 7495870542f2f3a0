import pytest

from engine import parse_scenario, simulate
from engine.analysis.timelines import Timelines
from engine.charts.comparison import run_charts
from engine.charts.preemptions import preemptions_chart
from engine.charts.queues import pending_chart, use_chart

# Queue a borrows all the big GPUs, then b reclaims its own. The small flavor has quota for 8 GPUs, and a node of 4.
SCENARIO = """
duration: 10m
pools:
  - {name: big, initial: 1, resources: {gpu: 8}, labels: {model: big}}
  - {name: small, initial: 1, resources: {gpu: 4}, labels: {model: small}}
admission: {kind: kueue, flavors: [{name: big, node_labels: {model: big}}, {name: small, node_labels: {model: small}}]}
scheduler:
  queues:
    - {path: root.lab.a, flavors: [{name: big, nominal_quota: {gpu: 4}}, {name: small, nominal_quota: {gpu: 8}}]}
    - {path: root.lab.b, reclaim_within_cohort: Any, flavors: [{name: big, nominal_quota: {gpu: 4}}]}
jobs:
  - {name: a, queue: root.lab.a, controller: Job, resources: {gpu: 4}, repeat: {every: 10s, times: 5}}
  - {name: b, queue: root.lab.b, controller: Job, at: 5m, resources: {gpu: 4}}
"""


@pytest.fixture(scope="module")
def timelines():
    return Timelines(simulate(parse_scenario(SCENARIO)))


def values(chart, label, seconds):
    found = {}
    for trace in chart.figure.data:
        if chart.keys[trace.meta["key"]].label == label and trace.meta["role"] != "edge":
            points = zip(trace.x, trace.customdata or trace.y, strict=True)
            found[trace.meta["role"]] = [y for x, y in points if x <= seconds][-1]
    return found


@pytest.mark.parametrize(
    ("flavor", "expected", "capacity"),
    [
        (None, {"use": 12, "admitted": 16, "borrowed": 4, "guaranteed": 12, "max": 16}, 12),
        ("big", {"use": 8, "borrowed": 4, "guaranteed": 4, "max": 8}, 8),
        ("small", {"use": 4, "admitted": 8, "guaranteed": 8, "max": 8}, 4),
    ],
)
def test_the_usage_chart_tells_use_from_what_is_admitted_and_borrowed(timelines, flavor, expected, capacity):
    chart = use_chart(timelines, "gpu", flavor)
    assert values(chart, "root.lab.a", 120) == expected
    assert values(chart, "capacity", 120) == {"capacity": capacity}


def test_the_pending_chart_tells_held_pods_from_admitted_ones_that_fit_no_node(timelines):
    chart = pending_chart(timelines)
    assert values(chart, "root.lab.a", 120) == {"pending": 2, "held": 1, "unplaced": 1}
    assert values(chart, "root.lab.a", 400) == {"pending": 3, "held": 2, "unplaced": 1}


def test_a_preemption_has_kueues_reason(timelines):
    (key,) = preemptions_chart(timelines).keys
    assert (key.label, key.claimant.label, key.reason) == ("root.lab.a", "root.lab.b", "InCohortReclamation")


def test_a_report_has_a_usage_chart_for_each_flavor(timelines):
    assert {"GPU use in flavor big", "GPU use in flavor small"} < run_charts(timelines, "gpu").keys()
