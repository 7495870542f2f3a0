"""How Ray's autoscalers order asks, fill one node with them, and score the result.

Amounts are floats, subtracted one ask at a time with no tolerance, as in Ray: a 4-CPU node takes 39 asks of 0.1.
"""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from .....notation.quantities import UNITS_PER_WHOLE
from .....simulation.state import MachinePool, Shape
from .....simulation.vectors import ResourceSpace, Vector, added, fits

Amounts = tuple[float, ...]

UNLIMITED = sys.maxsize
_RAY_NAMES = {"cpu": "CPU", "gpu": "GPU"}


@dataclass(frozen=True, slots=True, eq=False)
class Need:
    """What one ask needs of a node, or all the bundles of a STRICT_PACK group together."""

    shape: Shape
    amounts: Amounts
    one_per_node: bool = False
    bundles: int = 1


@lru_cache(maxsize=4096)
def as_floats(vector: Vector) -> Amounts:
    """An overbooked node reports nothing free, not less."""
    return tuple(max(amount, 0) / UNITS_PER_WHOLE for amount in vector)


def summed(amounts: Amounts, count: int) -> Amounts:
    totals = [0.0] * len(amounts)
    for _ in range(count):  # Multiplying would round differently.
        totals = [total + amount for total, amount in zip(totals, amounts, strict=True)]
    return tuple(totals)


def packing_order(wanted: Mapping[Need, int], space: ResourceSpace) -> dict[Need, int]:
    """The hardest to place first."""

    def difficulty(need: Need) -> tuple[int, int, float, list[tuple[str, float]]]:
        named = sorted((_RAY_NAMES.get(space.names[at], space.names[at]), need.amounts[at]) for at in need.shape.named)
        return len(need.shape.selector), len(named), added(need.amounts), named

    return {need: wanted[need] for need in sorted(wanted, key=difficulty, reverse=True) if wanted[need]}


def fill(pool: MachinePool, free: Amounts, wanted: Mapping[Need, int]) -> tuple[dict[Need, int], Amounts]:
    """Walk the asks once and take each that still fits. Gives what the node took and what it has left."""
    taken = {}
    for need, count in wanted.items():
        if not fits(need.amounts, free) or not (pool in need.shape.pools or pool in need.shape.expected_pools):
            continue
        if need.one_per_node:
            count = 1
        for at in need.shape.named:
            count = _subtract(free[at], need.amounts[at], count)[0]
        taken[need] = count
        free = tuple(_subtract(room, amount, count)[1] for room, amount in zip(free, need.amounts, strict=True))
    return taken, free


def deduct(left: dict[Need, int], taken: Mapping[Need, int], nodes: int) -> None:
    """Each of that many nodes has taken those asks."""
    for need, count in taken.items():
        left[need] -= count * nodes
        if not left[need]:
            del left[need]


def consecutive_wins(best: Mapping[Need, int], offers: Sequence[Mapping[Need, int]], left: Mapping[Need, int]) -> int:
    """How many nodes can take the best offer before any offer, for want of asks, would change."""
    return 1 + min((left[need] - max(offer.get(need, 0) for offer in offers)) // count for need, count in best.items())


def headroom(most: int | None, size: int) -> int:
    return UNLIMITED if most is None else most - size


def _subtract(free: float, amount: float, most: int) -> tuple[int, float]:
    """How often the amount can be taken, up to `most`, and what is then left."""
    if not amount:
        return most, free
    if amount.is_integer():  # Whole amounts subtract exactly.
        count = min(most, int(free // amount))
        return count, free - count * amount
    return _subtract_one_by_one(free, amount, min(most, int(free / amount) + 1))


@lru_cache(maxsize=4096)
def _subtract_one_by_one(free: float, amount: float, most: int) -> tuple[int, float]:
    for count in range(most):
        if amount > free:
            return count, free
        free -= amount
    return most, free


def score(total: Amounts, free: Amounts, shapes: frozenset[Shape], gpu: int | None) -> tuple[float, ...]:
    """v2's score: the highest wins. `shapes` are all that the node took in this pass, and `gpu` is a position."""
    asked_for = {at for shape in shapes for at in shape.named}
    serves_selector = any(shape.selector for shape in shapes)
    wastes_no_gpu = gpu is None or not total[gpu] or gpu in asked_for
    return serves_selector, wastes_no_gpu, len(asked_for), *utilization(total, free)


def utilization(total: Amounts, free: Amounts) -> tuple[float, float]:
    """The least and the mean over the node's resources. Of two full nodes, the larger wins."""
    each = [amount * ((amount - room) / amount) ** 3 for amount, room in zip(total, free, strict=True) if amount]
    return min(each, default=0.0), added(each) / (len(each) or 1)
