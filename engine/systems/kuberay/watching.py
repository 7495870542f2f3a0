"""What a recording keeps for KubeRay: RayClusters, RayJobs and RayServices, and its labels on pods."""

import json
from typing import Any

from ...formats import Value
from ...formats.values import Source
from ...live.trimming.kinds import Watched, Watching
from ...live.trimming.kubernetes_shapes import POD_TEMPLATE, RESOURCES
from ...live.trimming.shapes import Context, Shape, amounts, entries, key, name, plain, plain_fields, selected_labels
from ...notation.errors import ScenarioError
from .reading.worker_groups import START_PARAMS, custom_param


def _custom_resources(text: Any, context: Context) -> Any:
    try:
        declared = custom_param(Value({"rayStartParams": {"resources": text}}, Source("", lambda _: None)))
    except ScenarioError:
        return None
    return json.dumps(json.dumps(amounts(declared.value, context)))


_GROUP: Shape = {
    "groupName": name,
    "template": POD_TEMPLATE,
    "resources": amounts,
    "labels": entries(key, name),
    "rayStartParams": {**dict.fromkeys(START_PARAMS.values(), plain), "resources": _custom_resources},
    **plain_fields("replicas minReplicas maxReplicas numOfHosts suspend idleTimeoutSeconds priority"),
}
_CLUSTER: Shape = {
    "headGroupSpec": _GROUP,
    "workerGroupSpecs": _GROUP,
    "gcsFaultToleranceOptions": {},
    "autoscalerOptions": {"resources": RESOURCES, **plain_fields("version upscalingMode idleTimeoutSeconds")},
    **plain_fields("rayVersion enableInTreeAutoscaling suspend"),
}
_JOB: dict[str, Shape] = {
    "spec": {
        "rayClusterSpec": _CLUSTER,
        "clusterSelector": selected_labels,
        "submitterPodTemplate": POD_TEMPLATE,
        "submitterConfig": {"backoffLimit": plain},
        "deletionStrategy": {
            "deletionRules": {"policy": plain, "condition": plain_fields("jobStatus jobDeploymentStatus ttlSeconds")},
            **{"onSuccess": {"policy": plain}, "onFailure": {"policy": plain}},
        },
        **plain_fields("submissionMode shutdownAfterJobFinishes ttlSecondsAfterFinished suspend backoffLimit"),
        **plain_fields("activeDeadlineSeconds preRunningDeadlineSeconds entrypointNumCpus entrypointNumGpus"),
    },
    "status": {"rayClusterName": name, **plain_fields("jobStatus jobDeploymentStatus")},
}
_SERVICE: dict[str, Shape] = {
    "spec": {"rayClusterConfig": _CLUSTER},
    "status": {"activeServiceStatus": {"rayClusterName": name}},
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
    words = "head headgroup worker autoscaler"
