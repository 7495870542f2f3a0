import base64
import gzip
import json
import re
from pathlib import Path

import pytest
import yaml

from engine import ScenarioError, simulate
from engine.importing.files import file_of, import_files
from engine.live.observed import ObservedCluster
from engine.live.trimming.kinds import cluster_role, watched_kinds
from engine.live.trimming.trimmer import anonymiser
from tests.live.objects import Canned, changed, node, pod, thing, trimmed, unschedulable, watched_kind

ROOT = Path(__file__).parents[2]
NAMES = anonymiser(b"key")
SOURCES = [
    *("faults/snapshots/*.yaml", "faults/kubernetes/*.yaml", "faults/yunikorn/*.yaml"),
    *("cases/manifests/karpenter/*spread*.yaml", "cases/manifests/kube-scheduler/*anti-affinity*.yaml"),
]


def objects_in(path):
    """As a cluster would hold them: it has no use for commands, or for the annotations that time a test."""
    documents = [each for each in yaml.safe_load_all(path.read_text()) if isinstance(each, dict) and "kind" in each]
    documents = [item for each in documents for item in each.get("items", [each])]

    def cleaned(value):
        if isinstance(value, dict):
            left_out = re.compile(r"command|args|scalescope/(?!pool|boot-time).*")
            return {key: cleaned(each) for key, each in value.items() if not left_out.fullmatch(str(key))}
        return [cleaned(each) for each in value] if isinstance(value, list) else value

    named = (each for each in cleaned(documents) if "name" in each.get("metadata", {}))
    return [each for each in named if watched_kind(each) and "cluster-autoscaler" not in each["metadata"]["name"]]


def results(objects):
    try:
        scenario = import_files([file_of("dump", objects)]).scenario
    except ScenarioError as error:  # Some of these files are meant to be refused.
        return len(error.problems)
    return simulate(scenario.model_copy(update={"duration": 600})).summary()


@pytest.mark.parametrize("pattern", SOURCES)
def test_trimmed_and_anonymised_objects_give_the_results_that_whole_ones_do(pattern):
    cases = {path.name: objects_in(path) for path in sorted((ROOT / "tests").glob(pattern))}
    # Without workloads an import makes some up, whose random runtimes are seeded by their names.
    needed = ({"Node", "NodePool"}, {"Pod", "Job", "Deployment"})
    cases = {name: each for name, each in cases.items() if all(one & {o["kind"] for o in each} for one in needed)}
    assert cases
    for name, objects in cases.items():
        whole = results(objects)
        assert (results(trimmed(objects)), results(trimmed(objects, NAMES))) == (whole, whole), name


@pytest.mark.parametrize("is_packed", [False, True])
def test_yunikorns_queues_survive_under_other_names(is_packed):
    queue = {"Name": "Falcon", "submitacl": "kim", "resources": {"max": {"vcore": 1}}, "properties": {"note": "kim"}}
    text = yaml.safe_dump({"partitions": [{"name": "default", "queues": [{"name": "root", "queues": [queue]}]}]})
    packed = {"binaryData": {"queues.yaml.gz": base64.b64encode(gzip.compress(text.encode())).decode()}}
    config = thing("ConfigMap", "yunikorn-configs", "y", **(packed if is_packed else {"data": {"queues.yaml": text}}))
    objects = [node("n1"), config, *(pod(name, labels={"queue": "root.falcon"}) for name in "ab")]
    kept = trimmed(objects, NAMES)
    assert not re.search("(?i)falcon|kim", json.dumps(kept))
    assert results(kept) == results(objects)
    assert results(kept)["pending"] == 1


@pytest.mark.parametrize(
    "status",
    [
        "time: now\nnodeGroups:\n- name: eks-falcon-1a2b\n  health: {minSize: 1, maxSize: 7, status: Healthy}",
        "NodeGroups:\n  Name:  eks-falcon-1a2b\n  Health: Healthy (ready=1 (minSize=1, maxSize=7))",
    ],
)
def test_cluster_autoscalers_node_groups_still_find_their_nodes(status):
    config = thing("ConfigMap", "cluster-autoscaler-status", "kube-system", data={"status": status})
    kept = trimmed([config, node("n1", labels={"eks.amazonaws.com/nodegroup": "falcon"}), pod("p")], NAMES)
    pools = import_files([file_of("dump", kept)]).scenario.pools
    assert [(pool.name, pool.min, pool.max) for pool in pools] == [(NAMES.name("falcon"), 1, 7)]


