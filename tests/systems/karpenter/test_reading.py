"""Reading Karpenter's objects."""

import pytest

from engine import simulate
from engine.notation.errors import ScenarioError
from engine.scenario.model.pool_machines import machines
from tests.formats.support import BETA_NODE_POOL, NODE_POOL, PROVISIONER, exported_into, imported, said

FAMILIES = "key: karpenter.k8s.aws/instance-family\n          operator: In\n          values: [m5, c5]"
SMALL_POOL = """
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: small, annotations: {scalescope/boot-time: 20s}}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: [{key: node.kubernetes.io/instance-type, operator: In, values: [m5.large]}]
      startupTaints: [{key: cni, effect: NoExecute}]
      expireAfter: 720h
  disruption: {consolidateAfter: 0s}
"""
WEB = """
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec: {template: {spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}}}
"""
CONTROLLER = """
apiVersion: apps/v1
kind: Deployment
metadata: {name: karpenter, namespace: kube-system}
spec:
  template:
    spec:
      containers:
        - name: controller
          image: example.com/karpenter/controller:1.14.1
          env:
            - {name: BATCH_MAX_DURATION, value: 30s}
            - {name: PREFERENCE_POLICY, value: Ignore}
            - {name: FEATURE_GATES, value: "NodeRepair=false,SpotToSpotConsolidation=true"}
"""
HELM_VALUES = (
    "settings: {batchMaxDuration: 30s, preferencePolicy: Ignore, featureGates: {spotToSpotConsolidation: true}}"
)


def requiring(key, values, more=""):
    return imported(NODE_POOL.replace(FAMILIES, f"{{key: {key}, operator: In, values: {values}{more}}}"))


def choices(scenario):
    return {machine.instance_type for machine in machines(scenario, scenario.pools[0])}


def test_a_node_pool_comes_with_its_limits_labels_and_disruption():
    scenario = imported(
        NODE_POOL.replace("      requirements:", "      taints: [{key: a, effect: NoExecute}]\n      requirements:")
    ).scenario
    (pool,) = scenario.pools
    assert scenario.autoscaler.kind == "karpenter"
    assert (pool.limits, pool.labels, pool.taints) == ({"cpu": 200}, {"team": "data"}, ("a:NoExecute",))
    assert (pool.consolidation_policy, pool.consolidate_after, pool.expire_after) == ("WhenEmpty", 120, 720 * 3600)
    assert {name.partition(".")[0] for name in choices(scenario)} == {"m5", "c5"}


def test_v1beta1_has_its_own_word_for_the_policy_and_its_own_place_for_expiry():
    text = BETA_NODE_POOL.replace("WhenEmpty\n    consolidateAfter: 2m", "WhenUnderutilized\n    expireAfter: Never")
    (pool,) = imported(text).scenario.pools
    assert (pool.consolidation_policy, pool.expire_after) == ("WhenEmptyOrUnderutilized", "never")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ttlSecondsAfterEmpty: 45", ("WhenEmpty", 45, "never")),
        ("consolidation: {enabled: true}", ("WhenEmptyOrUnderutilized", 0, "never")),
        ("ttlSecondsUntilExpired: 86400", ("WhenEmpty", "never", 86400)),
    ],
)
def test_what_a_provisioner_does_not_switch_on_is_off(line, expected):
    (pool,) = imported(PROVISIONER.replace("ttlSecondsAfterEmpty: 45", line)).scenario.pools
    assert (pool.consolidation_policy, pool.consolidate_after, pool.expire_after) == expected


def test_a_silent_provisioner_buys_ordinary_machines_on_demand():
    scenario = imported(PROVISIONER).scenario
    assert {(machine.instance_type[0], machine.spot) for machine in machines(scenario, scenario.pools[0])} == {
        (category, False) for category in "cmr"
    }


def test_a_static_pool_has_a_fixed_size():
    (pool,) = imported(NODE_POOL.replace("\nspec:\n  template", "\nspec:\n  replicas: 3\n  template")).scenario.pools
    assert (pool.min, pool.max) == (3, 3)


