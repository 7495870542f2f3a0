"""The scheduling queue: the order of tries, parking after a failure, waking by events, backoff and the flush.

Every pod that ends wakes every pod that lacks room, and nearly all of them fail again. So neighbours in the queue with
the same history form one batch, which is woken and parked as a whole.
"""

import heapq
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, groupby
from operator import attrgetter

import numpy as np

from ....notation.durations import TICKS_PER_SECOND, ticks
from ....scenario.model.node_filters import NodeFilter
from ....simulation.state import AllowedKinds, Ask
from ..settings import KubeSchedulerSettings
from .node_table import Floats, Mask, as_column
from .waiting import Changes, Wait

_LONGEST_PARKED, _FLUSH_INTERVAL = ticks(300), ticks(30)
_FLUSH_PERIOD = _LONGEST_PARKED + _FLUSH_INTERVAL

EqualPods = deque[Ask]
"""Pods of one job that fare alike. One that has been placed or has ended stays until it comes to the front."""


@dataclass(slots=True, eq=False)
class Batch:
    priority: int
    timestamp: int
    """When its pods arrived, or last failed."""
    groups: list[EqualPods]
    needs: list[Floats]
    """Side by side, these have a column for each group."""
    filters: dict[NodeFilter, AllowedKinds]
    """At least those of its groups."""
    backoff: int = 0
    number: int = 0
    """Orders the batches that have one timestamp."""
    wait: Wait | None = None
    """None until it has failed."""
    is_screened: bool = field(default=False, init=False)
    """Whether its first group is known to be worth a try."""

    @classmethod
    def of(cls, pods: Sequence[Ask], timestamp: int, backoff: int = 0) -> "Batch":
        shape, priority = pods[0].shape, pods[0].job.spec.priority
        return cls(priority, timestamp, [deque(pods)], [as_column(shape.needs)], {shape.filter: shape.allows}, backoff)

    def all_needs(self) -> Floats:
        if len(self.needs) > 1:
            self.needs = [np.concatenate(self.needs, axis=1)]
        return self.needs[0]

    def pending(self) -> Iterator[Ask]:
        return (ask for group in self.groups for ask in group if not (ask.node or ask.ended))

    def flushed_at(self, now: int) -> int:
        """The first time, from `now` on, at which it is woken for having been parked for five minutes."""
        first = ((self.timestamp + _LONGEST_PARKED) // _FLUSH_INTERVAL + 1) * _FLUSH_INTERVAL
        return max(first, now + (first - now) % _FLUSH_PERIOD)


class SchedulingQueue:
    def __init__(self, settings: KubeSchedulerSettings) -> None:
        self._initial_backoff, self._max_backoff = ticks(settings.initial_backoff), ticks(settings.max_backoff)
        self._numbers = count()
        self._ready: list[tuple[int, int, int, int, Batch]] = []
        """The active queue and the backoff queue as one heap."""
        self._for_nodes: dict[Batch, None] = {}
        self._for_room: dict[Batch, None] = {}
        self._for_pods: dict[Batch, None] = {}
        self._last_parked: Batch | None = None
        self._unsettled: dict[Batch, None] = {}
        """Parked batches whose pods may have got a chance from a change that did not wake them."""
        self._awaiting_flush: dict[Batch, None] = {}

    def add(self, pods: Sequence[Ask], now: int) -> None:
        """Pods that fare alike."""
        self._push(Batch.of(pods, now))

    def restart(self, fares_alone: Callable[[Ask], bool]) -> None:
        """A new scheduler knows of no failures, and takes the pods in the order of their creation."""
        pods = sorted((ask for batch in self.batches() for ask in batch.pending()), key=attrgetter("id"))
        for batch in list(self._parked()):
            self._unpark(batch)
        self._ready.clear()
        for _, group in groupby(pods, lambda ask: ask if fares_alone(ask) else ask.job):
            equal = list(group)
            self.add(equal, equal[0].created_at)

    def batches(self) -> Iterator[Batch]:
        yield from (entry[-1] for entry in self._ready)
        yield from self._parked()

    def _parked(self) -> Iterator[Batch]:
        for batches in (self._for_nodes, self._for_room, self._for_pods):
            yield from batches

    # Trying.

    def first(self, now: int, could_succeed: Callable[[Batch, Wait], Mask]) -> Ask | None:
        """The next pod to try. Pods that lack only room, and that `could_succeed` rules out, fail without a try."""
        while self._ready:
            batch = self._ready[0][-1]
            if batch.wait and batch.wait.lacks_only_room and not batch.is_screened:
                hopeful = could_succeed(batch, batch.wait)
                if not hopeful[0]:
                    self._park(self._take(int(hopeful.argmax()) or len(hopeful)), batch.wait, now)
                    continue
                batch.is_screened = True
            pods = batch.groups[0]
            while pods and (pods[0].node or pods[0].ended):
                pods.popleft()
            if pods:
                return pods[0]
            self._take(1)
        return None

    def park_first(self, wait: Wait, now: int) -> Iterable[Ask]:
        """The first pod has failed, and so would its equals. Returns those of them that may not have failed before."""
        batch = self._take(1)
        pods = list(batch.pending()) if batch.wait is None or len(batch.groups[0]) == 1 else ()
        self._park(batch, wait, now)
        return pods

    def set_first_apart(self, wait: Wait | None, now: int) -> None:
        """The first pod has been nominated. It is parked, or with nothing to wait for it stays first."""
        batch = self._ready[0][-1]
        alone = Batch.of([batch.groups[0].popleft()], now, batch.backoff)
        if wait:
            self._park(alone, wait, now)
        else:
            self._push(alone, backoff_ends=-2)

    def _take(self, groups: int) -> Batch:
        """Takes groups off the front of the first batch."""
        batch = self._ready[0][-1]
        batch.is_screened = False
        if groups == len(batch.groups):
            heapq.heappop(self._ready)
            return batch
        needs, taken = batch.all_needs(), batch.groups[:groups]
        del batch.groups[:groups]
        batch.needs = [needs[:, groups:]]
        front = [needs[:, :groups]]
        return Batch(
            batch.priority, batch.timestamp, taken, front, batch.filters.copy(), batch.backoff, wait=batch.wait
        )

    def _park(self, batch: Batch, wait: Wait, now: int) -> None:
        self._back_off(batch, now)
        batch.wait, batch.number, last = wait, next(self._numbers), self._last_parked
        if last and _history(last) == _history(batch):
            last.groups += batch.groups
            last.needs += batch.needs
            last.filters |= batch.filters
        else:
            parked = self._for_pods if wait.related else self._for_room if wait.on_any_going else self._for_nodes
            parked[batch], self._last_parked = None, batch

    def _back_off(self, batch: Batch, failed_at: int) -> None:
        batch.timestamp, batch.backoff = failed_at, min(2 * batch.backoff or self._initial_backoff, self._max_backoff)

    # Waking.

    def wake(self, changes: Changes, now: int) -> None:
        candidates = [*self._for_pods]
        if changes.frees_room:
            candidates += self._for_room
        if changes.new_kinds:
            candidates += self._for_nodes
        for batch in candidates:
            assert batch.wait, "a parked batch has failed"
            if changes.wakes(batch.wait, batch.priority, batch.filters.values()):
                self._activate(batch, now)
            elif changes.bear_on(batch.wait):
                self._unsettled[batch] = None

    def flush(self, now: int) -> None:
        for batch in list(self._awaiting_flush):
            if batch.flushed_at(now) == now:
                self._activate(batch, now)

    def next_flush(self, now: int, would_succeed: Callable[[Ask], bool]) -> int | None:
        """The next flush that is worth playing. The others only fail, which `_activate` makes up for."""
        if not (self._unsettled or self._awaiting_flush):
            return None
        for batch in self._unsettled:
            self._awaiting_flush.pop(batch, None)
            firsts = (next((ask for ask in pods if not (ask.node or ask.ended)), None) for pods in batch.groups)
            if any(map(would_succeed, filter(None, firsts))):
                self._awaiting_flush[batch] = None
        self._unsettled.clear()
        return min((batch.flushed_at(now + 1) for batch in self._awaiting_flush), default=None)

    def _activate(self, batch: Batch, now: int) -> None:
        self._unpark(batch)
        last_flush = batch.flushed_at(now) - _FLUSH_PERIOD
        while (flush := batch.flushed_at(0)) <= last_flush:
            self._back_off(batch, last_flush if batch.backoff == self._max_backoff else flush)
        ends = (batch.timestamp + batch.backoff) // TICKS_PER_SECOND
        self._push(batch, ends if ends >= now // TICKS_PER_SECOND else -1)

    def _unpark(self, batch: Batch) -> None:
        for batches in (self._for_nodes, self._for_room, self._for_pods, self._unsettled, self._awaiting_flush):
            batches.pop(batch, None)
        if batch is self._last_parked:
            self._last_parked = None

    def _push(self, batch: Batch, backoff_ends: int = -1) -> None:
        """Pods that are still in backoff come last, by the whole second in which it ends."""
        if batch.wait is None:
            batch.number = next(self._numbers)
        heapq.heappush(self._ready, (backoff_ends, -batch.priority, batch.timestamp, batch.number, batch))


_history = attrgetter("timestamp", "priority", "backoff", "wait")
