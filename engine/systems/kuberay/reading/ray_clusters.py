"""KubeRay's RayCluster, RayJob and RayService. One that comes alone is the scenario's own cluster."""

from ....formats import Data, Found, Reader, Value
from ....formats.importers import of_kind
from ....kubernetes.manifests.objects import is_dumped
from ....notation.durations import parse_duration
from ....notation.phrases import counted
from ...ray.reading import clusters
from ...ray.reading.clusters import HEAD_POOL, NO_HEAD_PRICE, RAY_CLUSTER
from .autoscaler_options import autoscaler_settings
from .child_clusters import read_child
from .helm_values import is_helm_values, rendered
from .objects import CLUSTER_AT, RayObjects, cluster_name_of, cluster_spec, group_name, is_repeat
from .tasks import annotated_tasks
from .validation import check_cluster, gets_pods
from .worker_groups import counts, hosts, ray_resources, uncounted_devices


def _read(document: Value, found: Found) -> None:
    kind, spec, name = document["kind"].text(), cluster_spec(document), cluster_name_of(document)
    if not spec and document["spec"]["clusterSelector"]:
        found.report.ignored("A RayJob that runs on an existing cluster is left out. Import that RayCluster.", name)
        return
    if spec["podTypes"]:
        raise spec["podTypes"].refuse("This key is from before KubeRay. Use headGroupSpec and workerGroupSpecs.")
    spec.required("a cluster with a headGroupSpec")["headGroupSpec"].required("a group with a pod template")
    found.report.subjects[RAY_CLUSTER] = False
    if is_repeat(document, found):
        found.report.skipped("A Ray cluster that several objects describe is read once.", name)
        return
    if not found.shared(RayObjects).is_inside_kubernetes:
        _read_alone(document, found)
    elif kind == "RayCronJob" and is_dumped(document) and found.named_nodes():
        found.report.ignored("The RayJobs that a dump's RayCronJobs will create later are left out.", name)
        return
    elif gets_pods(document, found):
        read_child(document, found)
    if kind == "RayCronJob":
        found.report.ignored(f"{RAY_CLUSTER} of a RayCronJob runs only once, whatever its schedule.", name)


def _read_inside_kubernetes(document: Value, found: Found) -> None:
    if cluster_spec(document):
        read_child(document, found)


def _read_values(document: Value, found: Found) -> None:
    cluster = rendered(document)
    sentence = "Helm values are read with the defaults of the ray-cluster chart 1.7.0, and the release name raycluster."
    found.report.assumed(sentence, document.source.file)
    _read(cluster, found)


def _read_alone(document: Value, found: Found) -> None:
    kind, spec, name = document["kind"].text(), cluster_spec(document), cluster_name_of(document)
    groups = counted(len(list(spec["workerGroupSpecs"])), "worker group")
    found.report.read(f"The {kind} {name} has {groups}.", document.source.file)
    names = _as_cluster(spec, name, document["metadata"]["namespace"].text(), found)
    for task in (tasks := annotated_tasks(document)) or ():
        found.add_job(task.origin, task.data)
    if kind == "RayService" or (kind != "RayCluster" and not tasks):
        work = "Serve applications are" if kind == "RayService" else "entrypoint is"
        found.report.ignored(f"{RAY_CLUSTER}'s {work} not run here, so its tasks are not in the workload.", name)
    check_cluster(document, spec, names, found.report)
    if spec["suspend"].flag() or document["spec"]["suspend"].flag():
        found.report.assumed("A suspended cluster is resumed at 0s.", name)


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
        pools.append(_add_pool(group, _pool_name(group_name(group), cluster, found), counts(group), found))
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
    head = clusters.with_cpus(ray_resources(spec["headGroupSpec"]), "autoscaler.head", HEAD_POOL, found)
    return autoscaler_settings(spec, found, inside_kubernetes=False) | {"head": head}


KUBERAY = Reader("KubeRay RayCluster, RayJob or RayService", of_kind(*CLUSTER_AT), _read, is_workload=True)
INSIDE_KUBERNETES = Reader(KUBERAY.title, KUBERAY.recognises, _read_inside_kubernetes, is_workload=True)
"""It reads an object as it is read beside others."""
HELM_VALUES = Reader("Helm values of KubeRay's ray-cluster chart", is_helm_values, _read_values, is_workload=True)
