"""What the real system would refuse or take no notice of is reported as such."""

import json

import pytest

from engine import simulate, with_settings
from tests.formats.support import BETA_NODE_POOL, LAUNCHER, NODE_POOL, PROVISIONER, QUEUES, RAY_CLUSTER, pools
from tests.importing.support import imported, jobs, pod, queues, refusal, said

GCP = """
provider: {type: gcp}
cluster_name: lab
head_node_type: head
available_node_types:
  head: {resources: {}, node_config: {machineType: n1-standard-2}}
  worker: {resources: {CPU: 4}, node_config: {machineType: g2-standard-4}}
  slice: {resources: {CPU: 120, TPU: 4}, node_config: {acceleratorConfig: {type: V4, topology: 2x2x2}}}
"""


def queue_file(*children, root="submitacl: '*'", rules=""):
    return (
        f"partitions: [{{name: default, placementrules: [{rules}], "
        f"queues: [{{name: root, {root}, queues: [{', '.join(children)}]}}]}}]"
    )


def vertex(**machine):
    workers = {"id": "workers", "machineSpec": {"machineType": "n1-standard-8", **machine}, "replicaCount": 2}
    return json.dumps({"resourcePools": [{"id": "head"}, workers], "resourceRuntimeSpec": {"raySpec": {}}})


@pytest.mark.parametrize(
    "text",
    [
        QUEUES,
        LAUNCHER,
        LAUNCHER.replace("        resources: {}\n", ""),
        GCP,
        RAY_CLUSTER,
        NODE_POOL,
        BETA_NODE_POOL,
        PROVISIONER,
        vertex(acceleratorType=5, acceleratorCount=2),
        queue_file("{name: a, parent: true}", rules="{name: tag, value: namespace, parent: {name: fixed, value: a}}"),
    ],
)
def test_a_file_that_the_real_system_takes_gets_no_complaint(text):
    assert said(imported(text), "Does not add up") == ""


@pytest.mark.parametrize(
    ("text", "word"),
    [
        (queue_file("{name: a, maxApplications: 2}"), "maxapplications"),
        (queue_file("{name: a, colour: red}"), "colour"),
        (queue_file("{name: a}") + "\nversion: 2", "version"),
        (queue_file("{name: a}", rules="{name: provided, Create: true}"), "spelt create"),
        (queue_file("{name: a, resources: {max: {vcore: 0.5}}}"), "whole number"),
        (queue_file("{name: a, resources: {max: {memory: 16GB}}}"), "whole number"),
        (queue_file("{name: a, submitacl: 'ann, bob staff'}"), "one space"),
        (queue_file("{name: a, limits: [{maxapplications: 1}]}"), "no users"),
        (queue_file("{name: a, limits: [{groups: ['*'], maxapplications: 1}]}"), "named group"),
        (queue_file("{name: a, maxapplications: 1, limits: [{users: [u], maxapplications: 2}]}"), "above the limit"),
        (queue_file("{name: a}", rules="{name: fixed, value: root.b}"), "not listed"),
        (queue_file("{name: a, parent: true}", rules="{name: fixed, value: a}"), "parent queue"),
        (queue_file("{name: a}", rules="{name: fixed, value: root.a.b, create: true}"), "below a leaf"),
        (queue_file("{name: a}", rules="{name: user, parent: {name: fixed, value: a}}"), "parent: true"),
        (queue_file("{name: a}", rules="{name: tag}"), "no value"),
        (LAUNCHER.replace("max_workers: 3", "max_worker: 3"), "perhaps for max_workers"),
        (LAUNCHER.replace("idle_timeout_minutes", "idle_timeout"), "perhaps for idle_timeout_minutes"),
        (LAUNCHER.replace('"CPU": 3', '"CPU": 2.5'), "whole numbers"),
        (GCP.replace("resources: {}, ", ""), "needs resources"),
        (LAUNCHER + "initial_workers: 2\n", "before 2.0"),
        (RAY_CLUSTER.replace("maxReplicas", "maxReplica"), "perhaps for maxReplicas"),
        (RAY_CLUSTER.replace('num-cpus: "0"', "num-cpus: 0"), "quotes"),
        (RAY_CLUSTER.replace("replicas: 2", "idleTimeoutSeconds: 30"), "version: v2"),
        (RAY_CLUSTER.replace("replicas: 2", "priority: 3"), "2.56"),
        (RAY_CLUSTER.replace("replicas: 2", "suspend: true"), "suspended"),
        (
            RAY_CLUSTER.replace("rayStartParams: {}", "rayStartParams: {memory: '9'}\n      resources: {CPU: '1'}"),
            "both",
        ),
        (RAY_CLUSTER + "  autoscalerOptions: {upscalingMode: conservative}\n", "upscalingMode"),
        (NODE_POOL.replace("  limits:", "  replicas: 2\n  limits:"), "replicas"),
        (NODE_POOL.replace("WhenEmpty", "WhenUnderutilized"), "consolidationPolicy"),
        (NODE_POOL.replace("consolidateAfter: 2m", "consolidateAfter: 1d"), "whole hours"),
        (NODE_POOL.replace("consolidateAfter: 2m", "expireAfter: 24h"), "expireAfter"),
        (NODE_POOL.replace("consolidateAfter: 2m", "budgets: [{nodes: 5}]"), "quotes"),
        (NODE_POOL.replace("      requirements:", "      taints: [{key: a}]\n      requirements:"), "effect"),
        (NODE_POOL.replace("consolidateAfter: 2m", ""), "needs consolidateAfter"),
        (NODE_POOL.replace("group: karpenter.k8s.aws, ", ""), "nodeClassRef"),
        (BETA_NODE_POOL.replace("WhenEmpty", "WhenUnderutilized"), "consolidateAfter"),
        (PROVISIONER + "  consolidation: {enabled: true}\n", "ttlSecondsAfterEmpty"),
        (vertex(acceleratorType="nvidia-tesla-t4", acceleratorCount=1), "spelt like"),
        (vertex(acceleratorType="NVIDIA_L4", acceleratorCount=1), "machineType"),
        (vertex(machineType="g2-standard-4", acceleratorType=11, acceleratorCount=2), "must be 1"),
    ],
)
def test_a_file_that_the_real_system_refuses_imports_with_the_reason_and_keeps_the_doubt(text, word):
    result = imported(text)
    assert any(word in line and "would refuse" in line for line in result.report.lines("Does not add up"))
    assert "would refuse" in result.scenario.ignored[0]