def test_the_labels_of_eks_auto_mode_choose_types_too():
    assert choices(requiring("eks.amazonaws.com/instance-family", "[p4d]").scenario) == {"p4d.24xlarge"}


def test_types_that_the_catalogue_lacks_are_reported_while_it_has_others():
    result = requiring("node.kubernetes.io/instance-type", "[m5.large, m99.large]")
    assert choices(result.scenario) == {"m5.large"}
    assert "m99.large" in said(result, "Ignored")


def test_a_requirement_with_a_placeholder_is_reported_and_the_pool_still_buys():
    result = requiring("topology.kubernetes.io/zone", "['${region}a']")
    assert "topology.kubernetes.io/zone" in said(result, "Ignored")
    assert choices(result.scenario)


def test_a_value_in_the_wrong_case_is_refused_with_the_right_spelling():
    with pytest.raises(ScenarioError, match="Write a10g"):
        requiring("karpenter.k8s.aws/instance-gpu-name", "[A10G]")


def test_a_node_pool_that_can_buy_nothing_does_not_stop_the_others():
    windows = NODE_POOL.replace(FAMILIES, "{key: kubernetes.io/os, operator: In, values: [windows]}")
    result = imported(NODE_POOL + "\n---\n" + windows.replace("name: batch", "name: windows"))
    assert [pool.name for pool in result.scenario.pools] == ["batch"]
    assert "windows" in said(result, "Ignored")


@pytest.mark.parametrize(
    ("budgets", "nodes"), [("", ["10%"]), (", budgets: []", []), (", budgets: [{nodes: '3'}]", ["3"])]
)
def test_only_a_node_pool_that_leaves_budgets_out_gets_the_default(budgets, nodes):
    (pool,) = imported(SMALL_POOL.replace("0s}", f"0s{budgets}}}")).scenario.pools
    assert [budget.nodes for budget in pool.budgets] == nodes


@pytest.mark.parametrize("age", ["10s", "1m"])
def test_a_node_pool_whose_nodes_expire_at_once_imports_and_its_run_ends(age):
    scenario = imported(SMALL_POOL.replace("720h", age), WEB).scenario
    assert len(simulate(scenario.model_copy(update={"duration": None})).events) < 1000


@pytest.mark.parametrize("controller", [CONTROLLER, HELM_VALUES])
def test_the_controllers_settings_come_from_its_deployment_or_its_helm_values(controller):
    settings = imported(SMALL_POOL, controller).scenario.autoscaler
    assert (settings.batch_max, settings.preference_policy) == (30, "Ignore")
    assert (settings.spot_to_spot, settings.interruption_queue) == (True, False)


def test_nodes_that_no_node_pool_launched_are_not_karpenters():
    node = "{kind: Node, apiVersion: v1, metadata: {name: n1}, status: {allocatable: {cpu: 4, memory: 8Gi}}}"
    assert [pool.managed for pool in imported(SMALL_POOL, node).scenario.pools] == [True, False]


def test_an_export_keeps_the_boot_time_and_writes_start_up_taints_zones_and_an_empty_list_of_budgets():
    scenario = imported(SMALL_POOL).scenario
    assert (scenario.pools[0].boot_time, scenario.pools[0].startup_taints) == (20, ("cni:NoExecute",))
    tuned = {"boot_time": 45, "startup_taints": ("cni:NoExecute", "disk"), "zones": ("eu-west-1a",), "budgets": ()}
    scenario = scenario.model_copy(update={"pools": (scenario.pools[0].model_copy(update=tuned),)})
    (pool,) = imported(exported_into(SMALL_POOL, scenario).text).scenario.pools
    assert (pool.boot_time, pool.startup_taints, pool.budgets) == (45, ("cni:NoExecute", "disk"), ())
    assert (pool.requirements[-1].key, pool.requirements[-1].values) == ("topology.kubernetes.io/zone", ("eu-west-1a",))


def test_a_misspelt_operator_is_refused_with_its_line():
    with pytest.raises(ScenarioError, match=r"line 14, .*operator: .* Did you mean NotIn"):
        imported(NODE_POOL.replace("operator: In", "operator: NotInn", 1))
