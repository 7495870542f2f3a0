"""A RayCluster, RayJob or RayService inside Kubernetes: Ray's settings, and a job for each template of pods."""

from dataclasses import replace

from ....formats import Data, Entry, Found, Refusals, Value
from ....formats.found import usable_name
from ....kubernetes.manifests import annotations
from ....kubernetes.manifests.jobs import pod_job
from ....kubernetes.manifests.objects import controller_of, identity, namespace_of
from ....kubernetes.manifests.pods import Manifests, Pod, as_metadata, job_name
from ....kubernetes.manifests.requests import request_fields
from ....notation.durations import parse_duration
from ....notation.phrases import counted
from ....scenario.model.workload import Job
from ...ray.reading.clusters import RAY_CLUSTER
from ..children import SUBMITTER, SUBMITTER_LIMITS, offer
from .autoscaler_options import autoscaler_settings
from .dumps import adopt_pods, has_finished, live_replicas
from .objects import (
    CLUSTER_LABEL,
    GROUP_LABEL,
    NODE_TYPE_LABEL,
    cluster_name_of,
    cluster_spec,
    group_name,
    job_spec,
    suspended_specs,
)
from .operator_rules import FAULT_TOLERANCE
from .ray_jobs import check_job, ray_job, time_until_deletion
from .tasks import annotated_tasks
from .validation import QUEUE_LABEL, check_cluster, check_for_kueue
from .worker_groups import NO_MAX, hosts, ray_resources, replicas, uncounted_devices

GANG_LABEL = "ray.io/gang-scheduling-enabled"
OBJECT_LABELS = ("yunikorn.apache.org/", "kueue.x-k8s.io/")
"""How the labels begin that stand on the object itself, and count for all its pods."""
USUAL_SUBMITTER = {
    "spec": {"containers": [{"name": "submitter", "resources": {"requests": SUBMITTER, "limits": SUBMITTER_LIMITS}}]}
}
DECIDED_BY_KUBERAY = ("count", "gang_members", "controller", "completions", "suspend", "on_preempt", "driver")

_RESERVED = ("head", "submitter")
_OTHER_SCHEDULERS = {"volcano.sh/": "Volcano", "kai.scheduler/": "KAI Scheduler"}
"""By how the labels begin that name their queues."""


def read_child(document: Value, found: Found) -> None:
    kind, spec = document["kind"].text(), cluster_spec(document)
    is_over = has_finished(document)
    if is_over and not live_replicas(document, found):
        found.report.skipped("Jobs that have finished are left out.", cluster_name_of(document))
        return
    name = usable_name(job_name(namespace_of(document), cluster_name_of(document), found))
    if name in found.children:
        name = (
            f"{name}-{kind.lower()}"
            if f"{name}-{kind.lower()}" not in found.children
            else f"{name}-{len(found.children)}"
        )
        found.report.assumed("Two Ray clusters have one name, so the later one gets a suffix.", name)
    timing = annotations.job_fields([document["metadata"]], name, found, further=[annotations.TASKS])
    scales, head = (
        spec["enableInTreeAutoscaling"].flag(),
        _add_pods(document, spec["headGroupSpec"], name, "head", found),
    )
    options = autoscaler_settings(spec, found, inside_kubernetes=True) if scales else {"kind": "none"}
    entry: Data = {"name": name, "at": timing.get("at", 0)}
    entry["autoscaler"] = options | {"head": _stated_offer(spec["headGroupSpec"], head, found)}
    entry["pools"] = [_worker_group(document, group, name, found) for group in spec["workerGroupSpecs"]]
    is_tolerant = document["metadata"]["annotations"][FAULT_TOLERANCE].text().lower() == "true"
    entry["gcs_fault_tolerance"] = is_tolerant or spec["gcsFaultToleranceOptions"].value is not None
    if job_spec(document) and not is_over:
        entry["ray_job"] = ray_job(document, name, found) | {"runtime": timing.get("runtime", 0)}
        if entry["ray_job"]["submission_mode"] == "K8sJobMode":
            _add_pods(document, job_spec(document), name, "submitter", found)
    elif "runtime" in timing:
        found.report.warning(f"Only a RayJob has a runtime. To end another cluster, use {annotations.DELETE_AT}.", name)
    entry["suspend"] = _stays_suspended(document, name, found)
    if (tasks := annotated_tasks(document)) is not None:
        entry["jobs"] = [each.data for each in tasks]
    found.children[name] = Entry(entry, document)
    _add_actions(document, entry, found)
    adopt_pods(document, entry, found)
    if is_over:
        _outlive_job(document, entry, found)
    if document["metadata"]["labels"][QUEUE_LABEL]:
        _keep_replicas_as_written(document, entry, found)
    _report(document, entry, found)


