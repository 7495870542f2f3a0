"""What a pod asks for, as the Kubernetes scheduler adds it up, and how long its command says that it runs."""

import re
from collections import Counter

from ...formats import Report, Value
from ...formats.resource_names import schedulable
from ...notation.durations import parse_duration
from ...notation.limits import MAX_SECONDS
from .pods import Pod

_SLEEP = re.compile(r"(?:\S*sh -c )?(?:\S*/)?sleep (\d{1,9}(?:\.\d{1,9})?[smhd]?|inf(?:inity)?);?")


def pod_requests(pod: Pod, report: Report) -> dict[str, float]:
    """The containers and sidecars together, or the largest init container if that is more."""
    spec, name = pod.spec, pod.name
    running: Counter[str] = Counter()
    starting: Counter[str] = Counter()
    for container in spec["initContainers"]:
        starting |= running + _requests(container)
        if container["restartPolicy"].text() == "Always":
            running += _requests(container)
    for container in spec["containers"].required("containers: [{resources: {requests: {cpu: 1}}}]"):
        running += _requests(container)
    whole_pod = spec["resources"]["limits"].resources() | dict(running | starting)
    total = Counter(whole_pod | spec["resources"]["requests"].resources()) + Counter(spec["overhead"].resources())
    asked = schedulable({resource: round(amount, 6) for resource, amount in total.items()})
    if len(asked) < len(total):
        report.ignored("Requests for ephemeral storage are not modelled.", name)
    if not asked:
        report.read("Some pods request nothing, so they take no room.", name)
    return asked


def _requests(container: Value) -> Counter[str]:
    """A limit without a request is the request too."""
    return Counter(container["resources"]["limits"].resources() | container["resources"]["requests"].resources())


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
