"""The size and the use of each node in the output of `ray status`. Without -v it gives only totals to share out."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate, islice, pairwise

from ....notation.limits import MAX_NODES
from ....notation.quantities import units, whole
from .clusters import USUAL_CPUS, is_marker
from .status_text import Amounts, Status, Usage

_HEAD = re.compile(r"(?<![a-z])head", re.IGNORECASE)
_UNNAMED = re.compile(r"node_[0-9a-f]{20,}")
_HAS_DEVICES = re.compile(r"gpu|tpu|(?<![a-z\d])(?:[ahv]100|a10g?|[lt]4|l40s?|[gp]\d)(?!\d)", re.IGNORECASE)


def head_type(status: Status) -> str:
    """Only its name tells the head from a worker. Empty if no name does."""
    return next(
        (name for name, count in (status.active + status.idle).items() if count == 1 and _HEAD.search(name)), ""
    )


def merge_unnamed_types(status: Status, groups: Mapping[str, int]) -> bool:
    """Without an autoscaler each node is a type of its own, named by its id. Returns whether that is so.

    `groups` has the numbers of nodes of the RayCluster that it is the status of, if that is known.
    """
    if not all(map(_UNNAMED.fullmatch, status.active + status.idle)):
        return False
    if groups:
        status.active, status.idle, status.nodes = +Counter(groups), Counter(), []
        return True
    sizes: dict[object, str] = {}
    names = {
        node.node_type: sizes.setdefault(
            frozenset(
                (key, round(amount / 2**30) if key == "memory" else amount) for key, amount in node.total.items()
            ),
            f"nodes-{len(sizes) + 1}",
        )
        for node in status.nodes
    }
    for node in status.nodes:
        node.node_type = names[node.node_type]
    status.active, status.idle = (
        Counter(names.get(name, "nodes") for name in each) for each in (status.active, status.idle)
    )
    return True


def listed_sizes(status: Status) -> dict[str, Amounts]:
    """By node type, for those that -v shows."""
    sizes: dict[str, Amounts] = {}
    for node in (each for each in status.nodes if each.node_type in status.active or each.node_type in status.idle):
        # The memory that nodes of one type report differs a little.
        largest = sizes.setdefault(node.node_type, {"cpu": 0})
        largest |= {name: max(math.ceil(amount), largest.get(name, 0)) for name, amount in node.total.items()}
    return sizes


def guessed_sizes(status: Status, known: Mapping[str, Amounts]) -> dict[str, Amounts]:
    """The other types share equally what the known ones leave of the totals. The head gets what does not divide."""
    counts, head = status.active + status.idle, head_type(status)
    sizes: dict[str, Amounts] = {name: {} for name in (*counts, *status.pending, *status.failing) if name not in known}
    for resource, total in status.usage.total.items():
        left = total - sum(known[name].get(resource, 0) * count for name, count in counts.items() if name in known)
        takers = [name for name in counts if name in sizes]
        if resource != "memory":
            takers = [name for name in takers if name != head] or takers
        if resource not in ("cpu", "memory"):
            named = (name for name in takers if resource.lower() in name.lower() or _HAS_DEVICES.search(name))
            takers = list(named) or takers
            if takers and left % sum(counts[name] for name in takers):
                takers = next(([name] for name in takers if not left % counts[name]), takers)
        if left > 0 and takers:
            each, rest = divmod(left, sum(counts[name] for name in takers))
            for name in takers if each else ():
                sizes[name][resource] = each
            if rest and head in sizes:
                sizes[head][resource] = sizes[head].get(resource, 0) + math.floor(rest)
    asked = [amounts for demand in status.demands for amounts, _ in demand.bundles]
    for name, size in sizes.items():
        if name not in counts:  # Ray launches a type only for work that it holds.
            size |= _holding([each for each in asked if "gpu" not in each or _HAS_DEVICES.search(name)] or asked)
        if size.get("gpu"):  # Only -v shows these.
            size |= {key: 1 for each in asked for key in each if is_marker(key)}
    return {name: {"cpu": 0} | size for name, size in sizes.items()}


def _holding(asked: Sequence[Amounts]) -> Amounts:
    most: Amounts = {"cpu": USUAL_CPUS}
    for name, amount in (item for each in asked for item in each.items() if not item[0].startswith("node:")):
        most[name] = max(most.get(name, 0), math.ceil(amount))
    return most


def busy_nodes(status: Status, sizes: Mapping[str, Amounts]) -> list[Usage]:
    """Without -v, every active node is as full as the next."""
    if listed_sizes(status):
        return status.nodes
    nodes = [Usage(name, sizes[name]) for name in islice(status.active.elements(), MAX_NODES)]
    for resource, booked in status.usage.booked.items():
        room = [node.total.get(resource, 0) for node in nodes]
        share = min(booked / total, 1) if (total := sum(room)) else 0
        is_whole = booked == int(booked)
        reached = [
            round(each * share) if is_whole else whole(units(each * share)) for each in accumulate(room, initial=0)
        ]
        for node, (before, after) in zip(nodes, pairwise(reached), strict=True):
            node.booked[resource] = after - before
    return nodes