def test_a_queue_limit_under_a_name_that_no_pod_asks_for_limits_nothing():
    result = imported(queue_file("{name: a, resources: {max: {cpu: 4, gpu: 1, Memory: 1G, vcore: 9}}}"))
    assert queues(result)["root.a"].max == {"cpu": 9}
    assert all(name in said(result, "Does not add up") for name in ("vcore", "nvidia.com/gpu", "called memory"))


def test_limits_and_resources_under_the_wrong_name_count_for_neither_karpenter_nor_ray():
    assert pools(imported(NODE_POOL.replace('cpu: "200"', "gpu: 4")).scenario)["batch"].limits == {}
    assert pools(imported(LAUNCHER.replace('"CPU": 3', '"cpu": 3')).scenario)["gpu"].resources["cpu"] == 4


def test_only_queues_with_no_access_list_on_the_way_up_are_reported_as_closed():
    text = queue_file("{name: a, adminacl: '*', queues: [{name: x}]}", "{name: b}", root="parent: true")
    [line] = imported(text).scenario.ignored
    assert "reject" in line
    assert ("root.b" in line, "root.a" in line) == (True, False)


def test_an_access_list_below_an_open_root_changes_nothing():
    assert imported(queue_file("{name: a, submitacl: ann}")).scenario.ignored == ()


def test_a_rule_whose_queue_lets_nobody_in_passes_the_pod_to_the_next():
    rules = "{name: provided}, {name: fixed, value: root.b}"
    text = queue_file("{name: a}", "{name: b, submitacl: '*'}", root="parent: true", rules=rules)
    assert jobs(imported(text, pod(metadata="labels: {queue: root.a}")))["p"].queue == "root.b"


def test_no_queue_is_created_below_a_leaf():
    text = queue_file("{name: a}", rules="{name: provided, create: true}")
    assert "would reject" in said(imported(text, pod(metadata="labels: {queue: root.a.b}")), "Does not add up")


def test_a_child_template_on_a_leaf_makes_no_queues():
    result = imported(queue_file("{name: a, childtemplate: {maxapplications: 2}}"))
    assert list(queues(result)) == ["root.a"]
    assert "parent: true" in said(result, "Does not add up")


def running(scenario, **resources):
    settings = {"duration": "10m", "jobs": [{"name": "task", "resources": resources}]}
    return simulate(with_settings(scenario, settings)).snapshots([600])[0]["jobs"]["task"]["running"]


def test_on_gcp_ray_adds_workers_only_for_what_they_declare_but_the_head_offers_what_it_has():
    scenario = imported(GCP).scenario
    assert [running(scenario, **ask) for ask in ({"cpu": 4}, {"gpu": 1}, {"memory": "8Gi"})] == [1, 0, 0]
    assert running(scenario, memory="1Gi") == running(scenario, **{"TPU-v4-16-head": 1}) == 1
    assert any("GPU" in line and "worker" in line for line in scenario.ignored)


def test_on_aws_ray_adds_the_accelerators_of_the_instance_type():
    assert pools(imported(LAUNCHER).scenario)["gpu"].resources["accelerator_type:A10G"] == 1
    assert pools(imported(LAUNCHER.replace("g5.x", "inf2.x")).scenario)["gpu"].resources["neuron_cores"] == 2


@pytest.mark.parametrize(("number", "name"), [(2, "P100"), ("3", "V100"), (4, "P4"), (5, "T4")])
def test_the_vertex_sdks_numbers_are_read_as_its_accelerators(number, name):
    scenario = imported(vertex(acceleratorType=number, acceleratorCount=1)).scenario
    assert pools(scenario)["workers"].accelerator_type == f"NVIDIA_TESLA_{name}"


@pytest.mark.parametrize("kind", [0, 99, "T4"])
def test_an_accelerator_that_vertex_does_not_have_is_refused_with_a_remedy(kind):
    assert "NVIDIA_TESLA_T4" in refusal(vertex(acceleratorType=kind, acceleratorCount=1))
