"""YuniKorn's rules for a valid queue configuration."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...notation.errors import quote
from ...notation.quantities import describe_amount, units, whole
from ...scenario.model.queues import ROOT, Queue, effective_limit, parent_of

_NAME_PART = re.compile(r"[a-z0-9_:#/@-]{1,64}")


class Breach(NamedTuple):
    queue: str
    field: tuple[str, ...]
    message: str


def breaches(tree: Mapping[str, Queue]) -> Iterator[Breach]:
    """What YuniKorn would refuse in a tree that has every queue, parents before their children."""
    ceilings: dict[str | None, dict[str, tuple[float, str]]] = {None: {}}
    for path, queue in tree.items():
        parent = parent_of(path)
        yield from _own_breaches(queue)
        yield from _against_ancestors(queue, tree.get(parent or ""), ceilings[parent])
        ceilings[path] = ceilings[parent] | {name: (amount, path) for name, amount in queue.max.items()}
    yield from _guarantee_sums(tree, ceilings)


def _own_breaches(queue: Queue) -> Iterator[Breach]:
    path = queue.path
    first, *parts = path.split(".")
    if first != ROOT:
        yield Breach(path, ("path",), f"{quote(path)} is not under the root. Write it as root.{path}.")
    elif not all(map(_NAME_PART.fullmatch, parts)):
        message = f"{quote(path)} is not a queue path. Between dots use 1 to 64 letters, digits or _ : # / @ -."
        yield Breach(path, ("path",), message)
    if path == ROOT:
        for field in ("max", "guaranteed"):
            if getattr(queue, field):
                yield Breach(path, (field,), "The root always has the whole cluster. Set this on a queue below it.")
    for name, amount in queue.guaranteed.items():
        if amount > queue.max.get(name, amount):
            message = (
                f"{describe_amount(amount, name)} is above the queue's max. "
                f"Use {describe_amount(queue.max[name], name)} or less, or raise the max."
            )
            yield Breach(path, ("guaranteed", name), message)


def _against_ancestors(queue: Queue, parent: Queue | None, ceiling: dict[str, tuple[float, str]]) -> Iterator[Breach]:
    for name, amount in queue.max.items():
        allowed, ancestor = ceiling.get(name, (amount, ""))
        if amount > allowed:
            message = (
                f"{describe_amount(amount, name)} is above the max of {ancestor}. "
                f"Use {describe_amount(allowed, name)} or less, or raise that max."
            )
            yield Breach(queue.path, ("max", name), message)
    if parent and parent.max_applications and not 0 < (queue.max_applications or 0) <= parent.max_applications:
        message = (
            f"{queue.path} has {queue.max_applications or 'no limit'} while {parent.path} allows "
            f"{parent.max_applications} applications. Give {queue.path} a limit from 1 to {parent.max_applications}."
        )
        yield Breach(queue.path, ("max_applications",), message)


def _guarantee_sums(
    tree: Mapping[str, Queue], ceilings: Mapping[str | None, dict[str, tuple[float, str]]]
) -> Iterator[Breach]:
    sums: dict[str | None, Counter[str]] = defaultdict(Counter)
    for path, queue in reversed(list(tree.items())):
        for name, total in sums[path].items():
            start = f"The guarantees below {path} add up to {describe_amount(whole(total), name)}, which is above"
            ceiling, owner = ceilings[path].get(name, (whole(total), path))
            if name in queue.guaranteed and total > units(queue.guaranteed[name]):
                own = describe_amount(queue.guaranteed[name], name)
                yield Breach(path, ("guaranteed", name), f"{start} its own of {own}. Lower them, or raise it.")
            elif name in ceilings[path] and total > units(ceiling):
                limit = describe_amount(ceiling, name)
                yield Breach(owner, ("max", name), f"{start} the max of {limit} on {owner}. Lower them, or raise it.")
        own_units = {name: units(amount) for name, amount in effective_limit(queue.guaranteed).items()}
        sums[parent_of(path)].update(own_units or sums[path])
