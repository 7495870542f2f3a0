"""How v1 and 1.3 fit asks onto nodes that are there or on their way: each ask goes to the first with room."""

from collections.abc import Iterable, Mapping
from itertools import groupby

from .....simulation.state import MachinePool, Node, NodeState
from .....simulation.vectors import Vector
from .bin_packing import Need, as_floats, deduct, fill
from .fit_results import Fitting
from .node_groups import Lot, empty_lot


def in_a_row(nodes: Iterable[Node], *, emptied: bool) -> list[Lot]:
    """The nodes in this order, with equal neighbours as one lot. If `emptied`, what is booked on them is ignored."""
    booting = NodeState.BOOTING

    def looks(node: Node) -> tuple[MachinePool, Vector, Vector]:
        pool = node.pool
        if node.state is booting:
            return pool, pool.expected, pool.expected
        return pool, pool.capacity, pool.capacity if emptied else node.free

    runs = ((key, tuple(alike)) for key, alike in groupby(nodes, looks))
    return [Lot(pool, as_floats(total), as_floats(free), len(run), run) for (pool, total, free), run in runs]


def planned(counts: Mapping[MachinePool, int]) -> list[Lot]:
    return [empty_lot(pool, count) for pool, count in counts.items() if count > 0]


def first_fit(
    lots: Iterable[Lot], wanted: Mapping[Need, int], record: Fitting | None = None
) -> tuple[list[Lot], dict[Need, int]]:
    """The lots afterwards, in the same order, and the asks that found no room. A lot's `shapes` are those of this fit.

    Filling node after node comes to the same as placing ask after ask.
    """
    left, after = dict(wanted), []
    for lot in lots:
        while left and lot.size:
            taken, free = fill(lot.pool, lot.free, left)
            if not taken:
                break
            full, lot = lot.split(min(lot.size, *(left[need] // count for need, count in taken.items())))
            after.append(full._replace(free=free, shapes=frozenset(need.shape for need in taken)))
            if record:
                record.placed.append((full, taken))
            deduct(left, taken, full.size)
        if lot.size:
            after.append(lot._replace(shapes=frozenset()) if lot.shapes else lot)
    return after, left
