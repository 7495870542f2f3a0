"""KubeRay's RayCluster, RayJob and RayService: a Ray cluster of its own, or pods among NodePools and queues."""

from ....formats import Data, Found, Reader, Value
from ....formats.importers import of_kind
from ....kubernetes.manifests.jobs import add_pods, pod_job
from ....kubernetes.manifests.objects import Identity, identity, namespace_of
from ....kubernetes.manifests.pods import Manifests, Pod, application_of, as_metadata, job_name
from ....kubernetes.manifests.requests import request_fields
from ....notation.durations import parse_duration
from ....notation.phrases import counted
from ...ray.reading import clusters
from ...ray.reading.clusters import HEAD_POOL, NO_HEAD_PRICE, RAY_CLUSTER, release
from .validation import check_cluster
from .worker_groups import counts, hosts, ray_container, ray_resources, uncounted_devices, v2_variable

CONSERVATIVE_SPEED, DEFAULT_SPEED = 1, 1000
INTERVAL_VARIABLE = "AUTOSCALER_UPDATE_INTERVAL_S"
CLUSTER_LABEL, GROUP_LABEL, NODE_TYPE_LABEL = "ray.io/cluster", "ray.io/group", "ray.io/node-type"

_CLUSTER_AT = {
    "RayCluster": ("spec",),
    "RayJob": ("spec", "rayClusterSpec"),
    "RayService": ("spec", "rayClusterConfig"),
    "RayCronJob": ("spec", "jobTemplate", "rayClusterSpec"),
}
_FIRST_WITH_V2 = (2, 47)
_GANG_LABEL = "ray.io/gang-scheduling-enabled"


def cluster_spec(document: Value) -> Value:
    return document.at(*_CLUSTER_AT[document["kind"].text()])


def cluster_name_of(document: Value) -> str:
    return (document["metadata"]["name"] or document["metadata"]["generateName"]).text("ray").removesuffix("-")


def running_cluster(document: Value) -> Identity:
    """The RayCluster that owns its pods."""
    name = (document["status"]["activeServiceStatus"] or document["status"])["rayClusterName"].text()
    return Identity("RayCluster", namespace_of(document), name) if name else identity(document)


def _read(document: Value, found: Found) -> None:
    kind, spec, name = document["kind"].text(), cluster_spec(document), cluster_name_of(document)
    if not spec and document["spec"]["clusterSelector"]:
        found.report.ignored("A RayJob that runs on an existing cluster is left out. Import that RayCluster.", name)
        return
    if spec["podTypes"]:
        raise spec["podTypes"].refuse("This key is from before KubeRay. Use headGroupSpec and workerGroupSpecs.")
    spec.required("a cluster with a headGroupSpec")["headGroupSpec"].required("a group with a pod template")
    groups = counted(len(list(spec["workerGroupSpecs"])), "worker group")
    found.report.subjects[RAY_CLUSTER] = False
    if found.is_kubernetes and running_cluster(document) in found.shared(Manifests).with_listed_pods:
        found.report.ignored(f"{RAY_CLUSTER} does not scale beside Kubernetes' nodes. It keeps its listed pods.", name)
        return
    if found.is_kubernetes:
        names = _as_pods(document, spec, name, found)
        found.report.read(f"The {kind} {name} becomes the pods of a head and {groups}.", document.source.file)
    else:
        found.report.read(f"The {kind} {name} has {groups}.", document.source.file)
        names = _as_cluster(spec, name, document["metadata"]["namespace"].text(), found)
        if kind != "RayCluster":
            work = "Serve applications are" if kind == "RayService" else "entrypoint is"
            found.report.ignored(f"{RAY_CLUSTER}'s {work} not run here, so its tasks are not in the workload.", name)
    check_cluster(document, spec, names, found.report)
    if spec["suspend"].flag() or document["spec"]["suspend"].flag():
        found.report.assumed("A suspended cluster is resumed at 0s.", name)
    if kind == "RayCronJob":
        found.report.ignored(f"{RAY_CLUSTER} of a RayCronJob runs only once, whatever its schedule.", name)


def _group_name(group: Value) -> str:
    return group["groupName"].required("groupName: workers").text()


