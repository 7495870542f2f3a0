"""Nodes with their own names, labels, taints, zones, machines and cordons."""

import pytest

from engine.notation.errors import ScenarioError
from engine.notation.label_selectors import can_all_hold, parse_selector
from engine.notation.selectors import tolerates
from engine.scenario.model.pods import HOSTNAME, ZONE
from engine.scenario.storing.files import parse_scenario
from engine.simulation.cluster import Cluster
from tests.support import run_checked

every_scheduler = pytest.mark.parametrize("kind", ["yunikorn", "kube-scheduler"])


def on_nodes(text, kind="yunikorn"):
    run = run_checked(f"scheduler: {{kind: {kind}}}\nduration: 1m\n{text}")
    return {node["name"]: node for node in run.ready_nodes("1m")}


def test_a_node_has_its_pools_labels_its_own_its_hostname_and_the_emptiest_zone():
    nodes = on_nodes(f"""
pools:
  - name: p
    resources: {{cpu: 1}}
    labels: {{tier: web, disk: hdd}}
    zones: [a, b, c]
    initial: 3
    nodes: [{{name: p-2, labels: {{disk: ssd, {ZONE}: a}}}}]
""")
    assert nodes["p-2"]["labels"] == {"tier": "web", "disk": "ssd", ZONE: "a", HOSTNAME: "p-2"}
    assert {name: node["labels"][ZONE] for name, node in nodes.items()} == {"p-2": "a", "p-3": "b", "p-4": "c"}


@every_scheduler
def test_a_nodes_own_labels_taints_cordon_and_size_decide_what_it_takes(kind):
    text = """
pools:
  - name: p
    resources: {cpu: 2}
    nodes:
      - {name: closed, unschedulable: true, labels: {old: "yes"}}
      - {name: tainted, taints: ["team=ml:NoExecute"]}
      - {name: large, resources: {cpu: 8, ephemeral-storage: 10Gi}}
jobs:
  - {name: disk, count: 3, resources: {ephemeral-storage: 4Gi}}
  - {name: plain, count: 9}
  - {name: ml, at: 1s, count: 3, tolerations: ["team"]}
  - {name: agent, at: 1s, tolerations: ["*"], node_affinity: [{selector: old}]}
"""
    jobs = {name: node["jobs"] for name, node in on_nodes(text, kind).items()}
    assert jobs == {"closed": {"agent": 1}, "tainted": {"ml": 2}, "large": {"disk": 2, "plain": 8}}


@every_scheduler
def test_every_pod_takes_a_slot_once_a_node_states_them(kind):
    text = """
pools: [{name: small, resources: {cpu: 64, pods: 3}, min: 1}, {name: unsaid, resources: {cpu: 64}, min: 1}]
jobs: [{name: tiny, count: 200, resources: {cpu: 0.01}}]
"""
    assert [node["jobs"]["tiny"] for node in on_nodes(text, kind).values()] == [3, 110]


def test_a_node_of_its_own_machine_type_has_that_types_size_and_price():
    text = """
instance_types: [{name: big, resources: {cpu: 8, gpu: 1}, price_per_hour: 6}]
pools: [{name: p, resources: {cpu: 1}, price_per_hour: 1, initial: 2, nodes: [{name: odd, machine_type: big}]}]
jobs: [{name: train, resources: {gpu: 1}}]
duration: 1h
"""
    summary = run_checked(text).summary()
    assert (summary["cost"], summary["running"]) == (7, 1)


def test_an_action_finds_a_node_by_its_own_name():
    text = """
pools: [{name: p, resources: {cpu: 1}, nodes: [{name: first}, {name: second}]}]
actions: [{at: 5s, do: fail_node, node: first}]
"""
    assert list(on_nodes(text)) == ["second"]


@pytest.mark.parametrize(
    ("selector", "some_node", "new_node"),
    [
        (f"{ZONE}=b", True, True),
        (f"{ZONE}=c", False, False),
        ("disk=ssd", True, False),
        (f"{HOSTNAME}=p-7", True, False),
        ("metadata.name=own", True, False),
        (f"{HOSTNAME}!=own", True, True),
    ],
)
def test_a_shape_knows_whether_a_listed_or_a_new_node_can_suit_it(selector, some_node, new_node):
    scenario = parse_scenario(f"""
pools: [{{name: p, resources: {{cpu: 1}}, zones: [a, b], nodes: [{{name: own, labels: {{disk: ssd}}}}]}}]
jobs: [{{name: j, node_affinity: [{{selector: "{selector}"}}]}}]
""")
    shape = Cluster(scenario).jobs["j"].shape
    assert (bool(shape.pools), bool(shape.expected_pools)) == (some_node, new_node)


@pytest.mark.parametrize(
    ("pool", "rest", "path"),
    [
        ("nodes: [{name: a}]", "scheduler: {kind: ray}", "pools[p].nodes"),
        ("zones: [a]", "scheduler: {kind: yunikorn}\nautoscaler: {kind: ray}", "pools[p].zones"),
        ("nodes: [{name: a}, {name: a}]", "", "pools[p].nodes[a].name"),
        ("nodes: [{name: a}], initial: 0", "", "pools[p].initial"),
        ("nodes: [{name: a, machine_type: nope}]", "", "pools[p].nodes[a].machine_type"),
        ("nodes: [{name: a, taints: ['gpu:NoSchedul']}]", "", "pools[p].nodes[a].taints"),
    ],
)
def test_nodes_that_cannot_be_modelled_are_refused(pool, rest, path):
    with pytest.raises(ScenarioError) as refusal:
        parse_scenario(f"pools: [{{name: p, resources: {{cpu: 1}}, max: 5, {pool}}}]\n{rest}")
    assert [problem.path for problem in refusal.value.problems] == [path]


@pytest.mark.parametrize(
    ("toleration", "taint", "expected"),
    [
        ("gpu", "gpu=a:NoExecute", True),
        ("gpu=a", "gpu=b", False),
        ("gpu=", "gpu=a", False),
        ("gpu=", "gpu", True),
        ("gpu:NoSchedule", "gpu=a", True),
        ("gpu:NoSchedule", "gpu=a:NoExecute", False),
        ("*:NoExecute", "gpu", False),
        ("*", "gpu:NoExecute", True),
        ("other", "gpu:PreferNoSchedule", True),
    ],
)
def test_a_toleration_matches_by_key_value_and_effect(toleration, taint, expected):
    assert tolerates([toleration], [taint]) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a in (1,2), a!=1", True),
        ("a, !a", False),
        ("a>3, a<6, a!=4", True),
        ("a>3, a<5, a!=4", False),
        ("a, a!=x", True),
    ],
)
def test_expressions_on_one_label_can_hold_if_some_value_satisfies_all(text, expected):
    assert can_all_hold(parse_selector(text)) == expected
