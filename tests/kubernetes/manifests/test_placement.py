import pytest

from engine import simulate
from tests.importing.support import GI, jobs, refusal, said
from tests.kubernetes.manifests.support import HOSTNAME, ZONE, as_list, container, node, read, thing, web, workload
from tests.support import Mentions

REQUIRED, PREFERRED = (f"{each}DuringSchedulingIgnoredDuringExecution" for each in ("required", "preferred"))
OWN = {"matchLabels": {"app": "web"}}


def check(key, operator, *values):
    return {"key": key, "operator": operator, "values": list(values)}


def requiring(*terms):
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": list(terms)}}}


def apart(**term):
    return {"podAntiAffinity": {REQUIRED: [{"topologyKey": HOSTNAME, "labelSelector": OWN, **term}]}}


def test_node_affinity_keeps_its_terms_operators_fields_and_weights():
    first = {
        "matchExpressions": [check("zone", "NotIn", "a", "b"), check("gen", "Gt", "4"), check("old", "DoesNotExist")]
    }
    affinity = requiring(first, {"matchFields": [check("metadata.name", "In", "n1")]})
    affinity["nodeAffinity"][PREFERRED] = [{"weight": 7, "preference": {"matchExpressions": [check("ssd", "Exists")]}}]
    assert [(term.selector, term.weight) for term in web(affinity=affinity).node_affinity] == [
        ("zone notin (a,b), gen>4, !old", None),
        ("metadata.name=n1", None),
        ("ssd", 7),
    ]


@pytest.mark.parametrize("spec", [{"affinity": requiring({})}, {"nodeSelector": {"disk": "ssd"}}])
def test_a_pod_that_selects_no_node_stays_pending_and_the_report_says_so(spec):
    result = read(workload(**spec), node("n1"))
    assert simulate(result.scenario).summary()["running"] == 0
    assert said(result, "Does not add up") == Mentions("never start", "labels", "(web)")


@pytest.mark.parametrize(
    ("toleration", "text"),
    [
        ({"key": "gpu", "operator": "Exists"}, "gpu"),
        ({"key": "gpu"}, "gpu="),
        ({"key": "gpu", "value": True, "effect": "NoSchedule"}, "gpu=true:NoSchedule"),
        ({"operator": "Exists", "effect": "NoExecute"}, "*:NoExecute"),
    ],
)
def test_a_toleration_keeps_its_operator_and_effect(toleration, text):
    assert web(tolerations=[toleration]).tolerations == (text,)


def test_match_label_keys_narrow_a_rule_to_the_pods_of_one_revision():
    job = web(affinity=apart(matchLabelKeys=["pod-template-hash", "absent"]))
    assert (job.pod_anti_affinity[0].selector, job.labels["pod-template-hash"]) == (
        "app=web, pod-template-hash=web",
        "web",
    )
    assert web().labels == {"app": "web"}


def test_a_namespace_selector_becomes_the_namespaces_that_it_selects():
    spaces = [
        thing("Namespace", name, metadata={"labels": {"env": env}}) for name, env in (("a", "prod"), ("b", "dev"))
    ]
    term = apart(namespaceSelector={"matchLabels": {"env": "prod"}}, namespaces=["c"])
    assert web(*spaces, affinity=term).pod_anti_affinity[0].namespaces == ("c", "a")
    nowhere = read(
        workload(affinity=apart(namespaceSelector={"matchLabels": {"env": "x"}}), own={"replicas": 2}), node("n1")
    )
    assert simulate(nowhere.scenario).summary()["running"] == 2


def test_on_the_hosts_network_every_container_port_is_a_host_port():
    ports = [{"containerPort": 80}, {"containerPort": 53, "hostPort": 53, "protocol": "UDP", "hostIP": "10.0.0.1"}]
    assert web(containers=[container(ports=ports)]).host_ports == ("10.0.0.1:53/UDP",)
    assert web(containers=[container(ports=ports)], hostNetwork=True).host_ports == ("80", "10.0.0.1:53/UDP")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"affinity": requiring({"matchExpressions": [check("a", "Equals", "b")]})}, "not an operator"),
        ({"affinity": requiring({"matchExpressions": [check("a", "In", "b,c")]})}, "cannot be in a label"),
        ({"affinity": requiring({"matchExpressions": [check("a", "In")]})}, "values"),
        ({"affinity": apart(labelSelector={"app": "web"})}, "matchLabels"),
        ({"nodeSelector": {"disk": "!hdd"}}, "cannot be in a label"),
    ],
)
def test_a_rule_that_kubernetes_could_not_read_is_refused_by_its_line(spec, message):
    assert refusal(as_list(workload(**spec))) == Mentions("line", message)


def test_a_runtime_class_adds_its_overhead_selector_and_tolerations():
    scheduling = {"nodeSelector": {"sandbox": "yes"}, "tolerations": [{"key": "sandbox", "operator": "Exists"}]}
    kata = thing("RuntimeClass", "kata", overhead={"podFixed": {"cpu": "250m"}}, scheduling=scheduling)
    job = web(kata, runtimeClassName="kata")
    assert (job.resources, job.label_selector, job.tolerations) == ({"cpu": 1.25}, {"sandbox": "yes"}, ("sandbox",))


def test_a_pods_own_requests_replace_its_containers_sum():
    assert web(resources={"requests": {"cpu": 3}, "limits": {"memory": "1Gi"}}).resources == {"cpu": 3, "memory": GI}


def test_a_limit_range_fills_in_what_each_container_of_its_namespace_omits():
    entry = {"type": "Container", "default": {"memory": "1Gi"}, "defaultRequest": {"cpu": "200m"}, "max": {"cpu": 2}}
    limits = [thing("LimitRange", "l", space, spec={"limits": [entry]}) for space in (None, "other")]
    assert web(limits[0], containers=[container(), {"name": "bare"}]).resources == {"cpu": 1.2, "memory": 2 * GI}
    assert web(limits[1]).resources == {"cpu": 1}
    assert "LimitRange" in read(workload(containers=[container(3)]), limits[0]).scenario.ignored[0]


def test_a_service_gives_the_pods_of_a_job_their_default_spreading():
    service = thing("Service", "s", spec={"selector": {"app": "web"}})
    assert web(service, kind="Job").default_spread_selector == "app=web"


def test_stand_in_nodes_have_the_labels_zones_and_number_that_the_rules_need():
    spread = [{"maxSkew": 1, "topologyKey": ZONE, "labelSelector": OWN, "minDomains": 3}]
    affinity = apart() | requiring({"matchExpressions": [check("gen", "Gt", "4"), check("ssd", "Exists")]})
    result = read(
        workload(own={"replicas": 7}, affinity=affinity, topologySpreadConstraints=spread),
        workload(name="pinned", nodeName="n7"),
        workload("DaemonSet", "agent", containers=[container(3)]),
    )
    counts = simulate(result.scenario).snapshot()["jobs"]
    assert {name: each["pending"] for name, each in counts.items()} == {"web": 0, "pinned": 0, "agent": 0}


def test_what_is_not_modelled_stays_beside_the_results():
    spec = {"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "v"}}], "resourceClaims": [{"name": "g"}]}
    result = read(workload(**spec, schedulerName="volcano"), thing("HorizontalPodAutoscaler", "web"))
    assert jobs(result)["web"].other_scheduler == "volcano"
    kept = " ".join(result.scenario.ignored)
    assert [
        each for each in ("volumes", "resource claims", "HorizontalPod", "other_scheduler") if each not in kept
    ] == []
