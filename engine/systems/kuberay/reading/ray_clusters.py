"""KubeRay's RayCluster, RayJob and RayService: a Ray cluster of its own, or pods among NodePools and queues."""

from typing import Any

from ....formats.found import Data, Found, Reader
from ....formats.values import Value
from ....kubernetes.manifests.pods import add_pods, application_of
from ....notation.phrases import counted
from ...ray.reading.clusters import USUAL_CPUS, release, set_cluster
from .validation import check_cluster
from .worker_groups import counts, hosts, ray_container, ray_resources, uncounted_devices, v2_variable

HEAD_POOL = "headgroup"
"""KubeRay's own name for it. Only an autoscaler has a head, so that of a cluster without one is a pool of one node."""
CONSERVATIVE_SPEED, DEFAULT_SPEED = 1, 1000
INTERVAL_VARIABLE = "AUTOSCALER_UPDATE_INTERVAL_S"

_CLUSTER_AT = {
    "RayCluster": ("spec",),
    "RayJob": ("spec", "rayClusterSpec"),
    "RayService": ("spec", "rayClusterConfig"),
    "RayCronJob": ("spec", "jobTemplate", "rayClusterSpec"),
}
_FIRST_WITH_V2 = (2, 47)
_GANG_LABEL = "ray.io/gang-scheduling-enabled"


def _recognises(document: dict[Any, Any]) -> bool:
    return str(document.get("kind")) in _CLUSTER_AT


def cluster_spec(document: Value) -> Value:
    spec = document
    for key in _CLUSTER_AT[document["kind"].text()]:
        spec = spec[key]
    return spec


def _read(document: Value, found: Found) -> None:
    kind, spec, metadata = document["kind"].text(), cluster_spec(document), document["metadata"]
    name = (metadata["name"] or metadata["generateName"]).text("ray").removesuffix("-")
    if not spec and document["spec"]["clusterSelector"]:
        found.report.ignored("A RayJob that runs on a cluster described elsewhere. Import that RayCluster.", name)
        return
    if spec["podTypes"]:
        raise spec["podTypes"].refuse(
            "This is for the operator before KubeRay. Use headGroupSpec and workerGroupSpecs."
        )
    spec.required("a cluster with a headGroupSpec")["headGroupSpec"].required("a group with a pod template")
    groups = counted(len(list(spec["workerGroupSpecs"])), "worker group")
    if found.is_kubernetes:
        _as_pods(document, spec, name, found)
        found.report.read(f"The {kind} {name}, as pods of a head and {groups}.", document.source.file)
    else:
        found.report.read(f"The {kind} {name}, with {groups}.", document.source.file)
        _as_cluster(spec, name, metadata["namespace"].text(), found)
        if kind != "RayCluster":
            work = "The Serve applications" if kind == "RayService" else "The entrypoint"
            found.report.ignored(f"{work}: what a program asks of Ray shows only when it runs.", name)
    check_cluster(document, spec, found.report)
    if spec["suspend"].flag() or document["spec"]["suspend"].flag():
        found.report.assumed("A suspended cluster has been resumed.", name)
    if kind == "RayCronJob":
        found.report.ignored("A RayCronJob's schedule: it runs once.", name)


def _group_name(group: Value) -> str:
    return group["groupName"].required("groupName: workers").text()


def _as_pods(document: Value, spec: Value, name: str, found: Found) -> None:
    ends = document["kind"].text() in ("RayJob", "RayCronJob")
    is_gang = _GANG_LABEL in document["metadata"]["labels"]
    members: list[tuple[str, Value, Data]] = [("head", spec["headGroupSpec"], {"initial": 1, "min": 1})]
    members += [(_group_name(group), group, counts(group)) for group in spec["workerGroupSpecs"]]
    if is_gang and not all(sizes["min"] for _, _, sizes in members):
        is_gang = False
        sentence = "A worker group with a minReplicas of 0 makes YuniKorn ignore all task groups, so there is no gang."
        found.report.differs(sentence, name)
    status = document["status"]
    cluster = status["rayClusterStatus"] or status["activeServiceStatus"]["rayClusterStatus"] or status
    for index, (member, group, sizes) in enumerate(members):
        job = add_pods(
            found,
            owner=document,
            template=group["template"],
            name=f"{name}-{member}",
            count=sizes["initial"],
            members=sizes["min"],
            application=application_of(document, name),
            driver=index == 0,
            gang=is_gang,
            runtime=None if ends else "forever",
        )
        found.jobs[job].data["already_running"] = cluster["state"].text() == "ready"
    sentence = (
        "Ray's own scaling: beside NodePools or queues, a Ray cluster is pods in its queue, as many as its replicas."
    )
    found.report.ignored(sentence, name)
    if ends:
        found.report.ignored("The small pod that submits a RayJob.", name)


