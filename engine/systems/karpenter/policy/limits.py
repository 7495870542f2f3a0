"""A NodePool's limits, which cap the summed capacity of its nodes."""

from collections.abc import Iterator, Mapping, Sequence

from ....notation.quantities import units, whole
from ....scenario.model.cluster import Pool
from ....simulation.state import MachinePool
from ....simulation.vectors import Vector, fits, minus, times
from ..causes import Limit
from ..settings import NODES


class Limits:
    """Its vectors are over the limited resources alone."""

    def __init__(self, pool: Pool, offerings: Sequence[MachinePool]) -> None:
        self._pool = pool.name
        self._limits = dict(pool.limits)
        if pool.max is not None:
            self._limits[NODES] = min(pool.max, self._limits.get(NODES, pool.max))
        self._most: Vector = tuple(map(units, self._limits.values()))
        self._sizes = {
            each: tuple(units(1 if name == NODES else each.machine.size.get(name, 0)) for name in self._limits)
            for each in offerings
        }

    def remaining(self, nodes: Mapping[MachinePool, int]) -> Vector:
        left = self._most
        for offering, count in nodes.items():
            if offering in self._sizes:
                left = minus(left, times(self._sizes[offering], count))
        return left

    def within(self, options: Sequence[MachinePool], remaining: Vector) -> tuple[MachinePool, ...]:
        return tuple(each for each in options if fits(self._sizes[each], remaining))

    def room_for(self, option: MachinePool, remaining: Vector, most: int) -> int:
        sizes = zip(self._sizes[option], remaining, strict=True)
        return max(min([most, *(left // size for size, left in sizes if size)]), 0)

    def largest(self, options: Sequence[MachinePool]) -> Vector:
        return tuple(map(max, zip(*(self._sizes[each] for each in options), strict=True)))

    def in_the_way(self, options: Sequence[MachinePool], remaining: Vector) -> Iterator[Limit]:
        """The limit that the cheapest of the dropped options would pass."""
        for size in [self._sizes[each] for each in options if not fits(self._sizes[each], remaining)][:1]:
            index = next(index for index, left in enumerate(remaining) if size[index] > left)
            name, limit = list(self._limits.items())[index]
            yield Limit(self._pool, name, limit, whole(self._most[index] - remaining[index]))
