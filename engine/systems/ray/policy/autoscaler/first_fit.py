"""How v1 and 1.3 fit asks onto nodes that are there or on their way: each ask goes to the first with room."""

from collections.abc import Iterable, Mapping
from itertools import groupby

from .....simulation.state import MachinePool, Node, NodeState
from .....simulation.vectors import Vector
from .bin_packing import Need, as_floats, deduct, fill
from .node_sets import FitResult, NodeSet, future_nodes


def in_listed_order(nodes: Iterable[Node], *, emptied: bool) -> list[NodeSet]:
    """The nodes in this order, with equal neighbours as one set. If `emptied`, what is booked on them is ignored."""
    booting = NodeState.BOOTING

    def as_seen(node: Node) -> tuple[MachinePool, Vector, Vector]:
        pool = node.pool
        if node.state is booting:
            return pool, pool.expected, pool.expected
        return pool, pool.capacity, pool.capacity if emptied else node.free

    runs = ((key, tuple(alike)) for key, alike in groupby(nodes, as_seen))
    return [NodeSet(pool, as_floats(total), as_floats(free), len(run), run) for (pool, total, free), run in runs]


def new_node_sets(counts: Mapping[MachinePool, int]) -> list[NodeSet]:
    return [future_nodes(pool, count) for pool, count in counts.items() if count > 0]


def first_fit(
    node_sets: Iterable[NodeSet], wanted: Mapping[Need, int], result: FitResult | None = None
) -> tuple[list[NodeSet], dict[Need, int]]:
    """The sets afterwards, in the same order, and the asks that found no room. A set's `shapes` are those of this fit.

    Filling node after node comes to the same as placing ask after ask.
    """
    left, after = dict(wanted), []
    for node_set in node_sets:
        while left and node_set.size:
            taken, free = fill(node_set.pool, node_set.free, left)
            if not taken:
                break
            full, node_set = node_set.split(min(node_set.size, *(left[need] // count for need, count in taken.items())))
            after.append(full._replace(free=free, shapes=frozenset(need.shape for need in taken)))
            if result:
                result.placed.append((full, taken))
            deduct(left, taken, full.size)
        if node_set.size:
            after.append(node_set._replace(shapes=frozenset()) if node_set.shapes else node_set)
    return after, left
