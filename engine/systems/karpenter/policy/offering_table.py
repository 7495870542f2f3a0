"""A NodePool's offerings, indexed so that narrowing thousands of them takes a few operations on integers."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, reduce
from itertools import accumulate, compress
from operator import or_
from typing import TypeVar

from ....simulation.state import MachinePool
from ....simulation.vectors import Vector
from ..requirements import Values

Mask = int
"""A set of a table's offerings, with a bit for each. The lowest bit is the cheapest."""

_Key = TypeVar("_Key", bound=Hashable)


def union(masks: Iterable[Mask]) -> Mask:
    return reduce(or_, masks, 0)


def _masks_by(keys: Iterable[_Key]) -> dict[_Key, Mask]:
    masks: dict[_Key, Mask] = {}
    for position, key in enumerate(keys):
        masks[key] = masks.get(key, 0) | 1 << position
    return masks


class Amounts:
    """One amount for each offering, such as its memory."""

    def __init__(self, amounts: Iterable[float]) -> None:
        masks = _masks_by(amounts)
        self._steps = sorted(masks)
        self._from_step = [*accumulate((masks[step] for step in reversed(self._steps)), or_, initial=0)][::-1]

    def at_least(self, amount: float) -> Mask:
        return self._from_step[bisect_left(self._steps, amount)]

    def largest(self, mask: Mask) -> float:
        """The mask must not be empty."""
        return self._steps[bisect_left(self._from_step, True, key=lambda larger: not larger & mask) - 1]


class OfferingTable:
    def __init__(self, offerings: Sequence[MachinePool]) -> None:
        self._offerings = offerings
        self._bits = {each: position for position, each in enumerate(offerings)}
        self.all: Mask = (1 << len(offerings)) - 1
        self.spot = _masks_by(each.machine.spot for each in offerings).get(True, 0)
        self._room = [Amounts(column) for column in zip(*(each.expected for each in offerings), strict=True)]
        self._prices = Amounts(each.machine.price_per_hour for each in offerings)
        self.by_label: Callable[[str], dict[str | None, Mask]] = cache(self._by_label)
        self.labelled: Callable[[str, Values], Mask] = cache(self._labelled)

    def holding(self, amounts: Vector, mask: Mask) -> Mask:
        for room, amount in zip(self._room, amounts, strict=True):
            if amount:
                mask &= room.at_least(amount)
        return mask

    def cheaper_than(self, price: float) -> Mask:
        return self.all & ~self._prices.at_least(price)

    def mask_of(self, offerings: Iterable[MachinePool]) -> Mask:
        """Offerings of other NodePools are left out."""
        return union(1 << self._bits[each] for each in offerings if each in self._bits)

    def has(self, mask: Mask, offering: MachinePool) -> bool:
        return offering in self._bits and bool(mask >> self._bits[offering] & 1)

    def listed(self, mask: Mask) -> tuple[MachinePool, ...]:
        """Cheapest first."""
        return tuple(compress(self._offerings, map("1".__eq__, f"{mask:b}"[::-1])))

    def cheapest(self, mask: Mask) -> MachinePool:
        return self._offerings[(mask & -mask).bit_length() - 1]

    def values_of(self, key: str, mask: Mask) -> list[str]:
        return [value for value, having in self.by_label(key).items() if value is not None and having & mask]

    def _by_label(self, key: str) -> dict[str | None, Mask]:
        return _masks_by(each.machine.labels.get(key) for each in self._offerings)

    def _labelled(self, key: str, values: Values) -> Mask:
        return union(having for value, having in self.by_label(key).items() if values.allows(value))
