"""Pods as people write them, and the objects that make pods: Jobs, Deployments and the like."""

from ...formats import Data, Found, Reader, Value
from .jobs import add_pods, pod_job
from .objects import (
    controller_of,
    identity,
    is_dumped,
    name_of,
    namespace_of,
    of_kubernetes,
    training_owner,
    workload_of,
)
from .pods import Manifests, Pod, job_name
from .requests import request_fields, sleep_time

CONTROLLERS = {
    "Deployment": "Deployment",
    "ReplicaSet": "Deployment",
    "ReplicationController": "Deployment",
    "StatefulSet": "StatefulSet",
    "DaemonSet": "DaemonSet",
    "Job": "Job",
    "CronJob": "Job",
}
"""The job's controller for each kind of workload."""

_ADDED_LABELS = {
    "Deployment": ("pod-template-hash",),
    "StatefulSet": ("controller-revision-hash",),
    "DaemonSet": ("controller-revision-hash",),
    "Job": ("job-name", "batch.kubernetes.io/job-name", "controller-uid", "batch.kubernetes.io/controller-uid"),
}
"""Each has one value for all of a workload's pods, for which the workload's name stands."""
_NOT_MODELLED = ("activeDeadlineSeconds", "backoffLimitPerIndex", "successPolicy")
_USUAL_BACKOFF_LIMIT = 6


def workload_spec(document: Value) -> Value:
    return document.at("spec", "jobTemplate", "spec") if document["kind"].text() == "CronJob" else document["spec"]


def template_of(document: Value, name: str) -> Pod:
    kind = document["kind"].text()
    template = document if kind == "Pod" else workload_spec(document)["template"]
    added = dict.fromkeys(_ADDED_LABELS.get(CONTROLLERS.get(kind, ""), ()), name_of(document))
    spec = template["spec"].required("spec: {containers: [{name: main}]}")
    return Pod(name, document, [template["metadata"]], spec, added)


def sized_job(pod: Pod, found: Found) -> Data:
    """The job of this one pod, without a controller."""
    job = pod_job(pod, found) | request_fields(pod, found) | {"count": 1}
    job["driver"] = job.get("driver") or pod.label("spark-role").text() == "driver"
    if not pod.made_by:
        job["on_preempt"] = "drop"
    if pod.made_by != "Job" and pod.spec["restartPolicy"].text("Always") == "Always":
        return job | {"runtime": "forever"}
    if (runtime := sleep_time(pod.spec)) is not None:
        found.report.assumed(
            "A pod whose command is sleep runs for that long, unless scalescope/runtime says.", pod.name
        )
    return job | {"runtime": runtime}


def controller_fields(document: Value, name: str, found: Found) -> Data:
    """What a workload says outside its template."""
    controller, spec = CONTROLLERS[document["kind"].text()], workload_spec(document)
    if controller == "Job":
        return {"controller": controller, **_job_fields(document, name, found)}
    fields = {"controller": controller, "count": spec["replicas"].integer(1)}
    return fields | {"pod_management_policy": spec["podManagementPolicy"].text() or None}


def _job_fields(document: Value, name: str, found: Found) -> Data:
    spec, status = workload_spec(document), document["status"]
    for key in (key for key in _NOT_MODELLED if spec[key]):
        found.report.ignored(f"A Job's {key} is not modelled.", name)
    if not spec["completions"] and spec["parallelism"].integer(1) > 1:
        found.report.assumed(
            "A Job without completions runs all the pods of its parallelism to their end. Kubernetes would create no "
            "more of them, nor replace any, once one has succeeded.",
            name,
        )
    left = max(spec["completions"].integer() - status["succeeded"].integer(), 0)
    limit = spec["backoffLimit"].integer(2**31 - 1 if spec["backoffLimitPerIndex"] else _USUAL_BACKOFF_LIMIT)
    return {
        "count": spec["parallelism"].integer(1),
        "completions": left if spec["completions"] else None,
        "backoff_limit": max(limit - status["failed"].integer(), 0),
        "suspend": spec["suspend"].flag() or document["spec"]["suspend"].flag(),
        "pod_failure_policy": _on_disruption(spec),
    }


def _on_disruption(spec: Value) -> str | None:
    """The first rule that matches counts. Exit codes are not known, so rules on them are passed over."""
    for rule in spec["podFailurePolicy"]["rules"]:
        if any(
            each["type"].text() == "DisruptionTarget" and each["status"].flag(True) for each in rule["onPodConditions"]
        ):
            return action if (action := rule["action"].text()) in ("Ignore", "FailJob") else "Count"
    return "Count" if spec["podFailurePolicy"] or spec["podReplacementPolicy"].text() == "Failed" else None


def is_listed_pod(document: Value) -> bool:
    """Whether it is a pod that exists already, and not one to be created."""
    return is_dumped(document) or controller_of(document) is not None


def _read_pod(document: Value, found: Found) -> None:
    if not is_listed_pod(document):
        pod = template_of(document, job_name(namespace_of(document), name_of(document), found))
        found.report.read(
            "Each Pod that has no owner becomes a job.", add_pods(found, document, pod, sized_job(pod, found))
        )


def _read_workload(document: Value, found: Found) -> None:
    if _is_left_out(document, found):
        return
    pod, status = template_of(document, job_name(namespace_of(document), name_of(document), found)), document["status"]
    job = sized_job(pod, found) | controller_fields(document, pod.name, found)
    if job["controller"] != "Job":
        job["runtime"] = "forever"
    if document["kind"].text() == "CronJob":
        found.report.ignored("A CronJob runs only once, whatever its schedule. Give its job a repeat.", pod.name)
    else:
        job["already_running"] = bool((status["readyReplicas"] or status["ready"] or status["active"]).integer())
    found.report.read(f"Each {document['kind'].text()} becomes a job.", add_pods(found, document, pod, job))


def _is_left_out(document: Value, found: Found) -> bool:
    manifests, kind, name = found.shared(Manifests), document["kind"].text(), name_of(document)
    owner = workload_of(document, manifests.objects) if kind == "ReplicaSet" else None
    endings = (each for each in document["status"]["conditions"] if each["type"].text() in ("Complete", "Failed"))
    training = training_owner(document, manifests.objects)
    if training in manifests.objects or (training or identity(document)) in manifests.with_listed_pods:
        return True
    if owner in manifests.objects or owner in manifests.with_listed_pods:
        found.report.read("A ReplicaSet is counted only through its Deployment.")
    elif owner and not document["spec"]["replicas"].integer(1):
        found.report.skipped("ReplicaSets of earlier revisions are left out.", name)
    elif any(each["status"].flag() for each in endings):
        found.report.skipped("Jobs that have finished are left out.", name)
    elif document["metadata"]["deletionTimestamp"]:
        found.report.skipped("Workloads that are being deleted are left out.", name)
    elif kind == "CronJob" and is_dumped(document) and manifests.dumped_pods:
        found.report.ignored("The Jobs that a dump's CronJobs will create later are left out.", name)
    else:
        return False
    return True


_TITLE = "Kubernetes Pods, Jobs, Deployments, StatefulSets and DaemonSets"
READERS = (
    Reader(_TITLE, of_kubernetes("Pod"), _read_pod, is_workload=True),
    Reader(_TITLE, of_kubernetes(*CONTROLLERS), _read_workload, is_workload=True),
)
