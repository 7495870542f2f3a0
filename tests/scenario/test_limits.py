import os
import subprocess
import sys

import pytest

from engine import ScenarioError, parse_scenario
from engine.notation.limits import MAX_POOLS, MAX_QUEUES, SCALE_VARIABLE
from engine.scenario.checks.validation import from_data

POOL = "pools: [{name: p, resources: {cpu: 1}}]\n"
OTHER_QUEUE = "scheduler: {queues: [{path: root.other, max: {cpu: 10}}]}\n"
REQUEST = "actions: [{at: 0, do: request_resources, bundles: [{count: 2000000, resources: {cpu: 1}}]}]"


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("jobs: [{name: a, count: 1000000000000}]", "jobs[a].count"),
        ("duration: 1000d\njobs: [{name: a, repeat: {every: 1ms}}]", "jobs[a].repeat"),
        ("autoscaler: {kind: karpenter}\njobs: [{name: a, count: 200000}]", "jobs[a].count"),
        (OTHER_QUEUE + "autoscaler: {kind: karpenter}\njobs: [{name: a, count: 200000}]", "jobs[a].count"),
        ("autoscaler: {kind: ray}\njobs: [{name: a, count: 500, children: {count: 500}}]", "jobs[a].children.count"),
        ("autoscaler: {kind: ray}\n" + REQUEST, "actions[0].bundles[0].count"),
    ],
)
def test_a_few_lines_that_mean_huge_work_are_refused_with_the_way_to_raise_the_limit(text, path):
    with pytest.raises(ScenarioError, match=SCALE_VARIABLE) as refusal:
        parse_scenario(POOL + text)
    assert [problem.path for problem in refusal.value.problems] == [path]


@pytest.mark.parametrize(
    "text",
    [
        POOL + "autoscaler: {kind: ray, max_workers: 100}",
        POOL + "autoscaler: {kind: karpenter}\nscheduler: {queues: [{path: root.default, max: {cpu: 10}}]}",
        "pools: [{name: p, resources: {cpu: 1}, max: 100}]\nautoscaler: {kind: ray}",
        "pools: [{name: p, resources: {cpu: 64}}]\nautoscaler: {kind: ray}",
        POOL,
    ],
)
def test_a_large_burst_is_taken_if_its_nodes_are_bounded(text):
    assert parse_scenario(text + "\njobs: [{name: a, count: 200000}]").jobs[0].count == 200_000


@pytest.mark.parametrize(
    "data", [{"pools": [{}] * (MAX_POOLS + 1)}, {"scheduler": {"queues": [{}] * (MAX_QUEUES + 1)}}]
)
def test_too_many_entries_are_refused_before_any_is_read(data):
    with pytest.raises(ScenarioError, match="the limit is") as refusal:
        from_data(data)
    assert len(refusal.value.problems) == 1


@pytest.mark.parametrize(("scale", "limit", "warns"), [("2", "4000000", False), ("lots", "2000000", True)])
def test_the_environment_scales_the_limits(scale, limit, warns):
    command = [sys.executable, "-c", "from engine.notation.limits import MAX_ASKS; print(MAX_ASKS)"]
    done = subprocess.run(command, env=os.environ | {SCALE_VARIABLE: scale}, capture_output=True, text=True, check=True)
    assert (done.stdout.strip(), "is ignored" in done.stderr) == (limit, warns)


@pytest.mark.parametrize(
    ("autoscaler", "pool"), [("kind: karpenter, max_workers: 5", ""), ("kind: ray", ", limits: {cpu: 5}")]
)
def test_a_limit_that_the_autoscaler_does_not_read_does_not_let_a_huge_burst_through(autoscaler, pool):
    text = f"pools: [{{name: p, resources: {{cpu: 1}}{pool}}}]\njobs: [{{name: j, count: 100000}}]\n"
    with pytest.raises(ScenarioError, match="nodes"):
        parse_scenario(f"{text}autoscaler: {{{autoscaler}}}")


def test_a_fault_that_the_autoscaler_does_not_have_needs_no_duration():
    text = POOL + "faults: {ignore_pending_groups: true}\nautoscaler: {kind: %s}"
    assert parse_scenario(text % "karpenter").duration is None
    with pytest.raises(ScenarioError, match="busy for ever"):
        parse_scenario(text % "ray")
