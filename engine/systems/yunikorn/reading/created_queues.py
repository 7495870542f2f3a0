"""Listing the queues that YuniKorn creates as it runs.

YuniKorn does not validate these as it does a configuration. A scenario does, so their settings are adjusted to pass.
"""

from collections import defaultdict

from ....formats import Data, Entry, Found
from ....notation.quantities import parse_quantity, units, whole
from ....scenario.imported.stand_ins import STAND_IN
from ....scenario.model.queues import DEFAULT_QUEUE, lineage, parent_of
from .placement import Placement

_MOST_EXAMPLES = 60


def create_example_queues(found: Found) -> None:
    """A child template does nothing until queues are created below its parent."""
    tree, parents = found.queue_tree, [path for path, each in found.shared(Placement).templates.items() if each]
    for parent in parents[:_MOST_EXAMPLES]:
        if parent not in map(parent_of, tree.created):
            for letter in "ab":
                path = tree.create(f"{parent}.{STAND_IN}-{letter}")
                found.report.assumed("Stand-in queues are created to show a child template at work.", path)
    if parents:
        list_created_queues(found)


def list_created_queues(found: Found) -> None:
    created, templates = found.queue_tree.created, found.shared(Placement).templates
    if not created:
        return
    unlisted = dict.fromkeys(each for leaf in created for each in reversed(lineage(leaf)) if each not in found.queues)
    for path in unlisted:
        template = next((templates[each] for each in lineage(path)[1:] if each in templates), {})
        found.queues[path] = Entry({"path": path, **(template | created[path] if path in created else {})}, None)
    tree = {path: found.queues[path].data for path in sorted(found.queues)}
    adjustable = {*created, *unlisted}
    ceilings: dict[str, dict[str, float]] = {}
    for path, queue in tree.items():
        above = next((each for each in lineage(path)[1:] if each in tree), "")
        if path in adjustable:
            _fit_limits(queue, tree.get(parent_of(path) or "", {}), ceilings.get(above, {}))
        ceilings[path] = ceilings.get(above, {}) | _amounts(queue, "max")
    _fit_guarantees(found, tree, adjustable, ceilings)
    for path in unlisted:
        if len(tree[path]) == 1 and (path not in created or path == DEFAULT_QUEUE):
            del found.queues[path]


def _amounts(queue: Data, field: str) -> dict[str, float]:
    """The open scenario's amounts still have their units, as in `16Gi`."""
    return {name: parse_quantity(amount, name) for name, amount in (queue.get(field) or {}).items()}


def _fit_limits(queue: Data, parent: Data, ceiling: dict[str, float]) -> None:
    """None of these changes what the queue can get."""
    if most := parent.get("max_applications"):
        queue["max_applications"] = min(queue.get("max_applications") or most, most)
    for field in ("max", "guaranteed"):
        if amounts := _amounts(queue, field):
            queue[field] = {name: min(amount, ceiling.get(name, amount)) for name, amount in amounts.items()}
        ceiling = ceiling | _amounts(queue, "max")


def _fit_guarantees(
    found: Found, tree: dict[str, Data], adjustable: set[str], ceilings: dict[str, dict[str, float]]
) -> None:
    nearest_below: dict[str, list[str]] = defaultdict(list)
    for path in (path for path, queue in tree.items() if queue.get("guaranteed")):
        for ancestor in lineage(path)[1:]:
            nearest_below[ancestor].append(path)
            if tree.get(ancestor, {}).get("guaranteed"):
                break
    for path, queue in tree.items():
        for name, bound in (ceilings[path] | _amounts(queue, "guaranteed")).items():
            held = {each: units(_amounts(tree[each], "guaranteed").get(name, 0)) for each in nearest_below[path]}
            fitted = {each: amount for each, amount in held.items() if each in adjustable and amount}
            room = max(units(bound) - sum(held.values()) + (wanted := sum(fitted.values())), 0)
            for each, amount in fitted.items() if room < wanted else ():
                share = whole(amount * room // wanted)
                tree[each]["guaranteed"] = tree[each]["guaranteed"] | {name: int(share) if name == "memory" else share}
                found.report.assumed("Guarantees that add up to more than their parent has are scaled down.", each)
