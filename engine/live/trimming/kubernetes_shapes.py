"""The fields of Kubernetes' own objects that the model reads."""

from typing import Any

from .shapes import (
    Context,
    Shape,
    address,
    amounts,
    annotations,
    api_version,
    conditions,
    keep,
    key,
    keyed,
    labels,
    name,
    only,
    plain,
    plain_fields,
    selected_key,
    selected_labels,
)


def reference(entry: Any, context: Context) -> Any:
    """To an object of any kind. A kind is a name too if its API group is somebody's own."""
    kept = keep(
        entry, {"apiVersion": api_version, "name": name, "uid": name, **plain_fields("kind controller")}, context
    )
    if kept and kept.get("apiVersion") != entry.get("apiVersion"):
        kept["kind"] = name(kept.get("kind", ""), context)
    return kept


TEMPLATE_METADATA: dict[str, Shape] = {"labels": labels, "annotations": annotations}
METADATA: dict[str, Shape] = {
    **dict.fromkeys(("name", "generateName", "namespace", "uid"), name),
    **plain_fields("creationTimestamp deletionTimestamp deletionGracePeriodSeconds"),
    **TEMPLATE_METADATA,
    "ownerReferences": reference,
}

TAINT = keyed("effect")
TOLERATION = keyed("operator effect tolerationSeconds")
REQUIREMENT = keyed("operator minValues", selected_key)
LABEL_SELECTOR: Shape = {"matchLabels": selected_labels, "matchExpressions": REQUIREMENT}
RESOURCES: Shape = {"requests": amounts, "limits": amounts}

_REQUIRED, _PREFERRED = (f"{when}DuringSchedulingIgnoredDuringExecution" for when in ("required", "preferred"))
_NODE_TERM: Shape = {"matchExpressions": REQUIREMENT, "matchFields": keyed("operator", plain)}
_PODS_BY_DOMAIN: dict[str, Shape] = {
    "labelSelector": LABEL_SELECTOR,
    **dict.fromkeys(("topologyKey", "matchLabelKeys", "mismatchLabelKeys"), selected_key),
}
_POD_TERM: Shape = {**_PODS_BY_DOMAIN, "namespaces": name, "namespaceSelector": LABEL_SELECTOR}
_POD_AFFINITY: Shape = {_REQUIRED: _POD_TERM, _PREFERRED: {"weight": plain, "podAffinityTerm": _POD_TERM}}
PLACEMENT: dict[str, Shape] = {
    "nodeSelector": selected_labels,
    "tolerations": TOLERATION,
    "affinity": {
        "nodeAffinity": {
            _REQUIRED: {"nodeSelectorTerms": _NODE_TERM},
            _PREFERRED: {"weight": plain, "preference": _NODE_TERM},
        },
        "podAffinity": _POD_AFFINITY,
        "podAntiAffinity": _POD_AFFINITY,
    },
    "topologySpreadConstraints": {
        **_PODS_BY_DOMAIN,
        **plain_fields("maxSkew whenUnsatisfiable minDomains nodeAffinityPolicy nodeTaintsPolicy"),
    },
}

CONTAINER: dict[str, Shape] = {
    "name": name,
    "resources": RESOURCES,
    "restartPolicy": plain,
    "ports": {"hostIP": address, **plain_fields("containerPort hostPort protocol")},
}
_VOLUMES: dict[str, Shape] = {
    "hostPath": {},
    "emptyDir": {"medium": plain},
    "persistentVolumeClaim": {},
    "ephemeral": {},
}
POD_SPEC: dict[str, Shape] = {
    **PLACEMENT,
    **dict.fromkeys(("nodeName", "schedulerName", "priorityClassName", "runtimeClassName"), name),
    **plain_fields("priority preemptionPolicy restartPolicy terminationGracePeriodSeconds hostNetwork"),
    "containers": CONTAINER,
    "initContainers": CONTAINER,
    "resources": RESOURCES,
    "overhead": amounts,
    "schedulingGates": {"name": key},
    "resourceClaims": {"name": name},
    "volumes": only(lambda volume: volume.keys() & _VOLUMES.keys(), {"name": name, **_VOLUMES}),
}
POD_TEMPLATE: Shape = {"metadata": TEMPLATE_METADATA, "spec": POD_SPEC}

_CONTAINER_STATUS = only(
    lambda status: status.get("state", {}).keys() & {"waiting", "terminated"},
    {"state": {"waiting": {"reason": plain}, "terminated": plain_fields("startedAt finishedAt")}},
)
POD: dict[str, Shape] = {
    "spec": POD_SPEC,
    "status": {
        **plain_fields("phase reason startTime"),
        "nominatedNodeName": name,
        "conditions": conditions("DisruptionTarget", with_message=("PodScheduled",)),
        "containerStatuses": _CONTAINER_STATUS,
        "initContainerStatuses": _CONTAINER_STATUS,
    },
}
NODE: dict[str, Shape] = {
    "spec": {"taints": TAINT, "unschedulable": plain},
    "status": {"allocatable": amounts, "capacity": amounts, "conditions": conditions("Ready")},
}
WORKLOAD: dict[str, Shape] = {
    "spec": {
        "template": POD_TEMPLATE,
        "volumeClaimTemplates": {"metadata": {"name": name}},
        **plain_fields("replicas podManagementPolicy"),
    },
    "status": plain_fields("readyReplicas"),
}
JOB_SPEC: Shape = {
    "template": POD_TEMPLATE,
    "podFailurePolicy": {"rules": {"action": plain, "onPodConditions": {"type": name, "status": plain}}},
    "successPolicy": {"rules": plain_fields("succeededCount succeededIndexes")},
    **plain_fields("parallelism completions completionMode suspend podReplacementPolicy activeDeadlineSeconds"),
    **plain_fields("backoffLimit backoffLimitPerIndex"),
}
JOB: dict[str, Shape] = {
    "spec": JOB_SPEC,
    "status": {"conditions": conditions("Complete", "Failed"), **plain_fields("active succeeded failed")},
}
SERVICE: dict[str, Shape] = {"spec": {"selector": selected_labels}}
BUDGET: dict[str, Shape] = {"spec": {"selector": LABEL_SELECTOR, **plain_fields("minAvailable maxUnavailable")}}
QUOTA: dict[str, Shape] = {
    "spec": {"hard": amounts, "scopes": plain, "scopeSelector": {"matchExpressions": {"scopeName": plain}}}
}
LIMIT_RANGE: dict[str, Shape] = {
    "spec": {"limits": {"type": plain, **dict.fromkeys(("min", "max", "default", "defaultRequest"), amounts)}}
}
PRIORITY_CLASS = plain_fields("value globalDefault preemptionPolicy")
RUNTIME_CLASS: dict[str, Shape] = {"overhead": {"podFixed": amounts}, "scheduling": PLACEMENT}
