"""The queue tree: limits, running totals, and the order in which queues are served."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import filterfalse
from operator import attrgetter
from typing import Any

from ....notation.quantities import UNITS_PER_WHOLE, units, whole
from ....scenario.model.queues import ROOT, Queue, effective_limit, parent_of
from ....simulation.causes import Amounts
from ....simulation.reasons.pending import LimitUse
from ....simulation.state import Shape
from ....simulation.vectors import ResourceSpace, Vector, minus, plus
from .properties import Properties

Limit = dict[int, int]
"""Amounts by position, for the resources that a limit names. It says nothing about the others."""

_KEY, _PENDING_ASKS = attrgetter("_key"), attrgetter("pending_asks")


def smallest_amounts(space: ResourceSpace) -> Vector:
    """What YuniKorn counts as 1: a millicore, a byte, a device."""
    return tuple(UNITS_PER_WHOLE // (1000 if name == "cpu" else 1) for name in space.names)


def named(limit: Limit, space: ResourceSpace) -> Amounts:
    return tuple((space.names[index], whole(amount)) for index, amount in limit.items())


def within(amounts: Vector, limit: Limit) -> bool:
    return all(amounts[index] <= most for index, most in limit.items() if amounts[index])


class QueueState:
    """Keep it below 30 attributes: past that, CPython looks each of them up more slowly."""

    def __init__(self, spec: Queue, parent: QueueState | None, position: int, space: ResourceSpace) -> None:
        self.path = spec.path
        self.parent = parent
        self.children: list[QueueState] = []
        self.lineage: tuple[QueueState, ...] = (self, *(parent.lineage if parent else ()))
        self._position = position
        self._space = space
        self._smallest = smallest_amounts(space)

        self.properties: Properties = Properties(spec.properties, parent.properties if parent else None)
        self.set_limits(spec)

        self.allocated = space.zero
        self.preempting = space.zero
        """Victims that are chosen but not yet gone."""
        self.phantom = space.zero
        """The part of `allocated` that no ask holds."""
        self.running_apps = 0
        """The number that count against `max_applications`."""
        self.pending_asks = 0
        self._pending_total = 0
        self._pending_priorities: dict[int, int] = {}
        self._priority: float | None = None
        self._bases: list[int] | None = None
        self._limiting_apps: list[QueueState] | None = None
        """The queues of its lineage that have a `max_applications`."""
        self._share: float | list[float] | None = None
        self._over_guarantee: bool | None = None
        self._guarantee_left: Limit | None = None
        self._key: tuple[Any, ...] | None = None
        self._order: list[QueueState] | None = None

    def set_limits(self, spec: Queue) -> None:
        self.guaranteed = self._limit(spec.guaranteed)
        self.max = self._limit(spec.max)
        self.max_applications = spec.max_applications or 0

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
        for queue in self.lineage:
            for index in queue.max:
                if amounts[index] and amounts[index] + queue.allocated[index] > queue.max[index]:
                    return queue, index
        return None

    def limit_use(self, limit: Limit, index: int, shape: Shape, used: Vector) -> LimitUse:
        """One resource of its max or guarantee, with its use and the ask's amount, for an answer."""
        figures = (limit[index], used[index], shape.amounts[index])
        return LimitUse(self.path, self._space.names[index], *map(whole, figures))

    def admits_application(self) -> bool:
        if self._limiting_apps is None:
            self._limiting_apps = [queue for queue in self.lineage if queue.max_applications]
        return not (self._limiting_apps and any(queue.is_at_max_applications for queue in self._limiting_apps))

    def could_be_entitled(self, shape: Shape) -> bool:
        """The quick part of the test for preemption. Under an ancestor's guarantee it takes the victims to tell."""
        if not self.guaranteed:
            return any(queue.guaranteed for queue in self.lineage)
        amounts = shape.amounts
        for index, left in self.guarantee_left().items():  # noqa: SIM110  (a generator shows in a profile)
            if amounts[index] and amounts[index] > left:
                return False
        return True

    def guarantee_left(self) -> Limit:
        """Victims that are already chosen count as gone."""
        if self._guarantee_left is None:
            used, preempting = self.allocated, self.preempting
            self._guarantee_left = {at: most - used[at] + preempting[at] for at, most in self.guaranteed.items()}
        return self._guarantee_left

    def is_over_guarantee(self) -> bool:
        if self._over_guarantee is None:
            self._over_guarantee = min(self.guarantee_left().values()) < 0
        return self._over_guarantee

    @property
    def is_at_max_applications(self) -> bool:
        return 0 < self.max_applications <= self.running_apps

    def add_pending(self, shape: Shape, priority: int, count: int) -> None:
        after = self._pending_priorities[priority] = self._pending_priorities.get(priority, 0) + count
        if not after:
            del self._pending_priorities[priority]
        total, came_or_went = sum(shape.amounts) * count, after in (0, count)
        for queue in self.lineage:
            queue.pending_asks += count
            queue._pending_total += total
            queue._key = queue._order = None
            if came_or_went:
                queue._priority = None

    def allocate(self, amounts: Vector) -> None:
        for queue in self.lineage:
            queue.allocated = plus(queue.allocated, amounts)
            queue._key = queue._order = queue._share = queue._guarantee_left = queue._over_guarantee = None

    def release(self, amounts: Vector, *, was_leaving: bool) -> None:
        for queue in self.lineage:
            queue.allocated = minus(queue.allocated, amounts)
            queue._key = queue._order = queue._share = queue._guarantee_left = queue._over_guarantee = None
            if was_leaving:
                queue.preempting = minus(queue.preempting, amounts)

    def add_phantom_usage(self, amounts: Vector) -> None:
        """Change this queue's counter, and not its ancestors'."""
        self.allocated, self.phantom = plus(self.allocated, amounts), plus(self.phantom, amounts)
        for queue in self.lineage:
            queue.forget_cached()

    def add_preempting(self, amounts: Vector) -> None:
        for queue in self.lineage:
            queue.preempting = plus(queue.preempting, amounts)
            queue._guarantee_left = queue._over_guarantee = None

    def forget_cached(self) -> None:
        self._key = self._order = self._bases = self._limiting_apps = self._share = None
        self._guarantee_left = self._over_guarantee = None

    def waiting_children(self) -> list[QueueState]:
        """The children with pending asks, in queue order."""
        waiting = list(filter(_PENDING_ASKS, self.children))
        if len(waiting) > 1:
            for child in filterfalse(_KEY, waiting):
                child._key = child._sort_key(self.properties.priority_first)
            waiting.sort(key=_KEY)
        return waiting

    def waiting_leaves(self) -> list[QueueState]:
        """The leaves with pending asks, in the order of a depth-first walk from this parent."""
        if self._order is None:
            self._order = order = []
            for child in self.waiting_children():
                if child.children:
                    order += child.waiting_leaves()
                else:
                    order.append(child)
        return self._order

    def _sort_key(self, priority_first: bool) -> tuple[Any, ...]:
        if self._share is None:
            self._share = self.share()
        priority, share = -self._effective_priority(), self._share
        first, second = (priority, share) if priority_first else (share, priority)
        # A pending total that is at least as large in every resource, and larger in one, has the larger sum.
        return first, second, -self._pending_total, self._position

    def _effective_priority(self) -> float:
        if self._priority is None:
            below = self._pending_priorities or (
                each._effective_priority() for each in self.children if each.pending_asks
            )
            self._priority = self.properties.effective_priority(max(below))
        return self._priority

    def share(self) -> float | list[float]:
        if self._bases is None:
            self._bases = [self._base(index) for index in range(len(self.allocated))]
        share = 0.0
        for used, base in zip(self.allocated, self._bases):  # noqa: B905  (checking the lengths shows in a profile)
            if used and (part := used / base if base else 1.0) > share:
                share = part
        return share

    def _base(self, index: int) -> int:
        """What use of a resource is measured against: the guarantee, or else the nearest max."""
        limits = (self.guaranteed, *(queue.max for queue in self.lineage))
        return next((limit[index] for limit in limits if index in limit), 0)

    def usage(self, allocated: Vector) -> list[float]:
        """Amounts over the guarantee, largest first. Without one the raw amount counts, so bytes outweigh all else."""
        shares = (
            amount / (self.guaranteed.get(index) or self._smallest[index]) for index, amount in enumerate(allocated)
        )
        return sorted(shares, reverse=True)


class QueueTree:
    def __init__(
        self, specs: Mapping[str, Queue], space: ResourceSpace, queue_type: type[QueueState] = QueueState
    ) -> None:
        self.queues: dict[str, QueueState] = {}
        for position, (path, spec) in enumerate(specs.items()):
            parent = self.queues.get(parent_of(path) or "")
            self.queues[path] = queue_type(spec, parent, position, space)
            if parent:
                parent.children.append(self.queues[path])
        self.root = self.queues[ROOT]
        self._capacity = space.zero

    def add_capacity(self, amounts: Vector) -> None:
        self._capacity = plus(self._capacity, amounts)
        self.limits_changed()

    def limits_changed(self) -> None:
        """The root's max is the sum of the ready nodes, and any queue's share may depend on it."""
        self.root.max = {index: amount for index, amount in enumerate(self._capacity) if amount}
        for queue in self.queues.values():
            queue.forget_cached()
