"""Counts by shape that can also name the shapes that fit some room, without trying each."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import islice

from ....simulation.state import Shape
from ....simulation.vectors import Vector

Limit = dict[int, int]
"""Amounts by position, for the resources that a limit names. It says nothing about the others."""


def within(amounts: Vector, limit: Limit) -> bool:
    for index, most in limit.items():  # noqa: SIM110  (a generator shows in a profile)
        if amounts[index] and amounts[index] > most:
            return False
    return True


class ShapeCounts:
    def __init__(self) -> None:
        self._counts: dict[Shape, int] = {}
        self._by_amount: dict[int, tuple[list[int], list[Shape]]] = {}
        """For each resource that has been asked about: the amounts in rising order, and their shapes."""

    def add(self, shape: Shape, count: int) -> None:
        """The count may be negative."""
        after = self._counts[shape] = self._counts.get(shape, 0) + count
        if after == count:
            for index, (amounts, shapes) in self._by_amount.items():
                at = bisect_right(amounts, shape.amounts[index])
                amounts.insert(at, shape.amounts[index])
                shapes.insert(at, shape)
        elif not after:
            del self._counts[shape]
            for index, (amounts, shapes) in self._by_amount.items():
                at = shapes.index(shape, bisect_left(amounts, shape.amounts[index]))
                del amounts[at], shapes[at]

    def within(self, limit: Limit) -> Iterable[Shape]:
        """Only those that are small enough in the scarcest resource are tried."""
        candidates: Iterable[Shape] = self._counts
        fewest = len(self._counts)
        for index, most in limit.items():
            amounts, shapes = self._by_amount.get(index) or self._sort_by(index)
            if not (small_enough := bisect_right(amounts, max(most, 0))):
                return ()
            if small_enough < fewest:
                candidates, fewest = shapes, small_enough
        candidates = islice(candidates, fewest)
        return (shape for shape in candidates if within(shape.amounts, limit)) if len(limit) > 1 else candidates

    def _sort_by(self, index: int) -> tuple[list[int], list[Shape]]:
        shapes = sorted(self._counts, key=lambda shape: shape.amounts[index])
        return self._by_amount.setdefault(index, ([shape.amounts[index] for shape in shapes], shapes))
