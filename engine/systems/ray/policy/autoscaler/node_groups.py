"""Nodes that a pass cannot tell apart, so that it decides once for all of them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple, Self

from .....simulation.causes import Cause
from .....simulation.state import MachinePool, Node, Shape
from .....simulation.vectors import Vector
from .bin_packing import Amounts, as_floats


class Lot(NamedTuple):
    pool: MachinePool
    total: Amounts
    """What a running node really has, or what the autoscaler expects of one that is not running yet."""
    free: Amounts
    size: int
    nodes: tuple[Node, ...] = ()
    """Its ready and booting nodes. The rest of its size is not launched yet."""
    reason: Cause | None = None
    """Set if this pass is adding the nodes."""
    shapes: frozenset[Shape] = frozenset()
    """Those of the asks that this pass has put on each node."""

    def split(self, first: int) -> tuple[Self, Self]:
        return (
            self._replace(size=first, nodes=self.nodes[:first]),
            self._replace(size=self.size - first, nodes=self.nodes[first:]),
        )


def empty_lot(pool: MachinePool, size: int, booting: Iterable[Node] = (), reason: Cause | None = None) -> Lot:
    """Nodes that are not running yet."""
    expected = as_floats(pool.expected)
    return Lot(pool, expected, expected, size, tuple(booting), reason)


def running_lot(pool: MachinePool, nodes: Collection[Node]) -> Lot:
    """As if nothing were booked on them."""
    capacity = as_floats(pool.capacity)
    return Lot(pool, capacity, capacity, len(nodes), tuple(nodes))


def merged(lots: Iterable[Lot]) -> list[Lot]:
    """Equal lots as one, in the place of the first. Empty ones drop out."""
    joined: dict[object, Lot] = {}
    for lot in lots:
        if lot.size:
            key = (lot.pool, lot.total, lot.free, lot.reason, lot.shapes)
            first = joined.get(key)
            joined[key] = first._replace(size=first.size + lot.size, nodes=first.nodes + lot.nodes) if first else lot
    return list(joined.values())


def by_free_room(lot: Lot) -> Iterator[Lot]:
    """The lot's nodes as they really are, with nothing of this pass on them."""
    if lot.total != as_floats(lot.pool.capacity):  # None is running, so it cannot know better.
        yield lot._replace(free=lot.total, shapes=frozenset())
        return
    alike: defaultdict[Vector, list[Node]] = defaultdict(list)
    for node in lot.nodes:
        alike[node.free].append(node)
    for free, nodes in alike.items():
        yield Lot(lot.pool, lot.total, as_floats(free), len(nodes), tuple(nodes))
    yield Lot(lot.pool, lot.total, lot.total, lot.size - len(lot.nodes), reason=lot.reason)


def set_apart(lots: Iterable[Lot], nodes: Collection[Node]) -> tuple[list[Lot], list[Lot]]:
    """The lots without those nodes, and lots of those nodes alone."""
    others, apart = [], []
    for lot in lots:
        named = tuple(node for node in lot.nodes if node in nodes)
        rest = tuple(node for node in lot.nodes if node not in nodes)
        others.append(lot._replace(size=lot.size - len(named), nodes=rest))
        apart.append(lot._replace(size=len(named), nodes=named))
    return merged(others), merged(apart)
