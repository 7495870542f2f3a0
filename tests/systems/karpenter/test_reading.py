"""Reading Karpenter's objects."""

import pytest

from engine.notation.errors import ScenarioError
from engine.scenario.imported.stand_ins import standing
from engine.scenario.model.pool_machines import machines
from tests.formats.support import BETA_NODE_POOL, NODE_POOL, PROVISIONER, imported, said

FAMILIES = "key: karpenter.k8s.aws/instance-family\n          operator: In\n          values: [m5, c5]"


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
    result = requiring("node.kubernetes.io/instance-type", "[m5.large, m8g.large]")
    assert choices(result.scenario) == {"m5.large"}
    assert "m8g.large" in said(result, "Ignored")


def test_they_are_estimated_and_marked_when_it_has_none():
    scenario = requiring("karpenter.k8s.aws/instance-family", "[m8g]").scenario
    assert {"m8g.large", "m8g.16xlarge"} <= choices(scenario)
    assert "instance_types[m8g.large].price_per_hour" in {each.path for each in standing(scenario)}


@pytest.mark.parametrize(
    ("key", "values", "more"),
    [
        ("kubernetes.io/os", "[windows]", ""),
        ("topology.kubernetes.io/zone", "['${region}a']", ""),
        ("karpenter.k8s.aws/instance-hypervisor", "[nitro]", ""),
        ("karpenter.k8s.aws/instance-family", "[m5, m8g, m8i]", ", minValues: 3"),
    ],
)
def test_a_requirement_that_cannot_be_used_is_reported_and_the_pool_still_buys(key, values, more):
    result = requiring(key, values, more)
    assert key in said(result, "Ignored")
    assert choices(result.scenario)


def test_a_misspelt_operator_is_refused_with_its_line():
    with pytest.raises(ScenarioError, match=r"line 14, .*operator: .* Did you mean NotIn"):
        imported(NODE_POOL.replace("operator: In", "operator: NotInn", 1))
