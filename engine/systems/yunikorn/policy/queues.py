"""A queue: its limits, its running totals, and what its place among its siblings goes by."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, Iterator
from operator import add, sub, truediv
from typing import Any

from msgspec import Struct

from ....notation.quantities import UNITS_PER_WHOLE, units, whole
from ....scenario.model.queues import Queue, effective_limit
from ....simulation.causes import Amounts
from ....simulation.reasons.pending import LimitUse
from ....simulation.state import Shape
from ....simulation.vectors import ResourceSpace, Vector, minus, plus
from .properties import Properties
from .queue_order import QueueOrder
from .shape_counts import Limit, ShapeCounts, within


def smallest_amounts(space: ResourceSpace) -> Vector:
    """What YuniKorn counts as 1: a millicore, a byte, a device."""
    return tuple(UNITS_PER_WHOLE // (1000 if name == "cpu" else 1) for name in space.names)


def named(limit: Limit, space: ResourceSpace) -> Amounts:
    return tuple((space.names[index], whole(amount)) for index, amount in limit.items())


class _Guarantee(Struct):
    """What is known of a queue's guarantee until the queue changes."""

    left: Limit
    is_over: bool
    covers_an_ask: bool | None = None


class QueueState:
    # Past 30 attributes, CPython looks up those without a slot more slowly.
    __slots__ = ("__dict__", "_below_root", "_changed_siblings", "_guarantee", "_pending_total", "allocated", "lineage")

    def __init__(self, spec: Queue, parent: QueueState | None, position: int, space: ResourceSpace) -> None:
        self.path = spec.path
        self.parent = parent
        self.children: list[QueueState] = []
        self.lineage: tuple[QueueState, ...] = (self, *(parent.lineage if parent else ()))
        self._below_root = self.lineage[:-1]
        self.position = position
        self._space = space
        self._smallest = smallest_amounts(space)

        self.properties: Properties = Properties(spec.properties, parent.properties if parent else None)
        self.order: QueueOrder[QueueState] = QueueOrder(priority_first=self.properties.priority_first)
        self.waiting_leaves: Iterable[QueueState] = (self,)
        """Its part of its parent's order."""
        self._descent: list[tuple[QueueOrder[QueueState], QueueState]] = (
            [*parent._descent, (parent.order, self)] if parent else []
        )
        self._changed_siblings: set[QueueState] = parent.order.changed if parent else set()
        self.watchers: list[set[QueueState]] = []
        """A leaf is added to each of these whenever its use, its pending asks or its limits change."""
        self.set_limits(spec)

        self.allocated = space.zero
        self.preempting = space.zero
        """Victims that are chosen but not yet gone."""
        self.phantom = space.zero
        """The part of `allocated` that no ask holds."""
        self.running_apps = 0
        """The number that count against `max_applications`."""
        self.pending_groups = self._pending_total = 0
        self.pending_shapes = ShapeCounts()
        self._pending_priorities: dict[float, int] = {}
        """As its parent sees them."""
        self._top_priority = 0.0
        self.is_blocked = False
        """The walk has found that no ask in it can act, whatever the nodes offer, until it changes."""
        self._guarantee: _Guarantee | None = None
        self._bases: list[int] = []
        self._bases_for: Limit | None = None
        """The root's max when they were worked out. It is replaced whenever any limit changes."""

    def set_limits(self, spec: Queue) -> None:
        self.guaranteed = self._limit(spec.guaranteed)
        self.max = self._limit(spec.max)
        self.max_applications = spec.max_applications or 0

    def limits_changed(self) -> None:
        """Its own, or an ancestor's."""
        self.guaranteeing = [queue for queue in self.lineage if queue.guaranteed]
        self._limiting_apps = [queue for queue in self.lineage if queue.max_applications]
        self._limiting = [queue for queue in self.lineage if queue.max or not queue.parent]
        self.changed()

    def _limit(self, resources: dict[str, float]) -> Limit:
        return {self._space.index[name]: units(amount) for name, amount in effective_limit(resources).items()}

    @property
    def is_leaf(self) -> bool:
        return self.parent is not None and not self.children

    def leaves(self) -> Iterator[QueueState]:
        if self.is_leaf:
            yield self
        for child in self.children:
            yield from child.leaves()

    def has_headroom(self, shape: Shape) -> bool:
        return not self.exceeded_max(shape)

    def exceeded_max(self, shape: Shape) -> tuple[QueueState, int] | None:
        """The nearest queue whose max the ask would pass, with the position of the resource."""
        amounts = shape.amounts
        for queue in self._limiting:
            for index, most in queue.max.items():
                if amounts[index] + queue.allocated[index] > most and amounts[index]:
                    return queue, index
        return None

    def headroom(self) -> Limit:
        left: Limit = {}
        for queue in self._limiting:
            for index, most in queue.max.items():
                left[index] = min(most - queue.allocated[index], left.get(index, most))
        return left

    def is_full(self) -> bool:
        """Whether its own max leaves no room for any of its pending asks."""
        if not self.max:
            return False
        return not any(self.pending_shapes.within({at: most - self.allocated[at] for at, most in self.max.items()}))

    def limit_use(self, limit: Limit, index: int, shape: Shape, used: Vector) -> LimitUse:
        """One resource of its max or guarantee, with its use and the ask's amount, for an answer."""
        figures = (limit[index], used[index], shape.amounts[index])
        return LimitUse(self.path, self._space.names[index], *map(whole, figures))

    def admits_application(self) -> bool:
        return not (self._limiting_apps and any(queue.is_at_max_applications for queue in self._limiting_apps))

    def could_be_entitled(self, shape: Shape) -> bool:
        """The quick part of the test for preemption. Under an ancestor's guarantee it takes the victims to tell."""
        if not self.guaranteed:
            return bool(self.guaranteeing)
        return within(shape.amounts, self.guarantee_left())

    def any_could_be_entitled(self) -> bool:
        """The same for its pending asks."""
        if not self.guaranteed:
            return bool(self.guaranteeing)
        guarantee = self._guarantee or self._count_guarantee()
        if guarantee.covers_an_ask is None:
            guarantee.covers_an_ask = any(self.pending_shapes.within(guarantee.left))
        return guarantee.covers_an_ask

    def guarantee_left(self) -> Limit:
        """Victims that are already chosen count as gone."""
        return (self._guarantee or self._count_guarantee()).left

    def is_over_guarantee(self) -> bool:
        return (self._guarantee or self._count_guarantee()).is_over

    def _count_guarantee(self) -> _Guarantee:
        guarantee = self._guarantee = _Guarantee({}, False)
        for index, most in self.guaranteed.items():
            left = guarantee.left[index] = most - self.allocated[index] + self.preempting[index]
            guarantee.is_over |= left < 0
        return guarantee

    @property
    def is_at_max_applications(self) -> bool:
        return 0 < self.max_applications <= self.running_apps

    def add_pending(self, shape: Shape, count: int) -> None:
        """Call `changed` afterwards, as for the next."""
        total = sum(shape.amounts) * count
        for queue in self._below_root:
            queue._pending_total += total

    def add_pending_group(self, shape: Shape, priority: float, count: int) -> None:
        """A group of equal asks has begun (1) or ceased (-1) to wait."""
        for queue in self.lineage:
            queue.pending_groups += count
            queue.pending_shapes.add(shape, count)
            priority, counts = queue.properties.effective_priority(priority), queue._pending_priorities
            counts[priority] = counts.get(priority, 0) + count
            if not counts[priority]:
                del counts[priority]
                queue._top_priority = max(counts, default=0)
            elif len(counts) == 1 or priority > queue._top_priority:
                queue._top_priority = priority

    def allocate(self, amounts: Vector) -> None:
        for queue in self.lineage:
            queue.allocated = tuple(map(add, queue.allocated, amounts))
        self.changed()

    def release(self, amounts: Vector, *, was_leaving: bool) -> None:
        for queue in self.lineage:
            queue.allocated = tuple(map(sub, queue.allocated, amounts))
            if was_leaving:
                queue.preempting = minus(queue.preempting, amounts)
        self.changed()

    def add_preempting(self, amounts: Vector) -> None:
        for queue in self.lineage:
            queue.preempting = plus(queue.preempting, amounts)
        self.changed()

    def add_phantom_usage(self, amounts: Vector) -> None:
        """Change this queue's counter, and not its ancestors'."""
        self.allocated, self.phantom = plus(self.allocated, amounts), plus(self.phantom, amounts)
        self.changed()

    def changed(self) -> None:
        for watcher in self.watchers:
            watcher.add(self)
        for queue in self._below_root:
            queue.is_blocked = False
            queue._guarantee = None
            queue._changed_siblings.add(queue)

    def sort_key(self, priority_first: bool) -> tuple[Any, ...]:
        # A pending total that is at least as large in every resource, and larger in one, has the larger sum.
        if priority_first:
            return -self._top_priority, self.share(), -self._pending_total, self.position
        return self.share(), -self._top_priority, -self._pending_total, self.position

    def place_in_order(self) -> list[tuple[Any, ...]]:
        """Leaves with pending asks sort by this as the walk meets them."""
        return [order.key_of(child) for order, child in self._descent]

    def leaves_ahead(self) -> list[QueueState]:
        """The leaves with pending asks that the walk meets before this one, which has some too."""
        ahead: list[QueueState] = []
        for order, child in self._descent:
            for sibling in order.children():
                if sibling is child:
                    break
                ahead += sibling.waiting_leaves
        return ahead

    def share(self) -> float | list[float]:
        """Use of a resource is measured against the guarantee, or else the nearest max."""
        capacity = self.lineage[-1].max
        if self._bases_for is not capacity:
            limits = ChainMap(self.guaranteed, *(queue.max for queue in self.lineage))
            self._bases, self._bases_for = [limits.get(index, 0) for index in range(len(self.allocated))], capacity
        if self._bases and all(self._bases):
            share: float = max(map(truediv, self.allocated, self._bases))
            return share
        pairs = zip(self.allocated, self._bases, strict=True)
        return max((used / base if base else float(used > 0) for used, base in pairs), default=0.0)

    def usage(self, allocated: Vector) -> list[float]:
        """Amounts over the guarantee, largest first. Without one the raw amount counts, so bytes outweigh all else."""
        shares = (
            amount / (self.guaranteed.get(index) or self._smallest[index]) for index, amount in enumerate(allocated)
        )
        return sorted(shares, reverse=True)
