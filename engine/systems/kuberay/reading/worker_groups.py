"""A KubeRay head or worker group: its size, and what its pods offer to Ray."""

import json
import math
from collections.abc import Iterator

from ....formats import Data, Value
from ....notation.quantities import resource_name
from ...ray.reading.clusters import declared_resources

V2_VARIABLE = "RAY_enable_autoscaler_v2"
V2_KEYS = {"idle_timeout": "idleTimeoutSeconds", "priority": "priority"}
START_PARAMS = {"cpu": "num-cpus", "gpu": "num-gpus", "memory": "memory"}
CONTAINER_KEYS = {"cpu": "cpu", "memory": "memory", "gpu": "nvidia.com/gpu", "TPU": "google.com/tpu"}

_NAMES = {key: name for name, key in CONTAINER_KEYS.items()}
NO_MAX = 2**31 - 1


def hosts(group: Value) -> int:
    return max(group["numOfHosts"].integer(1), 1)


def replicas(group: Value) -> Data:
    """The operator holds `replicas` between the min and the max."""
    least, most = group["minReplicas"].integer(), group["maxReplicas"].integer(NO_MAX)
    if least > most:
        raise group["maxReplicas"].refuse(f"{most} is below minReplicas. Use {least} or more, or lower that.")
    initial = min(max(group["replicas"].integer(), least), most)
    sizes = {"min": least, "max": most if group["maxReplicas"] else None, "initial": initial}
    return dict.fromkeys(sizes, 0) if group["suspend"].flag() else sizes


def counts(group: Value) -> Data:
    """In nodes."""
    return {key: count and min(count * hosts(group), NO_MAX) for key, count in replicas(group).items()}


def ray_container(group: Value) -> Value:
    first, *_ = group["template"]["spec"]["containers"].required("a list with the Ray container first")
    return first.required("name: ray")


def v2_variable(spec: Value) -> bool | None:
    """What the head's RAY_enable_autoscaler_v2 says. `None` if it is not set."""
    containers = list(spec["headGroupSpec"]["template"]["spec"]["containers"])
    for variable in containers[0]["env"] if containers else ():
        if variable["name"].text() == V2_VARIABLE:
            return variable["value"].text().lower() in ("1", "true")
    return None


def v2_keys(group: Value) -> list[str]:
    """KubeRay takes a priority of 0 with any autoscaler."""
    return [key for key in V2_KEYS.values() if group[key] and (key != "priority" or group[key].integer())]


def names_v2(spec: Value) -> bool:
    """The release's default does not count for KubeRay."""
    return spec["autoscalerOptions"]["version"].text() == "v2" or bool(v2_variable(spec))


def ray_resources(group: Value) -> dict[str, float]:
    """As Ray's autoscaler reads them: the group's own, else start parameters, else limits, else requests."""
    found = {name: math.ceil(part.quantity(name)) for name, part in reversed(list(container_amounts(group)))}
    params = group["rayStartParams"]
    usual = {name: math.ceil(params[key].quantity(name)) for name, key in START_PARAMS.items() if params[key]}
    own = declared_resources(group["resources"] or custom_param(group))
    merged = {**found, **usual, **own}
    return {name: merged[name] for name in dict.fromkeys([*CONTAINER_KEYS, *merged]) if name in merged}


def container_amounts(group: Value) -> Iterator[tuple[str, Value]]:
    """Those that Ray counts, under the scenario's names, with limits before requests."""
    for side in ("limits", "requests"):
        for key, part in ray_container(group)["resources"][side].items():
            name = _name_in_ray(key)
            if part and name in CONTAINER_KEYS and (name in ("cpu", "memory") or part.quantity()):
                yield name, part


def uncounted_devices(group: Value) -> list[str]:
    """Those of its container that Ray is not told of."""
    keys = (key for side in ("limits", "requests") for key, _ in ray_container(group)["resources"][side].items())
    return [key for key in dict.fromkeys(keys) if "/" in key and _name_in_ray(key) not in CONTAINER_KEYS]


def _name_in_ray(key: str) -> str:
    return "gpu" if key.endswith("gpu") else _NAMES.get(key) or resource_name(key)


def custom_param(group: Value) -> Value:
    """The start parameter `resources` is JSON, quoted once more for the shell."""
    param = group["rayStartParams"]["resources"]
    try:
        data = json.loads(param.text().strip("\"'").replace("\\", "") or "{}")
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise param.refuse("""This is not a set of resources. Write it like '"{\\"Custom\\": 1}"'.""")
    return Value(data, param.source, param.location)