def _outlive_job(document: Value, entry: Data, found: Found) -> None:
    """The cluster of a RayJob that has finished has no work left."""
    entry["jobs"] = []
    found.shared(Manifests).finished.add(identity(document))
    if (ttl := time_until_deletion(document)) is not None:
        annotations.delete(f"{entry['name']}-head", ttl, document, found)
        found.report.assumed("A finished RayJob's cluster stays for its whole ttl, from 0s.", entry["name"])


def _keep_replicas_as_written(document: Value, entry: Data, found: Found) -> None:
    """Kueue counts them even outside the min and the max. A dump's pods beyond them still stand."""
    live = live_replicas(document, found)
    for group, pool in zip(cluster_spec(document)["workerGroupSpecs"], entry["pools"], strict=True):
        written = live.get(group_name(group), group["replicas"].integer())
        if written > pool["initial"] or pool["initial"] == pool["min"]:
            pool["initial"] = max(written, 0)


def _worker_group(document: Value, group: Value, cluster: str, found: Found) -> Data:
    name = usable_name(group_name(group))
    name += "-group" if name in _RESERVED else ""
    job = _add_pods(document, group, cluster, name, found)
    sizes = replicas(group)
    return sizes | {
        "max": None if sizes["max"] == NO_MAX else sizes["max"],
        "name": name,
        "num_of_hosts": hosts(group),
        "resources": _stated_offer(group, job, found),
        "labels": group["labels"].texts(),
        "idle_timeout": group["idleTimeoutSeconds"].read(parse_duration),
        "priority": group["priority"].integer(),
    }


def template_of(holder: Value, role: str) -> Value:
    """`holder` is a group, or for the submitter the RayJob's spec."""
    if role != "submitter":
        return holder["template"]
    return holder["submitterPodTemplate"] or replace(holder["submitterPodTemplate"], value=USUAL_SUBMITTER)


def object_labels(document: Value) -> Data:
    return {key: part.value for key, part in document["metadata"]["labels"].items() if key.startswith(OBJECT_LABELS)}


def _add_pods(document: Value, holder: Value, cluster: str, role: str, found: Found) -> str:
    """Gives the job's name, by which the cluster finds it."""
    name, template, labels = f"{cluster}-{role}", template_of(holder, role), document["metadata"]["labels"]
    if name in found.jobs:
        raise holder.refuse(f"These pods would be the job {name}, but another has that name. Rename one of them.")
    added = {CLUSTER_LABEL: cluster_name_of(document), NODE_TYPE_LABEL: "head", GROUP_LABEL: "headgroup"}
    if "groupName" in holder:
        added |= {NODE_TYPE_LABEL: "worker", GROUP_LABEL: group_name(holder)}
    metadata = [as_metadata(replace(labels, value=object_labels(document))), template["metadata"]]
    pod = Pod(name, document, metadata, template["spec"], {} if role == "submitter" else added)
    job = pod_job(pod, found) | request_fields(pod, found) | {"application": cluster, "runtime": "forever"}
    job["startup_time"] = annotations.startup_time([template["metadata"], document["metadata"]])
    job |= {"count": replicas(holder)["initial"] * hosts(holder) if "groupName" in holder else 1}
    found.add_job(template, job | {"gang": GANG_LABEL in labels or None})
    found.shared(Manifests).pods[name] = pod
    return name


def _stated_offer(group: Value, job: str, found: Found) -> dict[str, float]:
    """Only what does not follow from the pods' job, so that making the pods larger makes the workers larger."""
    data = found.jobs[job].data
    implied = offer(Job.model_construct(resources=data["resources"], limits=data["limits"]), {})
    # Another container's GPUs are not Ray's.
    real = {name: 0.0 for name in implied if name != "cpu"} | ray_resources(group)
    for device in uncounted_devices(group):
        found.report.skipped("Devices that a group does not declare to Ray are left out.", f"{device} of {job}")
    return {name: amount for name, amount in real.items() if implied.get(name) != amount}


