from pathlib import Path

import pytest
import yaml

from engine import ScenarioError, load_scenario, parse_scenario, simulate, with_settings
from engine.exporting.files import export
from engine.scenario.editing.unused_labels import without_unused_labels
from tests.formats.support import changed_lines
from tests.importing.support import imported, jobs
from tests.kubernetes.manifests.support import as_list, dumped, node, thing
from tests.support import Mentions

MINE = """\
# The shop's front end.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 3   # agreed in May
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web, owner-email: ann.example.com}
    spec:
      nodeSelector:
        workload: apis   # a typo
      tolerations:
        - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule   # strict
          labelSelector:
            matchLabels: {app: web}
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: proxy
          resources:
            requests: {cpu: 100m}
        - name: main
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {cpu: "2", memory: 512Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web, namespace: shop}
spec:
  minAvailable: 3
  selector:
    matchLabels: {app: web}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: shop, namespace: shop}
spec:
  hard:
    requests.cpu: "8"
    services: "5"
"""
LIMIT_RANGE = thing("LimitRange", "l", "shop", spec={"limits": [{"type": "Container", "default": {"memory": "1Gi"}}]})
PRIORITY = as_list(thing("PriorityClass", "usual", value=10, globalDefault=True))
INJECTED = as_list(node("n1"), dumped("web-1", "n1", "Deployment/web", cpu=2, namespace="shop"))


def tuned(settings, *others, text=MINE):
    scenario = with_settings(imported(text, *others).scenario, settings)
    return export(scenario, "kubernetes", ("mine.yaml", text.encode()))


@pytest.mark.parametrize("others", [(), (as_list(LIMIT_RANGE),), (PRIORITY,), (INJECTED,)], ids=range(4))
def test_an_untuned_scenario_gives_the_manifests_back_whatever_they_were_imported_with(others):
    result = tuned({}, *others)
    assert (result.text, result.notes) == (MINE, [])


def test_a_scenario_from_a_link_leaves_the_labels_that_the_link_dropped():
    shared = without_unused_labels(imported(MINE).scenario)
    assert export(shared, "kubernetes", ("mine.yaml", MINE.encode())).text == MINE


@pytest.mark.parametrize(
    ("path", "value", "lines"),
    [
        ("jobs[web].count", 5, ["-replicas: 3   # agreed in May", "+replicas: 5   # agreed in May"]),
        ("jobs[web].label_selector.workload", "api", ["-workload: apis   # a typo", "+workload: api   # a typo"]),
        ("jobs[web].topology_spread[0].max_skew", 2, ["-- maxSkew: 1", "+- maxSkew: 2"]),
        (
            "jobs[web].resources.cpu",
            0.35,
            ["-requests: {cpu: 500m, memory: 512Mi}", "+requests: {cpu: 250m, memory: 512Mi}"],
        ),
        ("disruption_budgets[web].min_available", "50%", ["-minAvailable: 3", '+minAvailable: "50%"']),
        ("resource_quotas[shop].hard.cpu", 16, ['-requests.cpu: "8"', '+requests.cpu: "16"']),
    ],
)
def test_only_the_tuned_value_changes_in_a_persons_own_file(path, value, lines):
    result = tuned({path: value})
    assert (changed_lines(MINE, result.text), result.notes) == (lines, [])


def test_a_limit_follows_its_request_if_it_was_equal_or_would_be_passed():
    text = tuned({"jobs[web].resources": {"cpu": 3.1, "memory": "1Gi", "gpu": 1}}).text
    assert yaml.safe_load(text.partition("---")[0])["spec"]["template"]["spec"]["containers"][1]["resources"] == {
        "requests": {"cpu": 3, "memory": "1024Mi"},
        "limits": {"cpu": "3", "memory": "1024Mi", "nvidia.com/gpu": 1},
    }


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("tolerations", ["gpu:NoSchedule", "team=ml", "*"]),
        ("node_affinity", [{"selector": "gen>4, metadata.name!=n1"}, {"selector": "!spot", "weight": 5}]),
        ("pod_anti_affinity", [{"selector": "app in (a,b)", "namespaces": ["*"]}]),
        ("topology_spread", []),
        ("host_ports", ["80", "10.0.0.1:53/UDP"]),
        ("do_not_disrupt", True),
        ("grace_period", 5),
    ],
)
def test_a_tuned_rule_imports_back_and_the_comments_around_it_stay(field, value):
    scenario = with_settings(imported(MINE).scenario, {f"jobs[web].{field}": value})
    text = export(scenario, "kubernetes", ("mine.yaml", MINE.encode())).text
    assert getattr(jobs(imported(text))["web"], field) == getattr(scenario.jobs[0], field)
    assert [each for each in ("# The shop's", "# agreed in May", "tolerationSeconds: 30") if each not in text] == []


