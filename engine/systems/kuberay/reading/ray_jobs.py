"""What a RayJob says beyond its cluster: how it is submitted, retried and deleted, and what is refused in that."""

from typing import get_args

from ....formats import Data, Found, Refusals, Value
from ....notation.durations import parse_duration
from ..settings import DeletionPolicy, SubmissionMode
from .objects import job_spec
from .operator_rules import LEGACY_STATUS

JOB_KEYS = {
    "submission_mode": "submissionMode",
    "shutdown_after_job_finishes": "shutdownAfterJobFinishes",
    "ttl_after_finished": "ttlSecondsAfterFinished",
    "backoff_limit": "backoffLimit",
    "active_deadline": "activeDeadlineSeconds",
    "pre_running_deadline": "preRunningDeadlineSeconds",
}
_KNOWN_KEYS = (
    *JOB_KEYS.values(),
    *("rayClusterSpec", "submitterPodTemplate", "submitterConfig", "metadata", "clusterSelector", "managedBy"),
    *("deletionStrategy", "entrypoint", "runtimeEnvYAML", "jobId", "suspend"),
    *("entrypointResources", "entrypointNumCpus", "entrypointNumGpus"),
)


def ray_job(document: Value, name: str, found: Found) -> Data:
    spec = job_spec(document)
    mode, shuts_down = spec["submissionMode"].text("K8sJobMode"), spec["shutdownAfterJobFinishes"].flag()
    if mode == "InteractiveMode":
        found.report.assumed("A RayJob in InteractiveMode is submitted as soon as its cluster is ready.", name)
    elif mode not in get_args(SubmissionMode):
        raise spec["submissionMode"].refuse("Use K8sJobMode, HTTPMode, SidecarMode or InteractiveMode.")
    if any(spec[f"entrypoint{each}"].value for each in ("NumCpus", "NumGpus", "Resources")):
        found.report.ignored("What a RayJob's entrypoint reserves is left out. Add it to the cluster's tasks.", name)
    ttl = spec["ttlSecondsAfterFinished"].duration() if shuts_down else 0
    return {
        "submission_mode": mode.replace("Interactive", "HTTP"),
        "shutdown_after_job_finishes": shuts_down,
        "ttl_after_finished": ttl,
        "backoff_limit": spec["backoffLimit"].integer(),
        "active_deadline": spec["activeDeadlineSeconds"].read(parse_duration) or None,
        "pre_running_deadline": spec["preRunningDeadlineSeconds"].read(parse_duration) or None,
        "deletion_rules": _deletion_rules(spec["deletionStrategy"], ttl),
    }


def time_until_deletion(document: Value) -> float | None:
    """From the end of a RayJob that has finished until its cluster is deleted. `None` if it stays."""
    spec, status = job_spec(document), document["status"]
    shuts_down = spec["shutdownAfterJobFinishes"].flag()
    ttl = spec["ttlSecondsAfterFinished"].duration() if shuts_down else 0
    if not (rules := _deletion_rules(spec["deletionStrategy"], ttl)):
        return ttl if shuts_down else None
    outcomes = status["jobStatus"].text(), f"DEPLOYMENT_{status['jobDeploymentStatus'].text().upper()}"
    deleting = (rule for rule in rules if rule["policy"] in ("DeleteCluster", "DeleteSelf"))
    return min((rule["ttl"] for rule in deleting if rule["job_status"] in outcomes), default=None)


def _deletion_rules(strategy: Value, ttl: float) -> list[Data]:
    """`ttl` is the job's own, which only onSuccess and onFailure wait for."""
    rules: list[Data] = [
        {"policy": _policy(strategy[key]), "job_status": status, "ttl": ttl}
        for key, status in LEGACY_STATUS.items()
        if strategy[key]
    ]
    for rule in strategy["deletionRules"]:
        condition = rule["condition"]
        status = "DEPLOYMENT_FAILED" if condition["jobDeploymentStatus"] else condition["jobStatus"].text()
        rules.append({"policy": _policy(rule), "job_status": status or None, "ttl": condition["ttlSeconds"].duration()})
    return rules


def _policy(rule: Value) -> str:
    if (policy := rule["policy"].text()) not in get_args(DeletionPolicy):
        raise rule["policy"].refuse(f"Use one of {', '.join(get_args(DeletionPolicy))}.")
    return policy


def check_job(document: Value, refusals: Refusals) -> None:
    spec = job_spec(document)
    if not document["apiVersion"].text().endswith("v1alpha1"):
        refusals.check_keys(spec, _KNOWN_KEYS)
    refusals.check_numbers(spec, (key for key in JOB_KEYS.values() if key.endswith(("Seconds", "Limit", "Finished"))))
