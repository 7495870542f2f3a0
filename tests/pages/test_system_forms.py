import pytest

from engine.scenario.editing.machine_choice import ANY_MACHINE, OWN_RESOURCES
from engine.scenario.forms.summaries import pool_summary
from engine.scenario.model.workload import Children
from engine.scenario.storing.files import load_preset, parse_scenario
from pages.widgets.editors.queue_tree import tree_html
from tests.pages.support import Editor

NODE_POOL = """
autoscaler: {kind: karpenter, system_reserve: false}
pools: [{name: p, requirements: [{key: karpenter.k8s.aws/instance-family, values: m4}]}]
jobs: [{name: j}]
"""
COUNTS = {"Min nodes", "Max nodes", "Nodes at the start"}


def may_buy(editor):
    return list(editor.app.dataframe[0].value["Instance type"])


@pytest.mark.parametrize(
    ("label", "choice", "said", "unsaid"),
    [
        ("Version", "v2", "differential tests", "documents"),
        ("Version", "v1", "differential tests", "documents"),
        ("Version", "1.3", "reference cases", "differential"),
        ("Version", "1.0", "reference cases", "differential"),
        *(
            ("Autoscaler", kind, "not been compared", "checked")
            for kind in ("vertex", "karpenter", "cluster-autoscaler")
        ),
    ],
)
def test_each_autoscaler_says_how_far_it_is_verified(label, choice, said, unsaid):
    editor = Editor("cluster", "ray-burst")
    editor.set(label, choice)
    assert said in editor.text
    assert unsaid not in editor.text


def test_ray_1_0_has_a_target_utilisation_and_no_speed():
    editor = Editor("cluster", "ray-burst")
    assert editor.labels & {"Upscaling speed", "Target utilisation"} == {"Upscaling speed"}
    editor.set("Version", "1.0")
    assert editor.labels & {"Upscaling speed", "Target utilisation"} == {"Target utilisation"}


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


def test_vertex_shows_the_counts_that_its_mode_uses():
    editor = Editor("cluster", parse_scenario("{autoscaler: {kind: vertex}}"))
    editor.click("Add a pool")
    assert editor.labels & COUNTS == {"Min nodes", "Max nodes"}
    editor.set("Scaling", "manual")
    assert editor.labels & COUNTS == {"Nodes at the start"}
    editor.set("Scaling", "auto")
    assert editor.labels & COUNTS == {"Min nodes", "Max nodes"}


def test_accelerators_follow_the_machine_type_and_a_custom_machine_starts_as_the_last_one():
    editor = Editor("cluster", "vertex-ceiling")
    editor.set("Accelerator", "NVIDIA_TESLA_V100")
    assert "30 GPUs, for $80.10 an hour at Compute Engine's prices" in editor.text
    editor.set("Machine type", "a2-highgpu-4g")
    assert "Accelerator" not in editor.labels
    editor.set("Machine type", OWN_RESOURCES)
    pool = editor.scenario.pools[0]
    assert (pool.machine_type, pool.resources["gpu"], pool.price_per_hour) == (None, 4, 14.69354)


def test_the_ceiling_names_the_start_that_reaches_the_wanted_size_and_can_apply_it():
    editor = Editor("cluster", "vertex-ceiling")
    assert "Node ceiling: 16." in editor.text
    assert "To reach 32, create it with **17 nodes**" in editor.text
    editor.app.number_input[0].set_value(100)
    editor.run()
    editor.click("Add 49 nodes to pool worker at the start")
    assert editor.scenario.pools[0].initial == 64
    assert "Node ceiling: 112." in editor.text


def test_what_a_node_pool_may_buy_follows_its_requirements_and_the_catalogue():
    editor = Editor("cluster", parse_scenario(NODE_POOL))
    assert may_buy(editor) == ["m4.xlarge", "m4.4xlarge"]
    editor.go("cluster", "Instance types")
    editor.click("Add an instance type")
    editor.set("Name", "m4.2xlarge")
    editor.go("cluster", "Pools and autoscaler")
    assert may_buy(editor) == ["m4.xlarge", "m4.2xlarge", "m4.4xlarge"]
    editor.set("Values", ["c5d"])
    assert may_buy(editor) == ["c5d.4xlarge"]
    editor.set("Values", ["z1"])
    assert '"z1" clashes with Requirements of pool p: No instance type' in editor.errors[0]
    editor.set("Label", "karpenter.sh/capacity-type")
    assert (editor.input("Values").value, editor.errors) == (["on-demand"], [])
    editor.click(editor.key_of("remove", ("pools", 0, "requirements", 0)))
    assert editor.scenario.pools[0].requirements == ()


def test_a_pool_of_one_size_can_be_handed_to_karpenters_choice_and_given_a_budget():
    editor = Editor("cluster", "ray-burst")
    editor.set("Autoscaler", "karpenter")
    editor.set("Machine type", ANY_MACHINE)
    editor.click("Add a budget")
    editor.set("Nodes", "2")
    editor.set("Reasons", ["Empty"])
    editor.set("Taints", "gpu=yes, team")
    pool = editor.scenario.pools[0]
    assert [(budget.nodes, budget.reasons) for budget in pool.budgets] == [("2", ("Empty",))]
    assert (pool.resources, pool.price_per_hour, pool.taints) == ({}, 0, ("gpu=yes", "team"))


def test_a_job_is_shielded_for_a_time_and_tolerates_every_taint():
    editor = Editor("workload", parse_scenario(NODE_POOL))
    for choice, value in (("10m", 600), ("true", True), ("false", False)):
        editor.set("Do not disrupt", choice)
        assert editor.scenario.jobs[0].do_not_disrupt == value
    editor.set("Tolerations", "*")
    assert editor.scenario.jobs[0].tolerations == ("*",)


def test_a_ray_job_is_given_nested_tasks():
    editor = Editor("workload", "ray-burst")
    editor.set("Each task submits nested tasks", True)
    editor.set("Runtime of a nested task", "exponential")
    editor.set("The parent waits", False)
    expected = Children(count=4, runtime={"distribution": "exponential", "mean": "1m"}, wait=False)
    assert editor.scenario.jobs[0].children == expected


def test_faults_are_set_on_their_tab_and_only_those_that_apply_are_shown():
    editor = Editor("cluster", "ray-burst")
    editor.go("cluster", "Faults")
    assert editor.labels & {"Ignore pending placement groups", "Add nodes for work over quota"} == {"Ignore pending placement groups"}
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
