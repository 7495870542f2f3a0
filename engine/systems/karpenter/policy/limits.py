"""A NodePool's limits, which cap the summed capacity of its nodes."""

from collections.abc import Mapping, Sequence

from ....notation.quantities import units, whole
from ....scenario.model.cluster import Pool
from ....simulation.state import MachinePool
from ....simulation.vectors import Vector, copies_that_fit, fits, minus, times
from ..causes import Limit
from ..settings import NODES, NodePoolSettings


class Limits:
    """Its vectors hold only the resources that have a limit."""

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
