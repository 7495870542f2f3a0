import pytest

from engine.charts.queue_tree import tree_html
from engine.scenario.forms.summaries import pool_summary
from engine.scenario.storing.files import load_preset, parse_scenario
from tests.pages.support import Editor


@pytest.mark.parametrize(
    ("label", "choice", "said", "unsaid"),
    [
        ("Version", "v2", "differential tests", "documents"),
        ("Version", "v1", "differential tests", "documents"),
        ("Version", "1.3", "reference cases", "differential"),
        ("Version", "1.0", "reference cases", "differential"),
        ("Autoscaler", "karpenter", "reference cases", "not been compared"),
        *(("Autoscaler", kind, "not been compared", "checked") for kind in ("vertex", "cluster-autoscaler")),
    ],
)
def test_each_autoscaler_says_how_far_it_is_verified(label, choice, said, unsaid):
    editor = Editor("cluster", "ray-burst")
    editor.set(label, choice)
    assert said in editor.text
    assert unsaid not in editor.text


def test_a_switch_says_what_it_changed_and_is_undone_in_one_step():
    editor = Editor("cluster", "ray-burst")
    editor.set("Upscaling speed", "5")
    before = editor.scenario
    editor.set("Autoscaler", "vertex")
    assert "The upscaling speed of 5 was cleared" in editor.text
    editor.click("Undo the switch")
    assert editor.scenario == before
    assert editor.input("Autoscaler").value == "ray"
    assert not editor.app.info


def test_a_switch_that_cannot_be_made_says_why_and_puts_the_choice_back():
    editor = Editor(
        "cluster", parse_scenario("{autoscaler: {kind: ray}, pools: [{name: p, resources: {cpu: 1}, taints: ['a b']}]}")
    )
    editor.set("Autoscaler", "karpenter")
    assert "a b" in editor.errors[0]
    assert editor.input("Autoscaler").value == "ray"


def test_faults_are_set_on_their_tab_and_only_those_that_apply_are_shown():
    editor = Editor("cluster", "ray-burst")
    editor.go("cluster", "Faults")
    assert editor.labels & {"Ignore pending placement groups", "Add nodes for work over quota"} == {
        "Ignore pending placement groups"
    }
    editor.set("Chance of no capacity", "2")
    assert "too large" in editor.errors[0]
    editor.set("Demand is late by", "30s")
    assert editor.scenario.faults == load_preset("ray-burst").faults.model_copy(update={"demand_lag": 30})


@pytest.mark.parametrize(
    ("autoscaler", "pool", "summary", "cpus"),
    [
        (
            "kind: ray",
            "machine_type: m5.xlarge, max: 10",
            "At its max: 40 CPUs and 160Gi of memory, for $1.92 an hour",
            40,
        ),
        ("kind: ray, max_workers: 2", "resources: {cpu: 4}, max: 10", "At its max: 8 CPUs", 8),
        ("kind: vertex, head_machine_type: n1-standard-4", "machine_type: n1-standard-4, max: 3", "max: 8 CPUs", 8),
        ("kind: vertex, mode: manual", "resources: {cpu: 4}, initial: 3", "At the start: 12 CPUs", 12),
        ("kind: karpenter", "limits: {cpu: 100}", "Up to 100 CPUs", 100),
        ("kind: karpenter", "resources: {cpu: 8}, limits: {cpu: 20}", "At its max: 16 CPUs", 16),
    ],
)
def test_totals_count_the_machine_and_whatever_limits_the_pool(autoscaler, pool, summary, cpus):
    scenario = parse_scenario(f"{{autoscaler: {{{autoscaler}}}, pools: [{{name: p, {pool}}}]}}")
    assert summary in pool_summary(scenario, scenario.pools[0])
    assert f"up to {cpus} CPUs" in tree_html(scenario, "cpu")
