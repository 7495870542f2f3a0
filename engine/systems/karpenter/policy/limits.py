"""A NodePool's limits, which cap the summed capacity of its nodes."""

from collections.abc import Mapping, Sequence

from ....notation.quantities import units, whole
from ....scenario.model.cluster import Pool
from ....simulation.state import MachinePool
from ....simulation.vectors import Vector, copies_that_fit, minus, times
from ..causes import Limit
from ..settings import NODES, NodePoolSettings
from .offering_table import Amounts, Mask


class Limits:
    """Its vectors hold only the resources that have a limit, and then the pool's max."""

    def __init__(self, pool: Pool, offerings: Sequence[MachinePool], every: Mask) -> None:
        self._pool, self._every = pool.name, every
        own = NodePoolSettings.of(pool).limits
        self._limits = [*own.items(), *([] if pool.max is None else [(NODES, pool.max)])]
        self._total: Vector = tuple(units(limit) for _, limit in self._limits)
        self._sizes = [Amounts(_size(each, name) for each in offerings) for name, _ in self._limits]
        self._uncharged = list(own).index(NODES) if NODES in own else None

    def remaining(self, node_counts: Mapping[MachinePool, int]) -> Vector:
        left = self._total
        for offering, count in node_counts.items() if left else ():
            if offering.spec.name == self._pool:
                left = minus(left, times(self._size_of(offering), count))
        return left

    def within(self, remaining: Vector) -> Mask:
        mask = self._every
        for sizes, left in zip(self._sizes, remaining, strict=True):
            mask &= ~sizes.at_least(left + 1)
        return mask

    def after_planning(self, offerings: Mask, remaining: Vector) -> Vector:
        """A planned node is charged as the largest type open to it, and not at all against `limits.nodes`."""
        charges = (
            0 if at == self._uncharged else int(sizes.largest(offerings)) for at, sizes in enumerate(self._sizes)
        )
        return minus(remaining, tuple(charges))

    def nodes_allowed(self, offering: MachinePool, remaining: Vector, most: int) -> int:
        return copies_that_fit(self._size_of(offering), remaining, most)

    def exceeded_by(self, offering: MachinePool, remaining: Vector) -> Limit:
        """The first limit that rules the offering out. There must be one."""
        at = next(at for at, size in enumerate(self._size_of(offering)) if size > remaining[at])
        return Limit(self._pool, *self._limits[at], whole(self._total[at] - remaining[at]))

    def _size_of(self, offering: MachinePool) -> Vector:
        return tuple(_size(offering, name) for name, _ in self._limits)


def _size(offering: MachinePool, resource: str) -> int:
    return units(1 if resource == NODES else offering.machine.size.get(resource, 0))
