"""Writing Ray's side of a cluster inside Kubernetes: its groups' sizes and offers, its autoscaler and its RayJob."""

import math
from collections.abc import Mapping

from ....formats import Data, Value
from ....formats.writing import changed_keys, put, quantity
from ..reading.autoscaler_options import VARIABLES
from ..reading.objects import cluster_spec, job_spec, suspended_specs
from ..reading.ray_jobs import JOB_KEYS
from ..reading.worker_groups import CONTAINER_KEYS, NO_MAX, ray_resources
from ..settings import AutoscalerOptions, DeletionRule, KubeRaySettings, WorkerGroup
from .autoscaler_versions import name_version, set_variable
from .resources import state_offer
from .worker_groups import upscaling_mode

_GROUP_KEYS = {
    "initial": "replicas",
    "min": "minReplicas",
    "max": "maxReplicas",
    "num_of_hosts": "numOfHosts",
    "idle_timeout": "idleTimeoutSeconds",
    "priority": "priority",
}


def _spelt(value: object) -> object:
    """KubeRay takes whole seconds."""
    return round(value) if isinstance(value, float) else value


def tune_group(group: Value, before: WorkerGroup, wanted: WorkerGroup, *, counts_as_written: bool) -> None:
    """Under admission the replicas count even outside the min and the max."""
    old, new = (dict(each) | {"initial": each.initial_replicas} for each in (before, wanted))
    if group["suspend"].flag() and (wanted.min, wanted.max) != (0, 0):
        group.value["suspend"], old = False, old | dict.fromkeys(("initial", "min", "max"), -1)
    elif counts_as_written and wanted.initial != before.initial:
        old["initial"] = group["replicas"].integer()
        new["initial"] = wanted.min if wanted.initial is None else wanted.initial
    elif wanted.within_bounds(group["replicas"].integer()) == wanted.initial_replicas:
        old["initial"] = new["initial"]
    else:
        old["initial"] = group["replicas"].integer()
    for field, key in _GROUP_KEYS.items():
        if old[field] != new[field]:
            put(group.value, [key], NO_MAX if field == "max" and new[field] is None else _spelt(new[field]))
    for key, value in changed_keys(before.labels, wanted.labels).items():
        put(group.value, ["labels", key], value)


def tune_offer(group: Value, wanted: Mapping[str, float]) -> None:
    """Call this once the container has its size. Only what that does not give is stated."""
    for name, amount in changed_keys(ray_resources(group), dict(wanted)).items():
        if amount is not None or name != "cpu":
            state_offer(group, name, 0 if amount is None and name in CONTAINER_KEYS else amount)


def tune_autoscaler(document: Value, before: AutoscalerOptions, wanted: AutoscalerOptions) -> None:
    """`before` must be that of a cluster whose autoscaler is on."""
    spec = cluster_spec(document)
    if before.version != wanted.version:
        name_version(document, wanted.version)
    options: Data = {}
    if before.idle_timeout != wanted.idle_timeout:
        options["idleTimeoutSeconds"] = round(wanted.idle_timeout)
    if upscaling_mode(before.upscaling_speed) != upscaling_mode(wanted.upscaling_speed):
        options["upscalingMode"] = upscaling_mode(wanted.upscaling_speed)
    for key, value in options.items():
        put(spec.value, ["autoscalerOptions", key], value)
    for name, amount in changed_keys(before.sidecar, wanted.sidecar).items():
        for side in ("limits", "requests"):
            spelt = None if amount is None else str(quantity(amount, name))
            put(spec.value, ["autoscalerOptions", "resources", side, name], spelt)
    for field, variable in VARIABLES.items():
        if getattr(before, field) != (seconds := getattr(wanted, field)):
            spec.value["autoscalerOptions"] = spec["autoscalerOptions"].value or {}
            set_variable(spec["autoscalerOptions"], variable, None if seconds is None else str(math.ceil(seconds)))


def tune_life(document: Value, before: KubeRaySettings, wanted: KubeRaySettings) -> None:
    spec = job_spec(document)
    if before.suspend != wanted.suspend:
        for each in suspended_specs(document) or [spec or cluster_spec(document)]:
            put(each.value, ["suspend"], wanted.suspend)
    if not (before.ray_job and wanted.ray_job):
        return
    for field, key in JOB_KEYS.items():
        if getattr(before.ray_job, field) != (value := getattr(wanted.ray_job, field)):
            put(spec.value, [key], _spelt(value))
    if before.ray_job.deletion_rules != wanted.ray_job.deletion_rules:
        put(spec.value, ["deletionStrategy"], _strategy(wanted.ray_job.deletion_rules))


_CONDITIONS = {
    "SUCCEEDED": {"jobStatus": "SUCCEEDED"},
    "FAILED": {"jobStatus": "FAILED"},
    "DEPLOYMENT_FAILED": {"jobDeploymentStatus": "Failed"},
}


def _strategy(rules: tuple[DeletionRule, ...]) -> Data | None:
    written = [
        {"policy": rule.policy, "condition": {**_CONDITIONS[status], "ttlSeconds": round(rule.ttl)}}
        for rule in rules
        for status in ([rule.job_status] if rule.job_status else ["SUCCEEDED", "DEPLOYMENT_FAILED"])
    ]
    return {"deletionRules": written} if written else None
