"""The settings of the autoscaler that KubeRay runs beside the head."""

from ....formats import Data, Found, Value
from ....kubernetes.manifests.requests import container_requests
from ...ray.reading.clusters import RAY_CLUSTER, release
from ..settings import CONSERVATIVE_SPEED, DEFAULT_SPEED
from .worker_groups import ray_container, v2_variable

INTERVAL_VARIABLE = "AUTOSCALER_UPDATE_INTERVAL_S"
VARIABLES = {
    "interval": INTERVAL_VARIABLE,
    "allocate_timeout": "RAY_AUTOSCALER_RECONCILE_ALLOCATE_STATUS_TIMEOUT_S",
    "pending_idle_timeout": "RAY_AUTOSCALER_PENDING_NODE_IDLE_TIMEOUT_S",
}
_FIRST_WITH_V2 = (2, 47)


def autoscaler_settings(spec: Value, found: Found, *, inside_kubernetes: bool) -> Data:
    """Without the head's size. Only where pods can be Pending do the sidecar and the timeouts for those count."""
    options = spec["autoscalerOptions"]
    read = VARIABLES if inside_kubernetes else {"interval": INTERVAL_VARIABLE}
    variables = {each["name"].text(): each["value"] for each in options["env"]}
    prefixes = ("AUTOSCALER_", "RAY_AUTOSCALER_") if inside_kubernetes else "AUTOSCALER_"
    for variable in (each for each in variables if each.startswith(prefixes) and each not in read.values()):
        found.report.ignored(f"{RAY_CLUSTER}'s autoscaler has an environment variable that is not modelled.", variable)
    is_conservative = options["upscalingMode"].text().lower() == "conservative"
    settings = {
        "kind": "ray",
        "version": _version(spec, found),
        "idle_timeout": options["idleTimeoutSeconds"].duration(60),
        "upscaling_speed": CONSERVATIVE_SPEED if is_conservative else DEFAULT_SPEED,
    }
    given = {field: value for field, name in read.items() if (value := variables.get(name))}
    settings |= {field: value.duration() for field, value in given.items() if not value.text().startswith("-")}
    if inside_kubernetes and options["resources"]:
        settings["sidecar"] = container_requests(options)
    return settings


def _version(spec: Value, found: Found) -> str:
    if named := spec["autoscalerOptions"]["version"]:
        return named.text()
    if (is_v2 := v2_variable(spec)) is not None:
        return "v2" if is_v2 else "v1"
    container = ray_container(spec["headGroupSpec"])
    number = release(spec["rayVersion"].text()) or release(container["image"].text().rpartition(":")[2])
    version = "v1" if number and number < _FIRST_WITH_V2 else "v2"
    found.report.assumed(f"Ray's autoscaler is {version}, the default in {'its' if number else 'a new'} release.")
    return version