def test_nothing_is_kept_that_the_model_does_not_read():
    container = {"name": "main", "image": "hunter2", "args": ["hunter2"], "command": ["hunter2"], "future": "hunter2"}
    container |= {"env": [{"name": "A", "value": "hunter2"}], "resources": {"requests": {"cpu": "2"}}}
    volumes = [{"name": "hunter2", "secret": {"secretName": "hunter2"}}, {"name": "v", "hostPath": {"path": "hunter2"}}]
    marks = {"labels": {"mail": "hunter2"}, "annotations": {"note": "hunter2"}}
    whole = pod("p", containers=[container], volumes=volumes, serviceAccountName="hunter2", **marks)
    waiting = {"reason": "ErrImagePull", "message": "hunter2"}
    whole = changed(whole, podIP="hunter2", containerStatuses=[{"image": "hunter2", "state": {"waiting": waiting}}])
    template = {"metadata": marks, "spec": whole["spec"]}
    config = thing("ConfigMap", "yunikorn-configs", "y", data={"other": "hunter2", "queues.yaml": "a: hunter2"})
    kept = trimmed([whole, thing("Deployment", "d", "shop", "apps/v1", spec={"template": template}), config])
    assert "hunter2" not in json.dumps(kept)
    assert kept[0]["spec"]["containers"] == [{"name": "main", "resources": {"requests": {"cpu": "2"}}}]


def test_a_label_is_recorded_once_a_selector_looks_at_it(tmp_path):
    canned = Canned(tmp_path / "r", node("n1", labels={"disk": "ssd", "owner": "kim"}))
    path = canned.put(5, pod("p", nodeSelector={"disk": "ssd"})).close()
    before, after = (ObservedCluster(path, at).objects["Node//n1"]["metadata"]["labels"] for at in (0, 5000))
    assert after.items() - before.items() == {("disk", "ssd")}
    assert "kim" not in path.read_text()


def test_names_are_replaced_alike_in_objects_selectors_and_messages():
    said = "0/3 nodes are available: 1 node(s) had untolerated taint {acme.com/team: falcon}, 2 Insufficient {}."
    message = said.replace("{}", "nvidia.com/gpu") + ' persistentvolumeclaim "ledger-2024" not found'
    taint = {"key": "acme.com/team", "value": "falcon", "effect": "NoSchedule"}
    machine = node("ip-10-20-30-40", labels={"acme.com/team": "falcon"}, taints=[taint])
    waiting = pod("ledger-x", namespace="payroll", nodeSelector={"acme.com/team": "falcon"}, owner=("Job", "ledger"))
    machine, waiting = kept = trimmed([machine, unschedulable(waiting, message)], NAMES)

    assert not re.search("acme|falcon|ledger|payroll|20-30", json.dumps(kept))
    ((key, value),) = waiting["spec"]["nodeSelector"].items()
    assert machine["metadata"]["labels"][key] == value
    assert machine["metadata"]["labels"]["node.kubernetes.io/instance-type"] == "m5.xlarge"
    expected = said.replace("{}", "nvidia.com/gpu").replace("acme.com/team", key).replace("falcon", value)
    assert waiting["status"]["conditions"][0]["message"].startswith(expected)
    assert anonymiser(b"another").name("falcon") != value


def test_the_role_in_the_manual_covers_exactly_what_is_watched():
    block = re.search(r"```yaml\n(apiVersion: rbac.*?)```", (ROOT / "docs/watching.md").read_text(), re.DOTALL)
    role = yaml.safe_load(block[1])
    allowed = {
        (*rule["apiGroups"], resource, name, *rule["verbs"])
        for rule in role["rules"]
        for resource in rule["resources"]
        for name in rule.get("resourceNames", [""])
    }
    assert allowed == {(each.group, each.plural, each.name, "list", "watch") for each in watched_kinds()}
    assert role == cluster_role()
    assert "secrets" not in block[1]


