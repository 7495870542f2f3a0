import pytest

from engine import parse_scenario
from engine.machines import aws
from engine.scenario.editing.edits import with_entry
from engine.scenario.editing.machine_choice import ANY_MACHINE
from engine.scenario.editing.new_entries import new_pool
from engine.scenario.editing.switching import switched
from engine.scenario.model.pool_machines import machines
from engine.systems.karpenter.editing import requirement_on
from tests.pages.support import Editor

NODE_POOL = """
autoscaler: {kind: karpenter, system_reserve: false}
pools: [{name: p, requirements: [{key: karpenter.k8s.aws/instance-family, values: m4}]}]
jobs: [{name: j}]
"""


GPU_POOL = """
autoscaler: {kind: karpenter}
pools: [{name: p, requirements: [{key: karpenter.k8s.aws/instance-category, values: [m, g]}], limits: {gpu: 12}}]
jobs: [{name: j, resources: {gpu: 2}, label_selector: {karpenter.k8s.aws/instance-gpu-name: a10g}}]
"""


def switch(text, kind):
    result = switched(parse_scenario(text), "autoscaler.kind", kind)
    return result.scenario, " ".join(result.changes)


def may_buy(editor):
    return list(editor.app.dataframe[0].value["Instance type"])


def test_what_a_node_pool_may_buy_follows_its_requirements_and_the_catalogue():
    editor = Editor("cluster", parse_scenario(NODE_POOL))
    assert may_buy(editor) == ["m4.large", "m4.xlarge", "m4.2xlarge", "m4.4xlarge", "m4.10xlarge", "m4.16xlarge"]
    editor.go("cluster", "Instance types")
    editor.click("Add an instance type")
    editor.set("Name", "m4.3xlarge")
    editor.go("cluster", "Pools and autoscaler")
    assert "m4.3xlarge" in may_buy(editor)
    editor.set("Values", ["c5d"])
    assert {name.partition(".")[0] for name in may_buy(editor)} == {"c5d"}
    editor.set("Values", ["z1"])
    assert "z1d" in editor.errors[0]
    editor.set("Label", "karpenter.sh/capacity-type")
    assert (editor.input("Values").value, editor.errors) == (["on-demand"], [])
    editor.click(editor.key_of("remove", ("pools", 0, "requirements", 0)))
    assert editor.scenario.pools[0].requirements == ()


def test_a_pool_of_one_size_can_be_handed_to_karpenters_choice_and_given_a_budget():
    editor = Editor("cluster", "ray-burst")
    editor.set("Autoscaler", "karpenter")
    editor.set("Machine type", ANY_MACHINE)
    editor.set("Nodes", "2")
    editor.set("Reasons", ["Empty"])
    editor.click("Add a budget")
    editor.set("Taints", "gpu=yes, team")
    pool = editor.scenario.pools[0]
    assert [(budget.nodes, budget.reasons) for budget in pool.budgets] == [("2", ("Empty",)), ("10%", ())]
    assert (pool.resources, pool.price_per_hour, pool.taints) == ({}, 0, ("gpu=yes", "team"))
    for index in (1, 0):
        editor.click(editor.key_of("remove", ("pools", 0, "budgets", index)))
    assert editor.scenario.pools[0].budgets == ()


def test_a_pool_that_no_node_pool_owns_shows_no_node_pool_settings_until_it_becomes_one():
    fixed = "{autoscaler: {kind: karpenter}, pools: [{name: p, managed: false, machine_type: m5.large, initial: 1}]}"
    editor = Editor("cluster", parse_scenario(fixed))
    assert "Add a budget" not in [button.label for button in editor.app.button]
    editor.set("Is a NodePool", True)
    assert editor.scenario.pools[0].managed
    assert "Add a budget" in [button.label for button in editor.app.button]


def test_a_job_is_shielded_for_a_time_and_tolerates_every_taint():
    editor = Editor("workload", parse_scenario(NODE_POOL))
    for choice, value in (("10m", 600), ("true", True), ("false", False)):
        editor.set("Do not disrupt", choice)
        assert editor.scenario.jobs[0].do_not_disrupt == value
    editor.set("Tolerations", "*")
    assert editor.scenario.jobs[0].tolerations == ("*",)


def test_a_node_pool_becomes_the_cheapest_machine_that_suits_its_jobs_and_can_become_a_node_pool_again():
    scenario, told = switch(GPU_POOL, "cluster-autoscaler")
    pool = scenario.pools[0]
    assert (pool.machine_type, pool.max, list(pool.labels.values())) == ("g5.12xlarge", 3, ["a10g"])
    assert "g5.12xlarge" in told
    back = switched(scenario, "autoscaler.kind", "karpenter").scenario
    assert len(machines(back, back.pools[0])) > 1
    assert back.pools[0].labels == {}


@pytest.mark.parametrize("key", [*sorted(aws.MODELLED_LABELS), "topology.kubernetes.io/zone"])
def test_a_new_requirement_leaves_the_pool_something_to_buy(key):
    scenario = parse_scenario("{autoscaler: {kind: karpenter}}")
    scenario = with_entry(scenario, ("pools",), new_pool(scenario))
    added = with_entry(scenario, ("pools", 0, "requirements"), requirement_on(scenario, scenario.pools[0], key))
    assert added.pools[0].requirements[-1].key == key
    assert machines(added, added.pools[0])
