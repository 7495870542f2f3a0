"""What a pod asks for, as the Kubernetes scheduler adds it up, and how long its command says that it runs."""

import math
import operator
import re
from collections.abc import Callable, Mapping

from ...formats import Data, Found, Value
from ...notation.durations import parse_duration
from ...notation.limits import MAX_SECONDS
from .objects import is_dumped
from .placement import is_sidecar
from .pods import Manifests, Pod, runtime_class

_SCORED_IF_OMITTED = {"cpu": 0.1, "memory": 200 * 2**20}
_SLEEP = re.compile(r"(?:\S*sh -c )?(?:\S*/)?sleep (\d{1,9}(?:\.\d{1,9})?[smhd]?|inf(?:inity)?);?")


def request_fields(pod: Pod, found: Found) -> Data:
    """Kubernetes tells a request of 0 CPUs or memory from none at all, so such a zero is kept."""
    asked, scored = add_up(pod, found), add_up(pod, found, _SCORED_IF_OMITTED)
    if not any(asked.values()):
        found.report.read("Some pods request nothing, so they take only a pod slot.", pod.name)
    return {
        "resources": {name: amount for name, amount in asked.items() if amount or name in _SCORED_IF_OMITTED},
        "limits": _limits(pod, found),
        "unstated_requests": [name for name in _unstated_requests(pod, found) if name in asked],
        "scored_requests": {}
        if scored == _SCORED_IF_OMITTED | asked
        else {key: scored[key] for key in _SCORED_IF_OMITTED},
    }


def add_up(pod: Pod, found: Found, if_omitted: Mapping[str, float] | None = None) -> dict[str, float]:
    """The containers and sidecars together, or the largest init container if that is more."""
    spec, defaults = pod.spec, {**(if_omitted or {}), **_default_requests(pod, found)}
    containers = _of_containers(spec, lambda container: defaults | container_requests(container))
    whole_pod = spec["resources"]["limits"].resources() | containers
    overhead = spec["overhead"] or runtime_class(pod, found)["overhead"]["podFixed"]
    total = _combined(operator.add, whole_pod | spec["resources"]["requests"].resources(), overhead.resources())
    return {name: round(amount, 6) for name, amount in total.items()}


def _unstated_requests(pod: Pod, found: Found) -> list[str]:
    """Those that a quota of its namespace bounds and some container omits. A dumped pod has been admitted already."""
    if pod.spec["resources"] or (pod.owner["kind"].text() == "Pod" and is_dumped(pod.owner)):
        return []
    bounded = _bounded(pod, found, "hard").difference(_default_requests(pod, found))
    containers = (*pod.spec["initContainers"], *pod.spec["containers"])
    names = (name for name in _SCORED_IF_OMITTED if name in bounded)
    return [name for name in names if any(name not in container_requests(each) for each in containers)]


def _bounded(pod: Pod, found: Found, side: str) -> set[str]:
    quotas = (entry.data for (namespace, _), entry in found.resource_quotas.items() if namespace == pod.namespace)
    return {name for quota in quotas for name in quota[side]}


def _limits(pod: Pod, found: Found) -> dict[str, float]:
    """Only those that a quota of its namespace bounds. It has no CPU or memory limit unless every container has."""
    if not (bounded := _bounded(pod, found, "limits")):
        return {}
    spec, defaults = pod.spec, dict[str, float]()
    for entry in reversed(found.shared(Manifests).limit_ranges.get(pod.namespace, ())):
        defaults |= entry["max"].resources() | entry["default"].resources()

    def own(container: Value) -> dict[str, float]:
        return defaults | container["resources"]["limits"].resources()

    containers = [own(each) for each in (*spec["initContainers"], *spec["containers"])]
    unstated = {name for name in _SCORED_IF_OMITTED if not all(name in each for each in containers)}
    limits = {name: amount for name, amount in _of_containers(spec, own).items() if name not in unstated}
    limits |= spec["resources"]["limits"].resources()
    overhead = (spec["overhead"] or runtime_class(pod, found)["overhead"]["podFixed"]).resources()
    return {name: round(amount + overhead.get(name, 0), 6) for name, amount in limits.items() if name in bounded}


def _of_containers(spec: Value, amounts_of: Callable[[Value], Mapping[str, float]]) -> dict[str, float]:
    running: dict[str, float] = {}
    starting: dict[str, float] = {}
    for container in spec["initContainers"]:
        with_sidecars = _combined(operator.add, running, amounts_of(container))
        starting = _combined(max, starting, with_sidecars)
        running = with_sidecars if is_sidecar(container) else running
    for container in spec["containers"].required("containers: [{resources: {requests: {cpu: 1}}}]"):
        running = _combined(operator.add, running, amounts_of(container))
    return _combined(max, running, starting)


def _combined(
    combine: Callable[[float, float], float], first: Mapping[str, float], second: Mapping[str, float]
) -> dict[str, float]:
    return {name: combine(first.get(name, 0), second.get(name, 0)) for name in {**first, **second}}


def container_requests(container: Value) -> dict[str, float]:
    """A limit without a request is the request too. The API server rounds CPU up to whole millicores."""
    requests = container["resources"]["limits"].resources() | container["resources"]["requests"].resources()
    return requests | ({"cpu": math.ceil(round(requests["cpu"] * 1000, 3)) / 1000} if "cpu" in requests else {})


def _default_requests(pod: Pod, found: Found) -> dict[str, float]:
    """What the namespace's LimitRanges give a container that omits a resource. A dumped pod has been through that."""
    defaults: dict[str, float] = {}
    if not (pod.owner["kind"].text() == "Pod" and is_dumped(pod.owner)):
        for entry in reversed(found.shared(Manifests).limit_ranges.get(pod.namespace, ())):
            for key in ("min", "max", "default", "defaultRequest"):
                defaults |= entry[key].resources()
            _check_range(entry, pod, found)
    return defaults


def _check_range(entry: Value, pod: Pod, found: Found) -> None:
    least, most = entry["min"].resources(), entry["max"].resources()
    for container in (*pod.spec["initContainers"], *pod.spec["containers"]):
        limits, requests = (container["resources"][side].resources() for side in ("limits", "requests"))
        ceilings = most | entry["default"].resources() | limits
        is_outside = any(
            not least.get(name, 0) <= amount <= most.get(name, amount)
            for name, amount in (*limits.items(), *requests.items())
        )
        if is_outside or any(amount > ceilings.get(name, amount) for name, amount in requests.items()):
            reason = "a container is outside its LimitRange, or requests more than the default limit"
            found.shared(Manifests).outside_limit_range[pod.name] = reason


def report_limit_ranges(found: Found) -> None:
    for name, reason in found.shared(Manifests).outside_limit_range.items():
        found.report.caveat(f"Kubernetes would refuse some pods, because {reason}. Here they run.", name)


def sleep_time(spec: Value) -> float | str | None:
    """Where every container's whole command is a `sleep`, as in test workloads. It is only read, never run."""
    times = []
    for container in spec["containers"]:
        words = [
            word for key in ("command", "args") if isinstance(listed := container[key].value, list) for word in listed
        ]
        if not (match := _SLEEP.fullmatch(" ".join(word for each in words[:5] for word in str(each)[:80].split()))):
            return None
        try:
            times.append(parse_duration(match[1]))
        except ValueError:  # Infinity, or as good as.
            times.append(MAX_SECONDS)
    return None if not times else "forever" if max(times) == MAX_SECONDS else max(times)
