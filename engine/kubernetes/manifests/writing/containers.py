"""A job's requests and host ports, in its pods' containers."""

from ....formats import Data, Value
from ....formats.resource_names import KUBERNETES_NAMES
from ....formats.writing import changed_keys, put, quantity
from ....notation.quantities import resource_name
from ....scenario.model.workload import Job
from ..placement import host_port
from ..requests import container_requests

_MAY_EXCEED_ITS_REQUEST = ("cpu", "memory", "ephemeral-storage")
"""The limit of any other resource has to equal its request."""


def tune_requests(spec: Value, before: Job, job: Job) -> None:
    """The container that requests most of a resource takes the whole change, unless the pod has its own request."""
    holders = [spec, *spec["containers"], *spec["initContainers"]]
    for name, amount in changed_keys(before.resources, job.resources).items():
        if amount is None:
            for holder in holders:
                for side in ("requests", "limits"):
                    put(holder.value, ["resources", side, _key(holder, side, name)], None)
            continue
        largest = max(
            spec["containers"], key=lambda each: [container_requests(each).get(key, 0) for key in (name, "cpu")]
        )
        holder = spec if name in spec["resources"]["requests"].resources() else largest
        own = container_requests(holder).get(name)
        _set(holder, name, amount if own is None else max(round(own + amount - before.resources.get(name, 0), 6), 0))


def tune_limits(spec: Value, before: Job, job: Job) -> None:
    """A job has only those that a quota bounds, so the others stay as they are."""
    for name, amount in changed_keys(before.limits, job.limits).items():
        if amount is not None:
            holder = max(spec["containers"], key=lambda each: each["resources"]["limits"].resources().get(name, 0))
            key = _key(holder, "limits", name)
            old = holder["resources"]["limits"][key]
            others = sum(each["resources"]["limits"].resources().get(name, 0) for each in spec["containers"])
            others -= old.quantity(name)
            if old and name not in holder["resources"]["requests"].resources():  # The limit stood for the request.
                put(holder.value, ["resources", "requests", key], old.value)
            put(
                holder.value, ["resources", "limits", key], quantity(max(round(amount - others, 6), 0), name, old.value)
            )


def _key(holder: Value, side: str, name: str) -> str:
    keys = (key for key, _ in holder["resources"][side].items() if resource_name(key) == name)
    return next(keys, KUBERNETES_NAMES.get(name, name))


def _set(holder: Value, name: str, amount: float) -> None:
    """A limit that equalled the request still does. A higher one stays, unless the request passes it."""
    request, limit = (holder["resources"][side].resources().get(name) for side in ("requests", "limits"))
    is_device = name not in _MAY_EXCEED_ITS_REQUEST
    sides = {
        "requests": request is not None or (limit is None and not is_device),
        "limits": is_device or (limit is not None and (request in (None, limit) or limit < amount)),
    }
    for side in (side for side, is_written in sides.items() if is_written):
        key = _key(holder, side, name)
        put(holder.value, ["resources", side, key], quantity(amount, name, holder["resources"][side][key].value))


def tune_host_ports(spec: Value, before: Job, job: Job) -> None:
    for container in spec["containers"]:
        for port in container["ports"]:
            if host_port(port, on_host=False) in set(before.host_ports) - set(job.host_ports):
                del port.value["hostPort"]
                port.value.pop("hostIP", None)
    if added := [_port(text) for text in job.host_ports if text not in before.host_ports]:
        first = next(iter(spec["containers"]))
        put(first.value, ["ports"], [*(first["ports"].value or ()), *added])


def _port(text: str) -> Data:
    place, _, protocol = text.partition("/")
    address, _, number = place.rpartition(":")
    port: Data = {"containerPort": int(number), "hostPort": int(number)}
    return port | ({"hostIP": address} if address else {}) | ({"protocol": protocol.upper()} if protocol else {})
