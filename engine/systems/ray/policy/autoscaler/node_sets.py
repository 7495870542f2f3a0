"""Sets of nodes that a pass cannot tell apart, so that it decides once for each set."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple, Self

from .....simulation.causes import Cause
from .....simulation.state import MachinePool, Node, Shape
from .....simulation.vectors import Vector
from .bin_packing import Amounts, as_floats


class NodeSet(NamedTuple):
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


def future_nodes(pool: MachinePool, size: int, booting: Iterable[Node] = (), reason: Cause | None = None) -> NodeSet:
    """Nodes that are not running yet."""
    expected = as_floats(pool.expected)
    return NodeSet(pool, expected, expected, size, tuple(booting), reason)


def running_nodes(pool: MachinePool, nodes: Collection[Node]) -> NodeSet:
    """As if nothing were booked on them."""
    capacity = as_floats(pool.capacity)
    return NodeSet(pool, capacity, capacity, len(nodes), tuple(nodes))


def merged(node_sets: Iterable[NodeSet]) -> list[NodeSet]:
    """Equal sets as one, in the place of the first. Empty ones drop out."""
    joined: dict[object, NodeSet] = {}
    for node_set in node_sets:
        if node_set.size:
            key = (node_set.pool, node_set.total, node_set.free, node_set.reason, node_set.shapes)
            first = joined.get(key)
            joined[key] = (
                first._replace(size=first.size + node_set.size, nodes=first.nodes + node_set.nodes)
                if first
                else node_set
            )
    return list(joined.values())


def by_free_room(node_set: NodeSet) -> Iterator[NodeSet]:
    """The set's nodes as they really are, with nothing of this pass on them."""
    if node_set.total != as_floats(node_set.pool.capacity):  # None is running, so it cannot know better.
        yield node_set._replace(free=node_set.total, shapes=frozenset())
        return
    alike: defaultdict[Vector, list[Node]] = defaultdict(list)
    for node in node_set.nodes:
        alike[node.free].append(node)
    for free, nodes in alike.items():
        yield NodeSet(node_set.pool, node_set.total, as_floats(free), len(nodes), tuple(nodes))
    yield NodeSet(
        node_set.pool, node_set.total, node_set.total, node_set.size - len(node_set.nodes), reason=node_set.reason
    )


def split_off(node_sets: Iterable[NodeSet], nodes: Collection[Node]) -> tuple[list[NodeSet], list[NodeSet]]:
    """The sets without those nodes, and sets of those nodes alone."""
    others, apart = [], []
    for node_set in node_sets:
        named = tuple(node for node in node_set.nodes if node in nodes)
        unnamed = tuple(node for node in node_set.nodes if node not in nodes)
        others.append(node_set._replace(size=node_set.size - len(named), nodes=unnamed))
        apart.append(node_set._replace(size=len(named), nodes=named))
    return merged(others), merged(apart)
