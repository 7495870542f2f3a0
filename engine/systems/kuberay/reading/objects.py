"""KubeRay's kinds of object, and which of an import's objects describe the same Ray cluster."""

import re
from dataclasses import dataclass, field

from ....formats import Found, Value
from ....formats.writing.spelling import cluster_name
from ....kubernetes.manifests.objects import Identity, controller_of, identity, namespace_of
from ....kubernetes.manifests.pods import Manifests
from ....registry import Feature
from ....scenario.imported.stand_ins import standing
from ....scenario.model.scenario import Scenario
from .helm_values import is_helm_values, rendered

CLUSTER_LABEL, GROUP_LABEL, NODE_TYPE_LABEL = "ray.io/cluster", "ray.io/group", "ray.io/node-type"
CLUSTER_AT = {
    "RayCluster": ("spec",),
    "RayJob": ("spec", "rayClusterSpec"),
    "RayService": ("spec", "rayClusterConfig"),
    "RayCronJob": ("spec", "jobTemplate", "rayClusterSpec"),
}


def cluster_spec(document: Value) -> Value:
    return document.at(*CLUSTER_AT[document["kind"].text()])


def job_spec(document: Value) -> Value:
    """Empty unless it is a RayJob or a RayCronJob."""
    path = CLUSTER_AT[document["kind"].text()]
    return document.at(*path[:-1]) if path[-1] == "rayClusterSpec" else Value(None, document.source)


def suspended_specs(document: Value) -> list[Value]:
    """Those with `suspend: true`. A RayService or RayCronJob has that field beside the one in its template."""
    return [each for each in (document["spec"], job_spec(document) or cluster_spec(document)) if each["suspend"].flag()]


def cluster_name_of(document: Value) -> str:
    return (document["metadata"]["name"] or document["metadata"]["generateName"]).text("ray").removesuffix("-")


def group_name(group: Value) -> str:
    return group["groupName"].required("groupName: workers").text()


def cluster_status(document: Value) -> Value:
    """A RayService's first cluster is pending until it serves."""
    status = document["status"]
    of_service = status["activeServiceStatus"], status["pendingServiceStatus"]
    return next((each for each in of_service if each["rayClusterName"].text()), status)


def running_cluster(document: Value) -> Identity:
    """The RayCluster that owns its pods."""
    name = cluster_status(document)["rayClusterName"].text()
    return Identity("RayCluster", namespace_of(document), name) if name else identity(document)


@dataclass
class RayObjects:
    """What KubeRay's readers keep during one import."""

    is_inside_kubernetes: bool = False
    """Otherwise the Ray cluster is the scenario's own, and its workers are the nodes."""
    moved: str = ""
    """If the open scenario is a Ray cluster of its own, and has to move inside Kubernetes: its name there."""
    owners: dict[Identity, Identity] = field(default_factory=dict)
    """For each object that owns a Ray cluster's pods: the object among the files that describes the cluster."""
    pods: dict[Identity, list[Value]] = field(default_factory=dict)
    """The listed pods, by the object that describes their cluster."""


def is_repeat(document: Value, found: Found) -> bool:
    """Whether a later object has its name, or it is the RayCluster that a RayJob or RayService of the files made."""
    key, objects = identity(document), found.shared(Manifests).objects
    if key.name and objects.get(key, document) is not document:
        return True
    return found.shared(RayObjects).owners.get(key, key) != key


def survey(found: Found) -> None:
    """Call this before any workload is read."""
    ray, manifests = found.shared(RayObjects), found.shared(Manifests)
    own = [each for each in found.workloads if each["kind"].text() in CLUSTER_AT]
    for document in own:
        key, owner = identity(document), controller_of(document)
        if owner and owner in manifests.objects and running_cluster(manifests.objects[owner]) == key:
            ray.owners[key] = owner
        elif cluster_spec(document):
            ray.owners.setdefault(running_cluster(document), key)
    others = []
    for document in (each for each in found.workloads if each["kind"].text() not in ("", *CLUSTER_AT)):
        owner = controller_of(document) if ray.owners else None
        if owner and document["kind"].text() == "Job" and owner in ray.owners.values():  # A RayJob's submitter.
            ray.owners[identity(document)] = owner
            manifests.with_listed_pods.add(identity(document))
        else:
            others.append(document)
    others = [each for each in others if not (ray.owners and controller_of(each) in ray.owners)]
    charts = [rendered(each) for each in found.workloads if is_helm_values(each.value)]
    clusters = [each for each in own if cluster_spec(each) and not is_repeat(each, found)] + charts
    if found.autoscaler and found.autoscaler_has(Feature.HEAD_NODE):  # The files hold a Ray cluster on machines.
        return
    opened, names = found.opened, list(map(cluster_name_of, clusters))
    own_name = name_inside(opened, clusters) if opened and is_from_ray_cluster(opened) else ""
    has_company = len(names) > 1 or others or (own_name and own_name not in names) or (opened and _runs_pods(opened))
    ray.is_inside_kubernetes = bool((clusters and has_company) or found.is_kubernetes or found.nodes)
    ray.moved = own_name if ray.is_inside_kubernetes else ""


def is_from_ray_cluster(scenario: Scenario) -> bool:
    """Whether it was imported as a Ray cluster whose workers are not a cloud's machines."""
    has_machines = any(pool.machine_type or pool.nodes for pool in scenario.pools)
    is_ray = scenario.scheduler_kind == "ray" and scenario.autoscaler.kind in ("ray", "none")
    return is_ray and scenario.imported_labels is not None and not has_machines


def name_inside(opened: Scenario, clusters: list[Value]) -> str:
    """An import names the scenario after its cluster. If it has another name, its groups tell which cluster it is."""
    if re.fullmatch(r"[a-z][-a-z0-9]{0,52}", opened.name):
        return opened.name
    pools = {pool.name for pool in opened.pools}
    for document in clusters:
        if any(group["groupName"].text() in pools for group in cluster_spec(document)["workerGroupSpecs"]):
            return cluster_name_of(document)
    return cluster_name(opened)


def _runs_pods(scenario: Scenario) -> bool:
    """A trace that was imported alone has the default scheduler and made-up nodes, and may as well be tasks."""
    made_up = {each.path for each in standing(scenario)}
    has_nodes = any(f"pools[{pool.name}]" not in made_up for pool in scenario.pools)
    return (
        scenario.has(Feature.PODS)
        and not scenario.has(Feature.HEAD_NODE)
        and bool(has_nodes or scenario.scheduler.kind)
    )
