"""YUNIKORN-2270: the core just before its fix. Asks pick the same victims and spend their one preemption in vain."""

from collections.abc import Collection, Iterator
from itertools import islice

from ....notation.durations import TICKS_PER_SECOND
from ....simulation.decisions import Decision, Note, Preempt, Reserve
from ....simulation.reasons import Reason
from ....simulation.state import Ask, Cluster
from ..causes import VictimShared
from ..reasons import NextAttempt, NoAttempts
from .pending_asks import Backlog, Cohort
from .preemption import Plan
from .preemption_timers import ATTEMPTS_PER_CYCLE, RETRY_TICKS
from .queues import QueueNode
from .scheduler import YuniKorn


class _OldQueue(QueueNode):
    def share(self) -> list[float]:
        """Queues were compared as fair applications are, on raw amounts where there is no guarantee."""
        return self.usage(self.allocated)


class Bug2270(YuniKorn):
    queue_type = _OldQueue
    _wastes_preemptions = "YUNIKORN-2270"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._last_attempt: dict[Ask, int] = {}

    def _victim_chosen(self, ask: Ask) -> None:
        """It stays a candidate through its grace period."""

    def _trying(self) -> Collection[Backlog]:
        return set(self._backlogs.values())

    def _try_preemption(self, backlog: Backlog, ahead_of: Ask | None) -> list[Decision]:
        for cohort, ask in self._first_in_line(backlog):
            if ask is ahead_of:
                break
            if self._next_attempt(ask, self._now) == self._now and self._last_attempt.get(ask) != self._now:
                self._last_attempt[ask] = self._now
                if (search := self._hopeful_search(cohort)) and (plan := self._plan(search, ask)):
                    return self._preempt(ask, backlog.leaf, plan)
        return []

    def _later_attempts(self, backlogs: list[Backlog]) -> list[Decision]:
        return []

    def _first_in_line(self, backlog: Backlog) -> Iterator[tuple[Cohort, Ask]]:
        """Every blocked ask used up one of the leaf's attempts, even one that could not preempt."""
        return islice(((cohort, ask) for cohort in backlog.cohorts() for ask in cohort.asks), ATTEMPTS_PER_CYCLE)

    def _next_attempt(self, ask: Ask, earliest: int) -> int | None:
        if not ask.job.spec.can_preempt or self._attempts.has_spent(ask):
            return None
        if ask in self._last_attempt:
            return earliest + (self._last_attempt[ask] - earliest) % RETRY_TICKS
        return max(earliest, ask.created_at + self._apps[ask.application].backlog.leaf.properties.preemption_delay)

    def _waiting_for_a_try(self, cohort: Cohort, asks: int, now: int) -> Iterator[tuple[int, Reason]]:
        in_line = (ask for each, ask in self._first_in_line(cohort.app.backlog) if each is cohort)
        tries = list(filter(None, (self._next_attempt(ask, now + 1) for ask in in_line)))
        if tries:
            yield min(len(tries), asks), NextAttempt(min(tries) / TICKS_PER_SECOND, RETRY_TICKS / TICKS_PER_SECOND)
        yield asks - len(tries), NoAttempts(cohort.app.backlog.leaf.path, ATTEMPTS_PER_CYCLE)

    def _preemption_wake(self) -> int | None:
        wakes = [
            wake
            for backlog in self._backlogs.values()
            for _, ask in self._first_in_line(backlog)
            if (wake := self._next_attempt(ask, self._now + 1))
            and (ask not in self._last_attempt or wake <= self._last_change + RETRY_TICKS)
        ]
        return min(wakes, default=None)

    def _claim(self, ask: Ask, leaf: QueueNode, plan: Plan) -> list[Reserve]:
        """An ask that headroom held back, as all are in a full cluster, reserved nothing. The fix changed this."""
        return super()._claim(ask, leaf, plan) if leaf.has_headroom(ask.shape) else []

    def _preempt(self, ask: Ask, leaf: QueueNode, plan: Plan) -> list[Decision]:
        return [
            Note(VictimShared(ask.job.spec.name, 1)) if isinstance(each, Preempt) and each.victim.leaving else each
            for each in super()._preempt(ask, leaf, plan)
        ]
