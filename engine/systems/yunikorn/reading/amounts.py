"""YuniKorn's amounts. Its configuration changed units in 1.0, and its replies have units of their own."""

import re
from collections.abc import Iterator
from decimal import Decimal

from ....formats import Report, Value
from ....formats.resource_names import KUBERNETES_NAMES, counted_only
from ....notation.limits import MAX_QUEUE_DEPTH
from ....notation.quantities import parse_quantity, resource_name

YUNIKORN_NAMES = KUBERNETES_NAMES | {"cpu": "vcore"}
MEGABYTE = 10**6
FEWEST_BYTES = 50 * MEGABYTE
"""No queue is given less than this in bytes, and none more in megabytes."""
_PAIR = re.compile(r"([^\s\[\]:]{1,253}):(-?\d{1,20})")


def effective(limit: Value, queue: str, report: Report) -> Value:
    """Without the resources that no pod asks for under that name."""
    if isinstance(limit.value, str):  # A reply from before 1.0.
        return limit
    return counted_only(limit, YUNIKORN_NAMES, "In a YuniKorn queue", "has no effect", queue, report)


def amounts(resources: Value, old_units: bool) -> dict[str, float]:
    """A configuration's `guaranteed` or `max`, in cores and bytes."""
    read = resources.resources()
    return {name: _from_old_units(name, amount) for name, amount in read.items()} if old_units else read


def is_in_old_units(partition: Value) -> bool:
    """A file does not name its version, but memory without a suffix that is too little to be bytes gives it away."""
    limits = list(_limits(partition, 0))
    values = [limit[key] for limit in limits for key in ("vcore", "memory") if limit[key]]
    memory = [limit["memory"].quantity() for limit in limits]
    return all(each.text().isdecimal() for each in values) and 0 < max(memory, default=0) < FEWEST_BYTES


def _limits(holder: Value, depth: int) -> Iterator[Value]:
    for queue in holder.field("queues") if depth <= MAX_QUEUE_DEPTH else ():
        for owner in (queue, queue.field("childtemplate")):
            yield from (owner.field("resources").field(name) for name in ("guaranteed", "max"))
        yield from _limits(queue, depth + 1)


def _from_old_units(name: str, amount: float) -> float:
    return amount / 1000 if name == "cpu" else amount * MEGABYTE if name == "memory" else amount


def counts(resources: Value) -> dict[str, int]:
    """A reply's resources, in millicores and bytes. Before 1.0 they were text: `[memory:500 vcore:100]`."""
    if isinstance(resources.value, str):
        pairs = {resource_name(name): int(count) for name, count in _PAIR.findall(resources.value)}
        return {name: count * MEGABYTE if name == "memory" else count for name, count in pairs.items()}
    return {resource_name(name): part.integer() for name, part in resources.items()}


def reported(resources: Value) -> dict[str, float]:
    """A reply's resources, in cores and bytes."""
    pairs = sorted(counts(resources).items())
    try:
        return {name: parse_quantity(str(Decimal(n) / 1000) if name == "cpu" else n, name) for name, n in pairs}
    except ValueError as error:
        raise resources.refuse(str(error)) from None
