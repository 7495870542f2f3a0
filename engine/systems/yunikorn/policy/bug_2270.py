"""YUNIKORN-2270: the core just before the fix. Several asks pick the same victim, and none of them preempts again."""

from collections.abc import Iterator
from itertools import islice

from ....notation.durations import TICKS_PER_SECOND
from ....simulation.decisions import Decision, Note, Preempt, Reserve
from ....simulation.reasons import Reason
from ....simulation.state import Ask
from ..causes import VictimShared
from ..reasons import NextAttempt, NoAttempts
from .allocations import Allocations
from .pending_asks import AskGroup, Backlog
from .preemption import Preemptor
from .preemption_timers import ATTEMPTS_PER_CYCLE, RETRY_TICKS, delay_ends
from .queues import QueueState
from .scheduler_cache import SchedulerCache
from .victim_search import PreemptionResult


class QueueState2270(QueueState):
    def share(self) -> list[float]:
        """Queues were compared as fair applications are, on raw amounts where there is no guarantee."""
        return self.usage(self.allocated)


class Allocations2270(Allocations):
    def mark_preempted(self, ask: Ask) -> None:
        """A victim could be chosen again during its grace period."""


class Preemptor2270(Preemptor):
    known_bug = "YUNIKORN-2270"

    def __init__(self, cache: SchedulerCache) -> None:
        super().__init__(cache)
        self._last_attempt: dict[Ask, int] = {}

    def decide(self, ahead_of: Ask | None) -> list[Decision]:
        return self._walk(self._cache.backlogs, ahead_of)

    def _attempt(self, leaf: QueueState, ahead_of: Ask | None) -> list[Decision]:
        now = self._cache.now
        for group, ask in self._first_in_line(self._cache.backlogs[leaf]):
            if ask is ahead_of:
                break
            if self._next_attempt(ask, now) == now and self._last_attempt.get(ask) != now:
                self._last_attempt[ask] = now
                if (search := self._viable_search(group)) and (result := self._result(search, ask)):
                    return self._preempt(ask, leaf, result)
        return []

    def _first_in_line(self, backlog: Backlog) -> Iterator[tuple[AskGroup, Ask]]:
        """Every blocked ask used up one of the leaf's attempts, even one that could not preempt."""
        return islice(((group, ask) for group in backlog.groups() for ask in group.asks), ATTEMPTS_PER_CYCLE)

    def _next_attempt(self, ask: Ask, earliest: int) -> int | None:
        if not ask.job.spec.can_preempt or ask in self._timers.triggered:
            return None
        if ask in self._last_attempt:
            return earliest + (self._last_attempt[ask] - earliest) % RETRY_TICKS
        return max(earliest, delay_ends(self._cache.group_of[ask]))

    def why_no_attempt(self, group: AskGroup, asks: int, now: int) -> Iterator[tuple[int, Reason]]:
        in_line = (ask for each, ask in self._first_in_line(group.app.backlog) if each is group)
        tries = list(filter(None, (self._next_attempt(ask, now + 1) for ask in in_line)))
        if tries:
            yield min(len(tries), asks), NextAttempt(min(tries) / TICKS_PER_SECOND, RETRY_TICKS / TICKS_PER_SECOND)
        yield asks - len(tries), NoAttempts(group.app.backlog.leaf.path, ATTEMPTS_PER_CYCLE)

    def next_wake(self) -> int | None:
        wakes = [
            wake
            for backlog in self._cache.backlogs.values()
            for _, ask in self._first_in_line(backlog)
            if (wake := self._next_attempt(ask, self._cache.now + 1))
            and (ask not in self._last_attempt or wake <= self._cache.last_change + RETRY_TICKS)
        ]
        return min(wakes, default=None)

    def _reserve(self, ask: Ask, leaf: QueueState, result: PreemptionResult) -> list[Reserve]:
        """An ask that headroom held back, as all are in a full cluster, reserved nothing. The fix changed this."""
        return super()._reserve(ask, leaf, result) if leaf.has_headroom(ask.shape) else []

    def _preempt(self, ask: Ask, leaf: QueueState, result: PreemptionResult) -> list[Decision]:
        return [
            Note(VictimShared(ask.job.spec.name, 1)) if isinstance(each, Preempt) and each.victim.leaving else each
            for each in super()._preempt(ask, leaf, result)
        ]
