"""The values of KubeRay's ray-cluster Helm chart, and the RayCluster that the chart makes of them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ....formats import Data, Value
from ....formats.values import Source
from ....formats.writing import put, unshared
from ....notation.errors import Location

_USUAL_RELEASE = "raycluster"
_LOGS = [{"name": "log-volume", "emptyDir": {}}]


def _size(memory: str) -> Data:
    return {side: {"cpu": "1", "memory": memory} for side in ("limits", "requests")}


_GROUP = {"replicas": 0, "minReplicas": 0, "maxReplicas": 5, "resources": _size("1Gi"), "volumes": _LOGS}
DEFAULTS: Data = {
    "image": {"repository": "rayproject/ray", "tag": "2.52.0"},
    "nameOverride": "kuberay",
    "head": {"resources": _size("5Gi"), "volumes": _LOGS},
    "worker": _GROUP | {"groupName": "workergroup", "replicas": 1, "minReplicas": 1},
    "additionalWorkerGroups": {"smallGroup": _GROUP | {"disabled": True}},
}
"""Those of chart 1.7.0 that bear on scheduling."""

_POD_KEYS = (
    *("initContainers", "volumes", "nodeSelector", "affinity", "tolerations", "priorityClassName", "priority"),
    *("topologySpreadConstraints", "restartPolicy", "runtimeClassName", "resourceClaims"),
)
_RAY_CONTAINER = ("template", "spec", "containers", 0)
GROUP_PLACES: dict[str, Location] = {
    **{key: (key,) for key in ("replicas", "minReplicas", "maxReplicas", "numOfHosts", "rayStartParams")},
    **{key: ("template", "metadata", key) for key in ("labels", "annotations")},
    **{key: ("template", "spec", key) for key in _POD_KEYS},
    **{key: (*_RAY_CONTAINER, key) for key in ("resources", "ports")},
    "containerEnv": (*_RAY_CONTAINER, "env"),
}
"""Where each value of a group goes in the group's spec."""
HEAD_KEYS = ("rayVersion", "enableInTreeAutoscaling", "autoscalerOptions")
"""The values of the head that go into the cluster's own spec."""
_SIGNS = {"groupName", "rayStartParams", "minReplicas", "maxReplicas", "numOfHosts", *HEAD_KEYS}


def is_helm_values(document: dict[Any, Any]) -> bool:
    """Other charts have a worker too, so one with no sign of Ray counts only if all its keys are this chart's."""
    head, worker, image = (
        each if isinstance(each, dict) else {} for each in map(document.get, ("head", "worker", "image"))
    )
    if "kind" in document or "apiVersion" in document:
        return False
    is_ray = "rayproject/" in str(image.get("repository")) or "additionalWorkerGroups" in document
    if worker and document.keys() <= {"image", "worker"} and worker.keys() <= GROUP_PLACES.keys():
        return True
    return is_ray or "resources" in head or bool(head and worker) or not _SIGNS.isdisjoint([*head, *worker])


def with_defaults(values: Value) -> Value:
    return replace(values, value=_merged(DEFAULTS, values.value))


def _merged(defaults: Any, own: Any) -> Any:
    """Helm merges mappings key by key, and a null removes the default."""
    if not (isinstance(defaults, dict) and isinstance(own, dict)):
        return unshared(own)
    return {key: _merged(defaults.get(key), value) for key, value in (defaults | own).items() if value is not None}


def worker_values(values: Value) -> Iterator[tuple[str, Value]]:
    """Each group that is not disabled, in the chart's order."""
    groups = [
        (values["worker"]["groupName"].text(), values["worker"]),
        *sorted(values["additionalWorkerGroups"].items(), key=lambda each: each[0]),
    ]
    return ((name, group) for name, group in groups if group and not group["disabled"].flag())


def rendered(document: Value) -> Value:
    """What is wrong with a part of the result names the line of the values that it came from."""
    values = with_defaults(document)
    head, workers = values["head"], list(worker_values(values))
    spec: Data = {key: head[key].value for key in HEAD_KEYS if head[key].value}
    spec["headGroupSpec"] = _group(head, values)
    spec["workerGroupSpecs"] = [{"groupName": name} | _group(group, values) for name, group in workers]
    if values["gcsFaultTolerance"]["enabled"].flag():
        spec["gcsFaultToleranceOptions"] = {}
    name = values["fullnameOverride"].text() or f"{_USUAL_RELEASE}-{values['nameOverride'].text('ray-cluster')}"
    metadata = {"name": name} | ({"annotations": values["annotations"].value} if values["annotations"] else {})
    places: dict[Location, Location] = {("spec", key): ("head", key) for key in HEAD_KEYS}
    places["metadata", "annotations"] = ("annotations",)
    groups = {("spec", "workerGroupSpecs", index): group for index, (_, group) in enumerate(workers)}
    for start, group in [(("spec", "headGroupSpec"), head), *groups.items()]:
        places[start] = group.location
        places |= {(*start, *place): (*group.location, key) for key, place in GROUP_PLACES.items()}

    def line_of(location: Location) -> int | None:
        size = next((size for size in range(len(location), 0, -1) if location[:size] in places), 0)
        return document.source.line_of((*places[location[:size]], *location[size:]) if size else ())

    cluster = {"apiVersion": "ray.io/v1", "kind": "RayCluster", "metadata": metadata, "spec": spec}
    return Value(cluster, Source(document.source.file, line_of))


def _group(own: Value, values: Value) -> Data:
    image = own["image"] or values["image"]
    container: Data = {"name": "ray", "image": f"{image['repository'].text()}:{image['tag'].text()}"}
    group: Data = {
        "template": {"spec": {"containers": [container, *(each.value for each in own["sidecarContainers"])]}}
    }
    given = {key: own[key].value for key in GROUP_PLACES} | {
        "rayStartParams": own["rayStartParams"].texts() | own["initArgs"].texts(),
        "containerEnv": [each.value for each in (*values["common"]["containerEnv"], *own["containerEnv"])],
    }
    if own.location[:1] == ("additionalWorkerGroups",) and not own["resources"]:
        given["resources"] = _size("1Gi")
    for key, place in GROUP_PLACES.items():
        if value := given[key]:  # The chart treats 0 as not set, so a maxReplicas of 0 is no limit.
            is_count = key.lower().endswith(("replicas", "hosts"))
            holder, path = (container, place[-1:]) if place[:-1] == _RAY_CONTAINER else (group, place)
            put(holder, path, own[key].integer() if is_count else value)
    return group
