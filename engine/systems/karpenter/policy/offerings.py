"""Offerings, and the NodePool limits that cap the summed capacity of their nodes.

An offering is an instance type with a capacity type and a price. The simulation has a `MachinePool` for each.
"""

from collections.abc import Iterable, Mapping, Sequence

from ....notation.durations import ticks
from ....notation.quantities import units, whole
from ....scenario.model.cluster import Pool
from ....simulation.causes import Cause
from ....simulation.decisions import Launch
from ....simulation.state import Cluster, MachinePool
from ....simulation.vectors import Vector, copies_that_fit, fits, minus, times
from ..causes import Limit
from ..settings import NODES, NodePoolSettings

_UNAVAILABLE_TICKS = ticks(180)


def unavailable_offerings(cluster: Cluster, now: int) -> dict[MachinePool, int]:
    """The offerings that are avoided because the cloud had no capacity for them, and until when."""
    return {
        each: each.refused_at + _UNAVAILABLE_TICKS
        for each in cluster.pools_and_head
        if each.refused_at is not None and each.refused_at + _UNAVAILABLE_TICKS > now
    }


def launch_order(offerings: Sequence[MachinePool]) -> tuple[MachinePool, ...]:
    """A launch uses one capacity type, which is spot if it can be. The offerings must be sorted by price."""
    return tuple(each for each in offerings if each.machine.spot) or tuple(offerings)


def launch(offerings: Sequence[MachinePool], count: int, cause: Cause) -> Launch:
    return Launch(offerings[0], count, cause, tuple(offerings[1:]))


def total_price(offerings: Iterable[MachinePool]) -> float:
    return round(sum(each.machine.price_per_hour for each in offerings), 9)


class Limits:
    """A NodePool's limits. Its vectors hold only the resources that have a limit."""

    def __init__(self, pool: Pool, offerings: Sequence[MachinePool]) -> None:
        self._pool = pool.name
        self._limits = dict(NodePoolSettings.of(pool).limits)
        if pool.max is not None:
            self._limits[NODES] = min(pool.max, self._limits.get(NODES, pool.max))
        self._total: Vector = tuple(map(units, self._limits.values()))
        self._sizes = {
            each: tuple(units(1 if name == NODES else each.machine.size.get(name, 0)) for name in self._limits)
            for each in offerings
        }

    def remaining(self, node_counts: Mapping[MachinePool, int]) -> Vector:
        left = self._total
        for offering, count in node_counts.items():
            if offering in self._sizes:
                left = minus(left, times(self._sizes[offering], count))
        return left

    def within(self, offerings: Sequence[MachinePool], remaining: Vector) -> tuple[MachinePool, ...]:
        return tuple(each for each in offerings if fits(self._sizes[each], remaining))

    def nodes_allowed(self, offering: MachinePool, remaining: Vector, most: int) -> int:
        return copies_that_fit(self._sizes[offering], remaining, most)

    def largest(self, offerings: Sequence[MachinePool]) -> Vector:
        return tuple(map(max, zip(*(self._sizes[each] for each in offerings), strict=True)))

    def first_exceeded(self, offerings: Sequence[MachinePool], remaining: Vector) -> Limit | None:
        """The limit that rules out the cheapest of the offerings that the limits rule out."""
        for offering in offerings:
            for index, (name, limit) in enumerate(self._limits.items()):
                if self._sizes[offering][index] > remaining[index]:
                    return Limit(self._pool, name, limit, whole(self._total[index] - remaining[index]))
        return None