def test_a_ray_cluster_keeps_what_chooses_and_times_its_autoscaler_and_no_other_variable():
    def variables(**values):
        return [{"name": name, "value": value} for name, value in values.items()] + [{"name": "KEY", "value": "77"}]

    container = {"name": "ray", "image": "falcon.io/ray:2.40.0-kim", "resources": {"limits": {"cpu": 1}}}
    options = {"env": variables(RAY_AUTOSCALER_RECONCILE_ALLOCATE_STATUS_TIMEOUT_S="300")}
    for own, version in ((variables(), "v1"), (variables(RAY_enable_autoscaler_v2="1"), "v2")):
        head = {"template": {"spec": {"containers": [container | {"env": own}]}}}
        spec = {"enableInTreeAutoscaling": True, "autoscalerOptions": options, "headGroupSpec": head}
        cluster = {"apiVersion": "ray.io/v1", "kind": "RayCluster", "metadata": {"name": "etl"}, "spec": spec}
        kept = trimmed([node("n1"), cluster], NAMES)
        assert not re.search("falcon|kim|KEY", json.dumps(kept))
        (entry,) = import_files([file_of("dump", kept)]).scenario.ray_clusters
        assert (entry.autoscaler.version, entry.autoscaler.allocate_timeout) == (version, 300)


@pytest.mark.parametrize("names", [None, NAMES])
def test_no_address_and_no_message_but_those_on_waiting_is_kept(names):
    said = '10.20.30.40:443, [fd00::77]:443: Post "https://falcon.eks.amazonaws.com/api": lookup falcon.lan'
    log = {"status": "True", "message": "Job failed, last available logs: falcon"}
    ended = {"conditions": [log | {"type": each} for each in ("Finished", "Evicted", "DisruptionTarget")]}
    queues = {"partitions": [{"queues": [{"name": "root", "properties": {"application.owner": "falcon"}}]}]}
    objects = [
        unschedulable(pod("p"), said),
        changed(pod("q"), **ended),
        thing("Workload", "w", "shop", "kueue.x-k8s.io/v1beta2", status=ended),
        thing("ConfigMap", "yunikorn-configs", "y", data={"queues.yaml": json.dumps(queues)}),
    ]
    kept = trimmed(objects, names)
    assert not re.search(r"falcon|20\.30|fd00|logs", json.dumps(kept))
    assert [each["type"] for each in kept[2]["status"]["conditions"]] == ["Finished", "Evicted"]


def test_a_name_inside_a_key_of_a_public_domain_is_replaced_too():
    own = ["node.kubernetes.io/falcon", "feature.node.kubernetes.io/falcon", "falcon.storageclass.storage.k8s.io/size"]
    assert not any("falcon" in NAMES.key(each) for each in own)
    known = [f"node.kubernetes.io/{each}" for each in ("not-ready", "unreachable", "disk-pressure", "instance-type")]
    known += ["jobset.sigs.k8s.io/jobset-name", "node.cloudprovider.kubernetes.io/uninitialized", "nvidia.com/gpu"]
    assert list(map(NAMES.key, known)) == known


def test_objects_keep_their_order_when_a_selector_makes_a_label_count():
    objects = [node("n1"), node("n2", labels={"disk": "ssd"}), pod("a"), pod("b", nodeSelector={"disk": "ssd"})]
    assert [each["metadata"]["name"] for each in trimmed(objects)] == ["n1", "n2", "a", "b"]


@pytest.mark.parametrize(
    ("kind", "api", "spec"),
    [
        ("EC2NodeClass", "karpenter.k8s.aws/v1", {"ephemeralStorage": {"size": "200Gi"}}),
        ("ClusterQueue", "kueue.x-k8s.io/v1beta2", {"concurrentAdmissionPolicy": {"migration": {"mode": "Try"}}}),
        ("RayService", "ray.io/v1", {"suspend": True}),
    ],
)
def test_rare_fields_that_an_import_reads_are_kept(kind, api, spec):
    assert trimmed([thing(kind, "own", api=api, spec=spec)], NAMES)[0]["spec"] == spec


def test_a_ray_service_that_does_not_serve_yet_keeps_the_name_of_its_cluster():
    status = {"pendingServiceStatus": {"rayClusterName": "web-x7"}}
    (kept,) = trimmed([thing("RayService", "web", "shop", "ray.io/v1", status=status)])
    assert kept.get("status") == status