def _as_cluster(spec: Value, name: str, namespace: str, found: Found) -> None:
    head, cluster = spec["headGroupSpec"], f"{namespace}.{name}" if namespace else name
    if spec["enableInTreeAutoscaling"].flag():
        set_cluster(found, spec, name, _autoscaler(spec, found))
        found.report.ignored("The head's price, which the file does not give.")
    else:
        set_cluster(found, spec, name, {"kind": "none"})
        pool = _add_pool(head, _pool_name(HEAD_POOL, cluster, found), {"min": 1, "max": 1, "initial": 1}, found)
        sentence = f"enableInTreeAutoscaling is off, so nothing scales, and the head is the pool {pool}."
        found.report.read(sentence, name)
    for group in spec["workerGroupSpecs"]:
        pool = _add_pool(group, _pool_name(_group_name(group), cluster, found), counts(group), found)
        if hosts(group) > 1:
            found.report.ignored("That the hosts of one replica come and go together: each is a node.", pool)
    found.report.assumed("Kubernetes always has room for Ray's pods, as no NodePools or queues came with them.")


def _pool_name(group: str, cluster: str, found: Found) -> str:
    """Where clusters share a group's name, the later pool is named after its cluster, by which an export finds it."""
    own = f"{cluster}.{group}"
    if own in found.known_pools or (group in found.pools and f"{group}-2" not in found.known_pools):
        found.report.assumed("A group whose name another cluster has too is named after its cluster.", own)
        return own
    return group


def _add_pool(group: Value, name: str, sizes: Data, found: Found) -> str:
    resources, timeout = ray_resources(group), group["idleTimeoutSeconds"]
    pool = {
        "name": name,
        "resources": {"cpu": USUAL_CPUS} | resources,
        "labels": group["labels"].texts(),
        "idle_timeout": timeout.duration() if timeout else None,
        "priority": group["priority"].whole(),
    }
    name = found.add_pool(group, pool | sizes)
    for device in uncounted_devices(group):
        found.report.skipped("Devices that a worker group does not declare to Ray as resources.", f"{device} of {name}")
    if "cpu" not in resources:
        _assume_cpus(f"pools[{name}].resources", name, found)
    return name


def _assume_cpus(path: str, name: str, found: Found) -> None:
    found.stand_ins.append(path)
    found.report.assumed(f"A node whose CPUs the file does not give has {USUAL_CPUS}.", name)


def _autoscaler(spec: Value, found: Found) -> Data:
    options, head = spec["autoscalerOptions"], ray_resources(spec["headGroupSpec"])
    if "cpu" not in head:
        _assume_cpus("autoscaler.head", HEAD_POOL, found)
    variables = {each["name"].text(): each["value"] for each in options["env"]}
    interval = variables.pop(INTERVAL_VARIABLE, None)
    for variable in (each for each in variables if each.startswith("AUTOSCALER_")):
        found.report.ignored("An environment variable that tunes the autoscaler.", variable)
    is_conservative = options["upscalingMode"].text().lower() == "conservative"
    return {
        "kind": "ray",
        "version": _version(spec, found),
        "head": {"cpu": USUAL_CPUS} | head,
        "idle_timeout": options["idleTimeoutSeconds"].duration(60),
        "upscaling_speed": CONSERVATIVE_SPEED if is_conservative else DEFAULT_SPEED,
        "interval": interval.duration() if interval else None,
    }


def _version(spec: Value, found: Found) -> str:
    if named := spec["autoscalerOptions"]["version"]:
        return named.text()
    if (is_v2 := v2_variable(spec)) is not None:
        return "v2" if is_v2 else "v1"
    container = ray_container(spec["headGroupSpec"])
    number = release(spec["rayVersion"].text()) or release(container["image"].text().rpartition(":")[2])
    version = "v1" if number and number < _FIRST_WITH_V2 else "v2"
    found.report.assumed(f"Ray's autoscaler is version {version}, the default for {'its' if number else 'a new'} Ray.")
    return version


KUBERAY = Reader("KubeRay RayCluster, RayJob or RayService", _recognises, _read, late=True)
