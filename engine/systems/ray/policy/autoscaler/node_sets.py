"""Sets of nodes that a pass cannot tell apart, so that it decides once for each set, and what it fitted on them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from .....simulation.causes import Cause
from .....simulation.state import MachinePool, Node, Shape
from .....simulation.vectors import Vector
from .bin_packing import Amounts, Need, as_floats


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
            if first := joined.get(key):
                joined[key] = first._replace(size=first.size + node_set.size, nodes=first.nodes + node_set.nodes)
            else:
                joined[key] = node_set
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
    unlaunched = node_set.size - len(node_set.nodes)
    yield NodeSet(node_set.pool, node_set.total, node_set.total, unlaunched, reason=node_set.reason)


def split_off(node_sets: Iterable[NodeSet], nodes: Collection[Node]) -> tuple[list[NodeSet], list[NodeSet]]:
    """The sets without those nodes, and sets of those nodes alone."""
    others, apart = [], []
    for node_set in node_sets:
        named = tuple(node for node in node_set.nodes if node in nodes)
        unnamed = tuple(node for node in node_set.nodes if node not in nodes)
        others.append(node_set._replace(size=node_set.size - len(named), nodes=unnamed))
        apart.append(node_set._replace(size=len(named), nodes=named))
    return merged(others), merged(apart)


class PoolChoice(NamedTuple):
    """How things stood when a pool first won a new node."""

    offers: Mapping[MachinePool, tuple[Mapping[Need, int], tuple[Any, ...]]]
    """What an empty node of each candidate would take, and its rank. The highest wins."""
    growable: Collection[MachinePool]
    left: Mapping[Need, int]


@dataclass(slots=True)
class FitResult:
    """Where a pass fitted some asks, kept so that the pass can be explained."""

    placed: list[tuple[NodeSet, Mapping[Need, int]]] = field(default_factory=list)
    """With what each node of the set took."""
    choices: dict[MachinePool, PoolChoice] = field(default_factory=dict)
    left: Mapping[Need, int] = field(default_factory=dict)
    growable: Collection[MachinePool] = ()
    """With `cluster_is_full`, how things stood when asks were left."""
    cluster_is_full: bool = False
    rolled_back: bool = False
    """The asks had to fit whole and did not, so nothing that was placed counts."""