def _as_pods(document: Value, spec: Value, name: str, found: Found) -> list[str]:
    """Gives the names of the jobs, the head's first."""
    ends, labels = document["kind"].text() in ("RayJob", "RayCronJob"), document["metadata"]["labels"]
    is_gang, status, jobs = _GANG_LABEL in labels, document["status"], list[str]()
    members: list[tuple[str, Value, Data]] = [("head", spec["headGroupSpec"], {"initial": 1, "min": 1})]
    members += [(_group_name(group), group, counts(group)) for group in spec["workerGroupSpecs"]]
    if is_gang and not all(sizes["min"] for _, _, sizes in members):
        is_gang = False
        sentence = "A worker group with a minReplicas of 0 makes YuniKorn ignore all task groups, so there is no gang."
        found.report.warning(sentence, name)
    cluster = status["rayClusterStatus"] or status["activeServiceStatus"]["rayClusterStatus"] or status
    for member, group, sizes in members:
        template = group["template"]
        added = {
            CLUSTER_LABEL: name,
            NODE_TYPE_LABEL: "worker" if jobs else "head",
            GROUP_LABEL: member if jobs else "headgroup",
        }
        title = job_name(namespace_of(document), f"{name}-{member}", found)
        pod = Pod(title, document, [template["metadata"], as_metadata(labels)], template["spec"], added)
        job = pod_job(pod, found) | request_fields(pod, found) | {"count": sizes["initial"]}
        job |= {"driver": not jobs, "runtime": None if ends else "forever"}
        job["application"] = job.get("application") or application_of(document, name)
        job["already_running"] = cluster["state"].text() == "ready"
        if is_gang:  # The operator writes the task groups, each with the group's minReplicas as its minMember.
            job |= {"gang": True, "gang_members": None if sizes["min"] == sizes["initial"] else sizes["min"]}
        jobs.append(add_pods(found, template, pod, job))
    found.report.ignored(
        f"{RAY_CLUSTER} does not scale beside NodePools, nodes or queues. It keeps its replicas.", name
    )
    if ends:
        found.report.ignored(f"{RAY_CLUSTER} of a RayJob comes without the small pod that submits the job.", name)
    return jobs


def _as_cluster(spec: Value, name: str, namespace: str, found: Found) -> list[str]:
    """Gives the names of the pools, after the head's, which is empty unless the head is a pool."""
    head, cluster, pools = spec["headGroupSpec"], f"{namespace}.{name}" if namespace else name, [""]
    if spec["enableInTreeAutoscaling"].flag():
        clusters.set_cluster(found, spec, name, _autoscaler(spec, found))
        found.report.ignored(NO_HEAD_PRICE)
    else:
        clusters.set_cluster(found, spec, name, {"kind": "none"})
        pools = [_add_pool(head, _pool_name(HEAD_POOL, cluster, found), {"min": 1, "max": 1, "initial": 1}, found)]
        found.report.read(f"enableInTreeAutoscaling is off, so nothing scales, and the head is pool {pools[0]}.", name)
    for group in spec["workerGroupSpecs"]:
        pools.append(_add_pool(group, _pool_name(_group_name(group), cluster, found), counts(group), found))
        if hosts(group) > 1:
            found.report.ignored("Each host of a replica is a node of its own here, and scales alone.", pools[-1])
    found.report.assumed("Kubernetes always has room for Ray's pods, as no NodePools or queues came with them.")
    return pools


def _pool_name(group: str, cluster: str, found: Found) -> str:
    """Where clusters share a group's name, the later pool is named after its cluster, by which an export finds it."""
    own = f"{cluster}.{group}"
    if own in found.known_pools or (group in found.pools and f"{group}-2" not in found.known_pools):
        found.report.assumed("Two clusters have a group of one name, so the later pool is named CLUSTER.GROUP.", own)
        return own
    return group


def _add_pool(group: Value, name: str, sizes: Data, found: Found) -> str:
    pool = {
        "name": name,
        "resources": ray_resources(group),
        "labels": group["labels"].texts(),
        "idle_timeout": group["idleTimeoutSeconds"].read(parse_duration),
        "priority": group["priority"].integer(),
    }
    name = clusters.add_pool(group, pool | sizes, found)
    for device in uncounted_devices(group):
        found.report.skipped("Devices that a group does not declare to Ray are left out.", f"{device} of {name}")
    return name


def _autoscaler(spec: Value, found: Found) -> Data:
    options = spec["autoscalerOptions"]
    head = clusters.with_cpus(ray_resources(spec["headGroupSpec"]), "autoscaler.head", HEAD_POOL, found)
    variables = {each["name"].text(): each["value"] for each in options["env"]}
    interval = variables.pop(INTERVAL_VARIABLE, None)
    for variable in (each for each in variables if each.startswith("AUTOSCALER_")):
        found.report.ignored(f"{RAY_CLUSTER}'s autoscaler has an environment variable that is not modelled.", variable)
    is_conservative = options["upscalingMode"].text().lower() == "conservative"
    return {
        "kind": "ray",
        "version": _version(spec, found),
        "head": head,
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
    found.report.assumed(f"Ray's autoscaler is {version}, the default in {'its' if number else 'a new'} release.")
    return version


KUBERAY = Reader("KubeRay RayCluster, RayJob or RayService", of_kind(*_CLUSTER_AT), _read, is_workload=True)
