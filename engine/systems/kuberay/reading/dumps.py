"""A Ray cluster that was running when it was dumped: its pods are adopted, on their own nodes."""

import math
from collections import Counter
from collections.abc import Iterable

from ....formats import Data, Entry, Found, Value
from ....formats.found import WAITING_ARRIVE_AT
from ....kubernetes.manifests.objects import controller_of, identity, name_of, namespace_of
from ....kubernetes.manifests.pod_status import status_of
from ....kubernetes.manifests.pods import DumpedPod, Manifests
from .objects import (
    GROUP_LABEL,
    NODE_TYPE_LABEL,
    RayObjects,
    cluster_spec,
    cluster_status,
    group_name,
    running_cluster,
    suspended_specs,
)

ELASTIC = "kueue.x-k8s.io/elastic-job"
"""The annotation of a cluster that may grow under Kueue, and the gate of its pods until they are admitted."""


def keep_pod(pod: Value, found: Found) -> bool:
    """Whether it is a pod of a Ray cluster among the files. One that is terminating only holds its room."""
    ray = found.shared(RayObjects)
    controller = controller_of(pod) if ray.owners else None
    if not (ray.is_inside_kubernetes and controller in ray.owners) or status_of(pod).is_terminating:
        return False
    ray.pods.setdefault(ray.owners[controller], []).append(pod)
    return True


def has_finished(document: Value) -> bool:
    return document["status"]["jobDeploymentStatus"].text() in ("Complete", "Failed")


def has_run(document: Value, found: Found) -> bool:
    """Whether the files show that an operator has created its cluster."""
    status, pods = cluster_status(document), found.shared(RayObjects).pods
    return bool(status["state"] or status["rayClusterName"] or pods.get(identity(document)))


def live_replicas(document: Value, found: Found) -> dict[str, int]:
    """By group, and with the head, if the RayCluster that it runs is among the files. Ray's autoscaler sets them."""
    live = found.shared(Manifests).objects.get(running_cluster(document))
    if live is None or live["kind"].text() != "RayCluster":
        return {}
    return {"": 1} | {group_name(each): each["replicas"].integer() for each in live["spec"]["workerGroupSpecs"]}


def adopt_pods(document: Value, entry: Data, found: Found) -> None:
    """The pods go by their group's name. The head's is empty, and the submitter has none."""
    if suspended_specs(document) and not has_finished(document):
        return  # KubeRay is about to delete any that are left.
    by_group: dict[str | None, list[Value]] = {}
    for pod in found.shared(RayObjects).pods.get(identity(document), ()):
        labels = pod["metadata"]["labels"]
        role = labels[NODE_TYPE_LABEL].text()
        by_group.setdefault(labels[GROUP_LABEL].text() if role == "worker" else "" if role else None, []).append(pod)
    name, wanted, status = entry["name"], live_replicas(document, found), cluster_status(document)
    state = (status["rayClusterStatus"] or status)["state"].text()
    jobs: dict[str | None, str] = {"": f"{name}-head", None: f"{name}-submitter"}
    for group, pool in zip(cluster_spec(document)["workerGroupSpecs"], entry["pools"], strict=True):
        key, most = group_name(group), math.inf if pool["max"] is None else pool["max"]
        jobs[key], pods = f"{name}-{pool['name']}", by_group.get(key, [])
        listed = math.ceil(len(pods) / pool["num_of_hosts"])
        pool["initial"] = min(max(wanted.get(key, pool["initial"]), pool["min"], listed), most)
        del pods[pool["initial"] * pool["num_of_hosts"] :]
    for members, job in jobs.items():
        if job in found.jobs:
            found.jobs[job].data["already_running"] = state == "ready" and not (by_group and found.named_nodes())
            _adopt(job, by_group.get(members, []), found)
    if by_group:
        entry["at"] = 0
        found.report.read("The listed pods of a Ray cluster that is among the files are its own pods.", name)
        found.report.ignored("Kubernetes does not show a Ray cluster's tasks, so its workers are idle at 0s.", name)


def _adopt(job: str, pods: list[Value], found: Found) -> None:
    if not pods:
        return
    nodes, statuses = found.named_nodes(), [status_of(pod) for pod in pods]
    placed = [each for each in statuses if each.node]
    data = found.jobs[job].data
    data["running_on"] = dict(Counter(each.node for each in placed if each.node in nodes))
    if nodes and any(each.node not in nodes for each in placed):
        found.report.ignored("Pods on nodes that are not among the files are scheduled again.", job)
    if placed and all(each.stuck for each in placed):
        data["stuck"] = placed[0].stuck
        found.report.read("Pods that are stuck, as in ImagePullBackOff, hold their room but never run.", job)
    elif any(each.stuck for each in placed):
        found.report.ignored("Ray workers that are stuck run here, like the rest of their group.", job)
    for pod, status in zip(pods, statuses, strict=True):
        title = f"{namespace_of(pod)}/{name_of(pod)}"
        found.shared(Manifests).dumped_pods.append(DumpedPod(title, job, status.node, status.message))


def defer_gated_growth(found: Found) -> None:
    """A cluster that runs at 0s counts as admitted whole, so the replicas that Kueue still gates come just after."""
    for name, entry in found.children.items():
        if entry.origin is None:
            continue
        pods = found.shared(RayObjects).pods.get(identity(entry.origin), [])
        listed, gated = _per_group(pods), _per_group(filter(_is_gated, pods))
        if listed == gated:  # Nothing runs, so the whole cluster is admitted or held.
            continue
        groups = map(group_name, cluster_spec(entry.origin)["workerGroupSpecs"])
        for group, pool in zip(groups, entry.data["pools"], strict=True):
            job, admitted = f"{name}-{pool['name']}", math.ceil((listed - gated)[group] / pool["num_of_hosts"])
            if gated[group] and admitted < pool["initial"]:
                growth = {"at": WAITING_ARRIVE_AT, "do": "resize", "job": job, "to": pool["initial"]}
                found.actions.append(Entry(growth, entry.origin))
                found.report.read("Workers that Kueue has yet to admit are asked for just after 0s.", job)
                pool["initial"] = admitted


def _per_group(pods: Iterable[Value]) -> Counter[str]:
    return Counter(pod["metadata"]["labels"][GROUP_LABEL].text() for pod in pods)


def _is_gated(pod: Value) -> bool:
    return any(gate["name"].text() == ELASTIC for gate in pod["spec"]["schedulingGates"])
