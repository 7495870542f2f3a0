"""Quota preemption: cutting a queue down to a max that was lowered below its use."""

from collections.abc import Iterator

from ....simulation.decisions import Preempt
from ....simulation.state import Ask
from ....simulation.vectors import ResourceSpace, Vector, minus, plus
from ..causes import MaxLowered
from ..settings import YuniKornJobSettings
from .allocations import Allocations
from .queues import QueueState, named, smallest_amounts
from .shape_counts import Limit, within
from .victim_search import covers


class QuotaPreemption:
    def __init__(self, space: ResourceSpace, allocations: Allocations) -> None:
        self._space = space
        self._allocations = allocations
        self.deadlines: dict[QueueState, int] = {}

    def max_changed(self, queue: QueueState, before: Limit, now: int) -> None:
        if not queue.max:
            self.deadlines.pop(queue, None)
            return
        changes = [queue.max.get(index, 0) - before.get(index, 0) for index in before | queue.max]
        if queue.properties.quota_delay and max(changes) <= 0 and min(changes) < 0:
            self.deadlines.setdefault(queue, now + queue.properties.quota_delay)

    def decide(self, now: int) -> list[Preempt]:
        """YuniKorn looks at a queue's timer only when its walk enters the queue, which takes a pending ask."""
        for queue, deadline in list(self.deadlines.items()):
            if not queue.pending_groups:
                continue
            if within(queue.allocated, queue.max):
                del self.deadlines[queue]
            elif deadline <= now:
                del self.deadlines[queue]
                used = minus(queue.allocated, queue.preempting)
                excess = {index: used[index] - most for index, most in queue.max.items() if used[index] > most}
                cause = MaxLowered(queue.path, named(queue.max, self._space))
                shares = list(self._split(queue, excess))
                if victims := [ask for leaf, share in shares for ask in self._victims(leaf, share)]:
                    return [Preempt(ask, None, cause) for ask in victims]
        return []

    def _split(self, queue: QueueState, excess: Limit) -> Iterator[tuple[QueueState, Limit]]:
        """A parent's excess goes to its children in proportion to their use above their guarantees."""
        if queue.is_leaf:
            yield queue, excess
        surpluses = {child: surplus for child in queue.children if (surplus := _surplus(child))}
        smallest = smallest_amounts(self._space)
        for child, surplus in surpluses.items():
            share = {}
            for index in excess.keys() & surplus.keys():
                total = sum(other.get(index, 0) for other in surpluses.values())
                share[index] = round(surplus[index] / (total or 1) * excess[index] / smallest[index]) * smallest[index]
            yield from self._split(child, share)

    def _victims(self, leaf: QueueState, excess: Limit) -> Iterator[Ask]:
        rank = self._allocations.rank
        asks = [ask for ask in self._allocations.in_leaf[leaf] if any(ask.shape.amounts[index] for index in excess)]
        asks.sort(key=lambda ask: (quota_victim_rank(ask), rank[ask][1:]))
        used, tally = leaf.allocated, self._space.zero
        for ask in asks:
            amounts = ask.shape.amounts
            if not _falls_short(tally, excess):
                return
            if not within(amounts, excess):
                continue
            if leaf.guaranteed and _falls_short(minus(used, amounts), leaf.guaranteed):
                tally = minus(tally, amounts)  # As YuniKorn does, although it was never added.
            else:
                used, tally = minus(used, amounts), plus(tally, amounts)
                yield ask


def quota_victim_rank(ask: Ask) -> tuple[bool, bool, int]:
    """The lowest goes first, and of equals the newest."""
    return ask.job.spec.driver, not YuniKornJobSettings.of(ask.job.spec).preemptible, ask.job.spec.priority


def _surplus(queue: QueueState) -> Limit:
    if not queue.guaranteed:
        return {index: used for index, used in enumerate(queue.allocated) if used}
    if within(queue.allocated, queue.guaranteed):
        return {}
    return {index: abs(queue.allocated[index] - amount) for index, amount in queue.guaranteed.items()}


def _falls_short(amounts: Vector, limit: Limit) -> bool:
    return not covers(amounts, tuple(limit.get(index, 0) for index in range(len(amounts))))