def test_what_came_from_a_limit_range_or_a_dump_stays_out_when_something_else_is_tuned():
    for other in (as_list(LIMIT_RANGE), INJECTED):
        result = tuned({"jobs[web].count": 5}, other)
        assert len(result.changes) == 1
        assert "jobs[web].resources.memory" in result.left_out


def test_a_priority_that_no_class_of_the_file_has_gets_a_note():
    result = tuned({"jobs[web].priority": 7})
    assert (result.text, result.notes) == (MINE, [Mentions("Priority", "web")])


def test_the_executors_of_a_spark_application_are_written():
    text = "kind: SparkApplication\nmetadata: {name: etl}\nspec:\n  driver: {cores: 1}\n  executor: {instances: 2}\n"
    assert "executor: {instances: 6}" in tuned({"jobs[etl-executor].count": 6}, text=text).text


def test_a_file_that_holds_none_of_the_scenarios_objects_is_refused():
    with pytest.raises(ScenarioError, match="none of this file's objects"):
        export(load_scenario("three-teams"), "kubernetes", ("mine.yaml", MINE.encode()))


def counts(scenario, times):
    snapshots = simulate(with_settings(scenario, {"duration": times[-1]})).snapshots(times)
    return [snapshot["jobs"] for snapshot in snapshots]


CASES = sorted((Path(__file__).parents[2] / "cases/manifests/kube-scheduler").glob("*.yaml"))


@pytest.mark.parametrize(
    "case", [each for each in CASES if "KubeSchedulerC" not in each.read_text()][::3], ids=lambda each: each.stem
)
def test_new_manifests_import_back_to_the_same_result(case):
    scenario = imported(case.read_text("utf-8").partition("\n---\n")[2]).scenario
    result = export(scenario, "kubernetes")
    assert counts(imported(result.text).scenario, [8, 60]) == counts(scenario, [8, 60])
    assert not [note for note in result.notes if "no place" in note or "can only give" in note]


def test_a_written_scenario_gets_controllers_selectors_and_a_note_on_what_manifests_cannot_say():
    scenario = parse_scenario("""
    scheduler: {kind: kube-scheduler}
    pools: [{name: general, resources: {cpu: 4}, initial: 3, zones: [a, b, c], labels: {disk: ssd}}]
    jobs:
      - {name: web, count: 4, pod_anti_affinity: [{}], label_selector: {disk: '!hdd'}, max_unavailable: 1}
      - {name: batch, count: 12, runtime: 1m, at: 10s, checkpoint_every: 10s}
    actions: [{at: 30s, do: cancel, job: web}]
    """)
    result = export(scenario, "kubernetes")
    again = imported(result.text).scenario
    assert counts(again, [20, 200]) == counts(scenario, [20, 200])
    assert ([pool.name for pool in again.pools], again.disruption_budgets[0].max_unavailable) == (["general"], "1")
    assert Mentions("no place", "Checkpoint every (batch)") in result.notes


def test_a_dumped_pods_revision_is_never_written_into_the_manifest():
    hashed = {"matchLabels": {"app": "web", "pod-template-hash": "5d9"}}
    spread = [{"maxSkew": 1, "topologyKey": "topology.kubernetes.io/zone", "labelSelector": hashed}]
    dump = as_list(
        node("n1"), dumped("web-1", "n1", "Deployment/web", namespace="shop", topologySpreadConstraints=spread)
    )
    scenario = with_settings(imported(MINE, dump).scenario, {"jobs[web].topology_spread[0].max_skew": 2})
    result = export(without_unused_labels(scenario), "kubernetes", ("mine.yaml", MINE.encode()))
    assert changed_lines(MINE, result.text) == ["-- maxSkew: 1", "+- maxSkew: 2"]
    assert "5d9" not in export(scenario, "kubernetes").text


def test_limits_that_a_quota_bounds_are_written_with_the_quota():
    text = MINE.replace('services: "5"', 'limits.cpu: "9"').replace(
        "{cpu: 100m}", "{cpu: 100m}\n            limits: {cpu: 1}"
    )
    result = tuned({"jobs[web].limits.cpu": 2, "resource_quotas[shop].limits.cpu": 12}, text=text)
    assert [line for line in changed_lines(text, result.text) if line[0] == "+"] == [
        '+limits: {cpu: "1", memory: 512Mi}',
        '+limits.cpu: "12"',
    ]
