"""From a pod's metadata and spec to a job."""

from ...formats import Data, Found, Value
from ...registry import parts, schedulers
from . import annotations
from .objects import is_dumped
from .placement import placement_rules, selected_pod_labels
from .pods import Manifests, Pod, PodReader, priority_class

DEFAULT_GRACE_SECONDS = 30.0
BUILT_IN_CLASSES = {"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}
_SPREAD_BY_THEIR_OWNERS = ("ReplicaSet", "ReplicationController", "StatefulSet")
REVISION_LABELS = (
    "pod-template-hash",
    "controller-revision-hash",
    "controller-uid",
    "batch.kubernetes.io/controller-uid",
)
"""A controller makes their values up, so a manifest can select them only through matchLabelKeys."""
_GENERATED_LABELS = {
    *REVISION_LABELS,
    "pod-template-generation",
    "statefulset.kubernetes.io/pod-name",
    "apps.kubernetes.io/pod-index",
    "job-name",
    "batch.kubernetes.io/job-name",
    "batch.kubernetes.io/job-completion-index",
}


def pod_job(pod: Pod, found: Found) -> Data:
    """All of a job but its resources, count and runtime."""
    spec = pod.spec
    _report_left_out(pod, found)
    job = {
        "name": pod.name,
        "namespace": pod.namespace,
        "labels": pod.labels,
        "priority": _priority(pod, found),
        "can_preempt": (spec["preemptionPolicy"] or priority_class(pod, found)["preemptionPolicy"]).text() != "Never",
        "grace_period": spec["terminationGracePeriodSeconds"].duration(DEFAULT_GRACE_SECONDS),
        "scheduling_gates": [gate["name"].text("unnamed") for gate in spec["schedulingGates"]],
        "other_scheduler": _other_scheduler(pod, found),
        "node_name": spec["nodeName"].text() or None,
        "default_spread_selector": None if pod.made_by in _SPREAD_BY_THEIR_OWNERS else _services_selector(pod, found),
        **placement_rules(pod, found),
    }
    for system in parts(PodReader):
        job |= system.job_fields(pod, found)
    return job


def add_pods(found: Found, origin: Value, pod: Pod, job: Data) -> str:
    """Adds the job of a template, as its annotations time it. Gives the job's name."""
    places = [pod.owner["metadata"], *pod.metadata]
    name = found.add_job(origin, job | annotations.job_fields(places, pod.name, found))
    annotations.add_actions(places, name, found)
    found.shared(Manifests).pods[name] = pod
    return name


def drop_generated_labels(found: Found) -> None:
    """Those that controllers add say nothing to a person, so they stay only if a rule selects them."""
    unused = _GENERATED_LABELS - selected_pod_labels((job.data for job in found.jobs.values()), found)
    for name in found.shared(Manifests).pods:
        job = found.jobs[name].data
        job["labels"] = {key: value for key, value in job["labels"].items() if key not in unused}


def _services_selector(pod: Pod, found: Found) -> str | None:
    selectors = found.shared(Manifests).service_selectors.get(pod.namespace, ())
    merged = {key: value for each in selectors if each.items() <= pod.labels.items() for key, value in each.items()}
    return ", ".join(f"{key}={value}" for key, value in merged.items()) or None


def _priority(pod: Pod, found: Found) -> int:
    name, value = pod.spec["priorityClassName"].text(), pod.spec["priority"] or priority_class(pod, found)["value"]
    if name and not value and name not in BUILT_IN_CLASSES:
        found.report.assumed("A PriorityClass that is not among the files has priority 0.", name)
    return value.integer(BUILT_IN_CLASSES.get(name, 0))


def _other_scheduler(pod: Pod, found: Found) -> str | None:
    name = pod.spec["schedulerName"].text()
    is_modelled = any(name == each.scheduler_name for each in schedulers().values())
    if not name or is_modelled or name in found.shared(Manifests).scheduler_names:
        return None
    found.report.ignored(
        "Some pods name a scheduler that is not modelled, so nothing places them. To let this scenario's scheduler "
        "place them, clear the job's other_scheduler.",
        pod.name,
    )
    return name


def _report_left_out(pod: Pod, found: Found) -> None:
    spec, report = pod.spec, found.report
    if spec["resourceClaims"]:
        report.ignored("Devices that pods ask for through resource claims are not modelled.", pod.name)
    has_claims = any("persistentVolumeClaim" in volume or "ephemeral" in volume for volume in spec["volumes"])
    if has_claims or pod.owner["spec"]["volumeClaimTemplates"]:
        report.ignored("Persistent volumes are not modelled, though they can tie a pod to a zone or a node.", pod.name)
    name = spec["runtimeClassName"].text()
    is_admitted = is_dumped(pod.owner) and pod.owner["kind"].text() == "Pod"
    if name and not is_admitted and name not in found.shared(Manifests).runtime_classes:
        report.assumed("A RuntimeClass that is not among the files adds no overhead and selects no nodes.", name)