def _stays_suspended(document: Value, name: str, found: Found) -> bool:
    """An object in one of Kueue's queues is suspended only until Kueue admits it."""
    job = job_spec(document)
    if not suspended_specs(document) or document["metadata"]["labels"][QUEUE_LABEL]:
        return False
    if job and not job["shutdownAfterJobFinishes"].flag():  # KubeRay refuses that.
        return False
    found.report.warning("A suspended Ray cluster has no pods until a resume action on its head's job.", name)
    return True


def _add_actions(document: Value, entry: Data, found: Found) -> None:
    """Sizes go on a group's template, or on the object if it has one group."""
    name, own = entry["name"], document["metadata"]["annotations"]
    if deletion := own[annotations.DELETE_AT]:
        annotations.delete(f"{name}-head", deletion.duration(), deletion, found)
    if own[annotations.REPLICAS] and len(entry["pools"]) != 1:
        raise own[annotations.REPLICAS].refuse("Move this annotation to the pod template of one worker group.")
    for group, pool in zip(cluster_spec(document)["workerGroupSpecs"], entry["pools"], strict=True):
        sizes = group.at("template", "metadata", "annotations", annotations.REPLICAS) or own[annotations.REPLICAS]
        annotations.resize(f"{name}-{pool['name']}", sizes, found)


def _report(document: Value, entry: Data, found: Found) -> None:
    kind, name, report = document["kind"].text(), entry["name"], found.report
    groups = counted(len(entry["pools"]), "worker group")
    report.read(f"The {kind} {name} runs inside Kubernetes, with a head and {groups}.", document.source.file)
    jobs = [f"{name}-{role}" for role in ("head", *(pool["name"] for pool in entry["pools"]))]
    check_cluster(document, cluster_spec(document), jobs, report)
    if job_spec(document):
        check_job(document, Refusals(report, f"KubeRay would refuse the {kind}", jobs[0]))
    if document["metadata"]["labels"][QUEUE_LABEL]:
        check_for_kueue(document, Refusals(report, f"Kueue would refuse the {kind}", jobs[0]), found)
    if GANG_LABEL in document["metadata"]["labels"] and not all(pool["min"] for pool in entry["pools"]):
        sentence = "A worker group with a minReplicas of 0 makes YuniKorn ignore all task groups, so there is no gang."
        report.warning(sentence, name)
    for prefix, scheduler in _OTHER_SCHEDULERS.items():
        if any(key.startswith(prefix) for key, _ in document["metadata"]["labels"].items()):
            report.ignored(
                f"{RAY_CLUSTER} runs without {scheduler}'s queues and gangs, which are not modelled.", jobs[0]
            )
    if kind == "RayService":
        report.ignored(f"{RAY_CLUSTER} of a RayService runs here without its Serve applications.", jobs[0])
    if all(document["status"][f"{each}ServiceStatus"]["rayClusterName"].text() for each in ("active", "pending")):
        report.ignored("A RayService's upgrade is not modelled, so its old cluster is never deleted.", jobs[0])
    if (owner := controller_of(document)) and owner.kind == "RayJob" and owner not in found.shared(Manifests).objects:
        report.ignored("A RayCluster whose RayJob is not among the files never ends. Import the RayJob too.", jobs[0])
    if cluster_spec(document)["headGroupSpec"]["labels"]:
        report.ignored(f"{RAY_CLUSTER}'s head has no Ray labels here.", jobs[0])


def leave_pods_to_kuberay(found: Found) -> None:
    """The other systems' readers have seen the pods' jobs as those of any workload."""
    pods = found.shared(Manifests).pods
    owners = {id(each.origin) for each in found.children.values()}
    for name in (name for name, pod in pods.items() if id(pod.owner) in owners):
        job = found.jobs[name].data
        if "gang_members" in job:
            found.report.ignored("A Ray cluster's own task groups are replaced by those that KubeRay writes.", name)
        for field in DECIDED_BY_KUBERAY:
            job.pop(field, None)
