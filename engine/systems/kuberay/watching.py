"""What a recording keeps for KubeRay: RayClusters, RayJobs and RayServices, and its labels on pods."""

import json
import re
from typing import Any

from ...live.trimming.kinds import Watched, Watching
from ...live.trimming.kubernetes_shapes import CONTAINER, POD_SPEC, POD_TEMPLATE, RESOURCES, TEMPLATE_METADATA
from ...live.trimming.shapes import (
    Context,
    Shape,
    amounts,
    entries,
    key,
    name,
    only,
    plain,
    plain_fields,
    selected_labels,
)
from ...live.values import value_of
from ...notation.errors import ScenarioError
from ..ray.reading.clusters import release
from .reading.autoscaler_options import VARIABLES
from .reading.worker_groups import START_PARAMS, V2_VARIABLE, custom_param

_SWITCH = re.compile(r"-?\d{1,9}(\.\d+)?|true|false", re.IGNORECASE)


def _custom_resources(text: Any, context: Context) -> Any:
    try:
        declared = custom_param(value_of({"rayStartParams": {"resources": text}}))
    except ScenarioError:
        return None
    return json.dumps(json.dumps(amounts(declared.value, context)))


def _variables(*names: str) -> Shape:
    """Only Ray's own switches and timers, and only a value that is a number or a truth."""
    return only(
        lambda each: each.get("name") in names and _SWITCH.fullmatch(str(each.get("value"))), plain_fields("name value")
    )


def _release(image: Any, context: Context) -> Any:
    """Without a rayVersion, the image's tag says which autoscaler runs."""
    number = release(str(image).rpartition(":")[2])
    return number and "ray:{}.{}.0".format(*number)


_HEAD_CONTAINER: Shape = {**CONTAINER, "image": _release, "env": _variables(V2_VARIABLE)}
_GROUP: dict[str, Shape] = {
    "groupName": name,
    "template": POD_TEMPLATE,
    "resources": amounts,
    "labels": entries(key, name),
    "rayStartParams": {**dict.fromkeys(START_PARAMS.values(), plain), "resources": _custom_resources},
    **plain_fields("replicas minReplicas maxReplicas numOfHosts suspend idleTimeoutSeconds priority"),
}
_CLUSTER: Shape = {
    "headGroupSpec": {
        **_GROUP,
        "template": {"metadata": TEMPLATE_METADATA, "spec": {**POD_SPEC, "containers": _HEAD_CONTAINER}},
    },
    "workerGroupSpecs": _GROUP,
    "gcsFaultToleranceOptions": {},
    "autoscalerOptions": {
        "resources": RESOURCES,
        "env": _variables(*VARIABLES.values()),
        **plain_fields("version upscalingMode idleTimeoutSeconds"),
    },
    **plain_fields("rayVersion enableInTreeAutoscaling suspend"),
}
_RUNNING_CLUSTER: dict[str, Shape] = {"rayClusterName": name, "rayClusterStatus": {"state": plain}}
_JOB: dict[str, Shape] = {
    "spec": {
        "rayClusterSpec": _CLUSTER,
        "clusterSelector": selected_labels,
        "entrypointResources": lambda value, _: "{}" if value else None,
        "submitterPodTemplate": POD_TEMPLATE,
        "submitterConfig": {"backoffLimit": plain},
        "deletionStrategy": {
            "deletionRules": {"policy": plain, "condition": plain_fields("jobStatus jobDeploymentStatus ttlSeconds")},
            **{"onSuccess": {"policy": plain}, "onFailure": {"policy": plain}},
        },
        **plain_fields("submissionMode shutdownAfterJobFinishes ttlSecondsAfterFinished suspend backoffLimit"),
        **plain_fields("activeDeadlineSeconds preRunningDeadlineSeconds entrypointNumCpus entrypointNumGpus"),
    },
    "status": {**_RUNNING_CLUSTER, **plain_fields("jobStatus jobDeploymentStatus")},
}
_SERVICE: dict[str, Shape] = {
    "spec": {"rayClusterConfig": _CLUSTER, "suspend": plain},
    "status": dict.fromkeys(("activeServiceStatus", "pendingServiceStatus"), _RUNNING_CLUSTER),
}


class KubeRayWatching(Watching):
    kinds = (
        Watched("RayCluster", "rayclusters.ray.io", {"spec": _CLUSTER, "status": {"state": plain}}),
        Watched("RayJob", "rayjobs.ray.io", _JOB),
        Watched("RayService", "rayservices.ray.io", _SERVICE),
    )
    labels = tuple(f"ray.io/{each}" for each in ("cluster", "group", "node-type", "gang-scheduling-enabled"))
    annotations = {"ray.io/ft-enabled": plain}
    domains = ("ray.io",)
    unseen_work = "A recording does not have Ray's tasks, so Ray's pods are replayed and its autoscaler is not tested."
    words = "head headgroup worker autoscaler submitter"
