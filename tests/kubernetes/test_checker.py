"""The checker's verdicts, its counts and its trials."""

import pytest

from engine.kubernetes.checker import PlacementChecker, Refusal, Rule
from engine.notation.errors import ScenarioError
from engine.run import build
from engine.scenario.model.pods import HOSTNAME, ZONE
from engine.scenario.storing.files import parse_scenario

NODES = f"""
      - {{name: a1, labels: {{{ZONE}: a}}}}
      - {{name: a2, labels: {{{ZONE}: a}}}}
      - {{name: b1, labels: {{{ZONE}: b}}}}
      - {{name: bare}}"""


def checker_for(new, placed="", nodes=NODES, zone_c=""):
    """`placed` jobs are on their nodes, and the job `new` has not arrived."""
    text = f"""
duration: 1s
pools:
  - name: p
    resources: {{cpu: 4, memory: 4Gi}}
    nodes:{nodes}
      {zone_c and f"- {{name: c1, labels: {{{ZONE}: c}}, {zone_c}}}"}
jobs: [{{name: new, at: 1h, labels: {{app: web}}, {new}}}, {placed}]
"""
    simulation = build(parse_scenario(text))
    simulation.run()
    return PlacementChecker(simulation.root.cluster)


def on(node, rest="labels: {app: web}", name="old"):
    return f"{{name: {name}, label_selector: {{{HOSTNAME}: {node}}}, {rest}}}"


def verdicts(checker):
    job = checker.cluster.jobs["new"]
    return {node.name: refusal.rule for node in checker.cluster.nodes() if (refusal := checker.refusal(job, node))}


def test_a_node_is_refused_by_the_first_rule_that_it_fails():
    nodes = """
      - {name: cordoned, unschedulable: true, taints: [gpu]}
      - {name: tainted, taints: [gpu, "soft:PreferNoSchedule"]}
      - {name: unlabelled}
      - {name: port, labels: {disk: ssd}}
      - {name: full, labels: {disk: ssd}}
      - {name: keyless, labels: {disk: ssd}, resources: {cpu: 8, memory: 8Gi}}"""
    new = "label_selector: {disk: ssd}, host_ports: [80], resources: {cpu: 5, memory: 5Gi}, topology_spread: [{}]"
    checker = checker_for(new, on("port", "host_ports: ['10.0.0.1:80/tcp']"), nodes)
    assert list(checker.tally(checker.cluster.jobs["new"])) == [
        Refusal(Rule.CORDON),
        Refusal(Rule.TAINT, ("gpu",)),
        Refusal(Rule.NODE_AFFINITY),
        Refusal(Rule.HOST_PORT, ("80",)),
        Refusal(Rule.RESOURCES, ("cpu", "memory")),
        Refusal(Rule.SPREAD_LABEL, (ZONE,)),
    ]


@pytest.mark.parametrize(
    ("constraint", "zone_c", "skewed"),
    [
        ("", "", []),
        (", min_domains: 3", "", ["a1", "a2", "b1"]),
        ("", "taints: [gpu]", ["a1", "a2", "b1"]),
        (", node_taints_policy: Honor", "taints: [gpu]", []),
        (", max_skew: 2", "unschedulable: true", []),
    ],
)
def test_spread_compares_a_domain_with_the_emptiest_that_counts(constraint, zone_c, skewed):
    placed = f"{on('a1')}, {on('b1', name='other')}"
    found = verdicts(checker_for(f"topology_spread: [{{selector: app=web{constraint}}}]", placed, zone_c=zone_c))
    assert [name for name, rule in found.items() if rule is Rule.SPREAD] == skewed


@pytest.mark.parametrize(
    ("field", "placed", "refused"),
    [
        ("pod_affinity", "", ["bare"]),
        ("pod_affinity", on("a1"), ["b1", "bare"]),
        ("pod_anti_affinity", on("a1"), ["a1", "a2"]),
        ("pod_anti_affinity", on("a1", "labels: {app: web}, namespace: other"), []),
    ],
)
def test_pod_affinity_goes_by_the_domains_of_matching_pods(field, placed, refused):
    assert list(verdicts(checker_for(f"{field}: [{{selector: app=web, topology_key: {ZONE}}}]", placed))) == refused


def test_a_placed_pods_anti_affinity_keeps_plain_pods_away():
    checker = checker_for("", on("b1", "pod_anti_affinity: [{selector: app=web}]"))
    assert verdicts(checker) == {"b1": Rule.EXISTING_ANTI_AFFINITY}


def test_a_trial_changes_the_counts_and_the_room_and_rolls_back():
    checker = checker_for("topology_spread: [{selector: app=web}], resources: {cpu: 2}", on("a1"))
    cluster, job = checker.cluster, checker.cluster.jobs["new"]
    a1, b1 = cluster.nodes_by_name["a1"], cluster.nodes_by_name["b1"]
    with checker.trial():
        checker.add_pods(job, b1, 2)  # The counts are first made within the trial.
        assert verdicts(checker) == {"b1": Rule.RESOURCES, "bare": Rule.SPREAD_LABEL}
        with checker.trial():
            checker.add_node(planned := checker.plan_node(cluster.pools["p"], {ZONE: "c"}))
            assert (checker.room_for(job, a1, 9), checker.room_for(job, planned, 9)) == (0, 2)
        assert checker.room_for(job, a1, 9) == 1
    assert verdicts(checker) == {"a1": Rule.SPREAD, "a2": Rule.SPREAD, "bare": Rule.SPREAD_LABEL}
    with checker.trial():
        checker.remove_node(b1)
        assert checker.refusal(job, a1) is None


def test_terminating_pods_count_for_anti_affinity_but_not_for_spread():
    rules = "topology_spread: [{selector: app=web}], pod_anti_affinity: [{selector: app=web}]"
    checker = checker_for(rules, on("a1"))
    assert verdicts(checker)["a2"] is Rule.SPREAD
    [ask] = checker.cluster.jobs["old"].asks
    ask.leaving = True
    checker.ask_leaving(ask)
    assert verdicts(checker) == {"a1": Rule.POD_ANTI_AFFINITY, "bare": Rule.SPREAD_LABEL}


@pytest.mark.parametrize("port", ["http", "0", "70000", "80/icmp"])
def test_a_malformed_host_port_is_refused(port):
    with pytest.raises(ScenarioError, match=r"jobs\[j\].host_ports"):
        parse_scenario(f"jobs: [{{name: j, host_ports: ['{port}']}}]")
