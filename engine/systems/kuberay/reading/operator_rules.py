"""What the KubeRay operator refuses in an object that Kubernetes has accepted. It creates no pod for such an object."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....formats import Value
from ...ray.reading.clusters import FIRST_WITH_PRIORITY, release
from .objects import cluster_spec, job_spec
from .worker_groups import START_PARAMS, V2_VARIABLE, names_v2, v2_keys, v2_variable

FAULT_TOLERANCE = "ray.io/ft-enabled"
LEGACY_STATUS = {"onSuccess": "SUCCEEDED", "onFailure": "FAILED"}

_NAME = re.compile(r"[a-z]([-a-z0-9]*[a-z0-9])?")
_LONGEST_NAMES = {"RayCluster": 53, "RayJob": 47, "RayService": 47, "RayCronJob": 36}


class Fault(NamedTuple):
    place: Value
    reason: str
    remedy: str


def first_fault(document: Value) -> Fault | None:
    spec = cluster_spec(document)
    faults = [*cluster_faults(document, spec), *_tolerance_faults(document, spec)]
    faults += [
        fault for each in (spec["headGroupSpec"], *spec["workerGroupSpecs"]) for fault in group_faults(each, spec)
    ]
    faults += _job_faults(job_spec(document), spec) if job_spec(document) else ()
    return faults[0] if faults else None


def _is_accepted(document: Value) -> bool:
    """If so, a name that is too long has grown since, as in an anonymised recording."""
    status = document["status"]
    is_job_valid = status["jobDeploymentStatus"].text() not in ("", "ValidationFailed")
    return is_job_valid or bool(status["state"] or status["activeServiceStatus"]["rayClusterName"])


def cluster_faults(document: Value, spec: Value) -> Iterator[Fault]:
    name, longest = document["metadata"]["name"], _LONGEST_NAMES[document["kind"].text()]
    if not _NAME.fullmatch(name.text("ray")) or (len(name.text()) > longest and not _is_accepted(document)):
        reason = f"its name must be up to {longest} lower-case letters, digits and dashes, starting with a letter"
        yield Fault(name, reason, "Rename it.")
    version, variable = spec["autoscalerOptions"]["version"], v2_variable(spec)
    if not spec["enableInTreeAutoscaling"].flag():
        if variable:
            reason = f"{V2_VARIABLE} is set without enableInTreeAutoscaling"
            yield Fault(spec["headGroupSpec"], reason, "Turn autoscaling on, or remove the variable.")
    elif version and variable is not None:
        reason = f"it has both autoscalerOptions.version and the variable {V2_VARIABLE}"
        yield Fault(version, reason, "Remove the variable.")


def group_faults(group: Value, spec: Value) -> Iterator[Fault]:
    params, restart = group["rayStartParams"], group["template"]["spec"]["restartPolicy"]
    if group["resources"] and any(params[key] for key in (*START_PARAMS.values(), "resources")):
        reason = "a group gives its size both under resources and in rayStartParams"
        yield Fault(group["resources"], reason, "Keep only one of them.")
    if "labels" in params:
        yield Fault(
            params["labels"], "labels belong in the group's own labels, and not in rayStartParams", "Move them."
        )
    for key in () if names_v2(spec) else v2_keys(group):
        reason = f"a worker group's {key} needs autoscalerOptions.version: v2"
        yield Fault(group[key], reason, "Add that, or remove this.")
    if group["priority"].integer() and (release(spec["rayVersion"].text()) or (0, 0)) < FIRST_WITH_PRIORITY:
        reason = "a worker group's priority needs a rayVersion of 2.56.0 or later"
        yield Fault(group["priority"], reason, "Give such a rayVersion, or remove this.")
    if spec["enableInTreeAutoscaling"].flag():
        if group["suspend"].flag():
            reason = "a worker group cannot be suspended while the autoscaler is on"
            yield Fault(group["suspend"], reason, "Remove this, or turn autoscaling off.")
        if spec["autoscalerOptions"]["version"].text() == "v2" and restart.text("Never") != "Never":
            yield Fault(restart, "under autoscaler v2 a pod's restartPolicy must be Never", "Write Never.")


def _tolerance_faults(document: Value, spec: Value) -> Iterator[Fault]:
    annotation = document["metadata"]["annotations"][FAULT_TOLERANCE]
    has_options = spec["gcsFaultToleranceOptions"].value is not None
    if annotation and has_options:
        yield Fault(annotation, "it has both this annotation and gcsFaultToleranceOptions", "Remove the annotation.")
    for container in list(spec["headGroupSpec"]["template"]["spec"]["containers"])[:1]:
        for name in (each["name"] for each in container["env"] if each["name"].text() == "RAY_REDIS_ADDRESS"):
            if has_options or annotation.text().lower() != "true":
                reason = "the address of Redis belongs in gcsFaultToleranceOptions.redisAddress"
                yield Fault(name, reason, "Move it there.")


def _job_faults(job: Value, cluster: Value) -> Iterator[Fault]:
    shuts_down, mode = job["shutdownAfterJobFinishes"].flag(), job["submissionMode"].text()
    if not shuts_down:
        for key, is_set in (("suspend", Value.flag), ("ttlSecondsAfterFinished", Value.duration)):
            if is_set(job[key]):
                yield Fault(job[key], f"{key} needs shutdownAfterJobFinishes: true", "Add that, or remove this.")
    for key in (key for key in ("activeDeadlineSeconds", "preRunningDeadlineSeconds") if job[key].value == 0):
        yield Fault(job[key], f"{key} must be above 0", "Raise it, or remove it for no deadline.")
    if mode == "InteractiveMode" and job["backoffLimit"].integer():
        yield Fault(job["backoffLimit"], "InteractiveMode allows no backoffLimit", "Remove this.")
    if mode == "SidecarMode":
        for key in (key for key in ("submitterPodTemplate", "submitterConfig") if job[key]):
            yield Fault(job[key], f"SidecarMode takes no {key}", "Remove this, or use K8sJobMode.")
        if (restart := cluster.at("headGroupSpec", "template", "spec", "restartPolicy")).text("Never") != "Never":
            yield Fault(restart, "in SidecarMode the head's restartPolicy must be Never", "Write Never.")
    yield from _deletion_faults(job["deletionStrategy"], shuts_down, cluster["enableInTreeAutoscaling"].flag())


def _deletion_faults(strategy: Value, shuts_down: bool, scales: bool) -> Iterator[Fault]:
    legacy, rules = [strategy[key] for key in LEGACY_STATUS if strategy[key]], list(strategy["deletionRules"])
    if strategy and (len(legacy), bool(rules)) not in ((2, False), (0, True)):
        reason = "a deletionStrategy needs either deletionRules, or both onSuccess and onFailure"
        yield Fault(strategy, reason, "Give one of the two forms.")
    if shuts_down and (rules or any(each["policy"].text() == "DeleteNone" for each in legacy)):
        reason = "shutdownAfterJobFinishes goes with neither deletionRules nor DeleteNone"
        yield Fault(strategy, reason, "Remove this, or shutdownAfterJobFinishes.")
    for rule in (each for each in legacy + rules if scales and each["policy"].text() == "DeleteWorkers"):
        yield Fault(rule["policy"], "DeleteWorkers does not go with the autoscaler", "Use DeleteCluster.")
