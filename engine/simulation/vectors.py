"""Amounts of every resource as one tuple of integers, in the order of the scenario's resource names."""

from collections.abc import Iterable, Mapping
from functools import reduce
from operator import add, le, sub

from ..notation.quantities import units, whole

Vector = tuple[int, ...]


def plus(left: Vector, right: Vector) -> Vector:
    return tuple(map(add, left, right))


def minus(left: Vector, right: Vector) -> Vector:
    return tuple(map(sub, left, right))


def times(vector: Vector, count: int) -> Vector:
    return tuple(amount * count for amount in vector)


def fits(asked: Iterable[float], room: Iterable[float]) -> bool:
    return all(map(le, asked, room))


def copies_that_fit(asked: Vector, room: Vector, most: int) -> int:
    """How many such asks the room holds, up to `most`."""
    for amount, free in zip(asked, room, strict=True):
        if amount and free < amount * most:
            most = max(free // amount, 0)
    return most


def added(figures: Iterable[float]) -> float:
    """Use this for a sum that a decision depends on. From Python 3.12, `sum` rounds differently and changes ties."""
    return reduce(add, figures, 0.0)


class ResourceSpace:
    """Converts between a scenario's named amounts and vectors."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self.names = names
        self.index = {name: position for position, name in enumerate(names)}
        self.zero: Vector = (0,) * len(names)

    def positions(self, *names: str) -> list[int]:
        """Resources that the scenario lacks are left out."""
        return [self.index[name] for name in names if name in self.index]

    def without(self, vector: Vector, resource: str) -> Vector:
        return tuple(0 if name == resource else amount for name, amount in zip(self.names, vector, strict=True))

    def vector(self, resources: Mapping[str, float]) -> Vector:
        return tuple(units(resources[name]) if name in resources else 0 for name in self.names)

    def amounts(self, vector: Vector) -> dict[str, float]:
        """Cores, bytes and devices by name, zeros included."""
        return dict(zip(self.names, map(whole, vector), strict=True))

    def nonzero(self, vector: Vector) -> dict[str, float]:
        return {name: amount for name, amount in self.amounts(vector).items() if amount}
