"""When asks may try to preempt: once their delay is over, then every 15s until they succeed.

An ask's attempts keep their phase within the 15s, so those that could only fail need not be played.
"""

import heapq
from bisect import bisect_right, insort
from collections import defaultdict, deque
from itertools import filterfalse

from ....notation.durations import ticks
from ....simulation.state import Ask
from .pending_asks import Backlog, Cohort

RETRY_TICKS = ticks(15)
ATTEMPTS_PER_CYCLE = 10

Round = dict[Cohort, deque[Ask] | None]
"""The asks of a leaf that have yet to make this instant's attempt; None for a cohort that has not begun."""


def delay_ends(cohort: Cohort) -> int:
    return cohort.created_at + cohort.app.backlog.leaf.properties.preemption_delay


class _Phases:
    """A leaf's cohorts by the point within the 15s at which they try."""

    def __init__(self) -> None:
        self.cohorts: dict[int, dict[Cohort, None]] = {}
        self.phase_of: dict[Cohort, int] = {}
        self._sorted: list[int] = []

    def __contains__(self, cohort: Cohort) -> bool:
        return cohort in self.phase_of

    def add(self, cohort: Cohort, time: int) -> None:
        self.discard(cohort)
        phase = self.phase_of[cohort] = time % RETRY_TICKS
        if phase not in self.cohorts:
            insort(self._sorted, phase)
        self.cohorts.setdefault(phase, {})[cohort] = None

    def discard(self, cohort: Cohort) -> None:
        if (phase := self.phase_of.pop(cohort, None)) is not None:
            del self.cohorts[phase][cohort]
            if not self.cohorts[phase]:
                del self.cohorts[phase]
                self._sorted.remove(phase)

    def next_after(self, now: int) -> int:
        following = self._sorted[bisect_right(self._sorted, now % RETRY_TICKS) % len(self._sorted)]
        return now + ((following - now) % RETRY_TICKS or RETRY_TICKS)


class Attempts:
    def __init__(self) -> None:
        self._now = -1
        self._delayed: list[tuple[int, tuple[int, int], Cohort]] = []
        self._phases: dict[Backlog, _Phases] = defaultdict(_Phases)
        self._rounds: dict[Backlog, Round] = {}
        self.trying: set[Backlog] = set()
        """The leaves that may have attempts left at this instant."""
        self._spent: dict[Ask, list[Ask]] = {}
        """With its victims. An ask preempts once, ever."""

    def add(self, cohort: Cohort) -> None:
        if cohort.job.spec.can_preempt:
            heapq.heappush(self._delayed, (delay_ends(cohort), cohort.key, cohort))

    def succeeded(self, ask: Ask, victims: list[Ask]) -> None:
        self._spent[ask] = victims

    def spent_in(self, cohort: Cohort) -> dict[Ask, list[Ask]]:
        fewer = self._spent if len(self._spent) < len(cohort.asks) else cohort.asks
        return {ask: self._spent[ask] for ask in fewer if ask in self._spent and ask in cohort.asks}

    def next_try(self, cohort: Cohort, now: int) -> int:
        """For a cohort whose delay is over."""
        phase = self._phases[cohort.app.backlog].phase_of.get(cohort, delay_ends(cohort))
        return now + ((phase - now) % RETRY_TICKS or RETRY_TICKS)

    def has_spent(self, ask: Ask) -> bool:
        return ask in self._spent

    def forget_successes(self) -> None:
        self._spent.clear()

    def left_backlog(self, cohort: Cohort, ask: Ask) -> None:
        self._spent.pop(ask, None)
        if not cohort.asks:
            self._phases[cohort.app.backlog].discard(cohort)

    def begin_instant(self, now: int) -> None:
        self._now = now
        self._rounds.clear()
        while self._delayed and self._delayed[0][0] <= now:
            first, _, cohort = heapq.heappop(self._delayed)
            if cohort.asks:
                self._phases[cohort.app.backlog].add(cohort, first)
        phase = now % RETRY_TICKS
        self.trying = {backlog for backlog, phases in self._phases.items() if phase in phases.cohorts}

    def try_at_once(self, backlog: Backlog) -> None:
        """Applications that `max_applications` held back made no attempts, so they owe no 15s wait."""
        phases = self._phases[backlog]
        for cohort in [cohort for app in backlog.apps if not app.counts for cohort in app.cohorts]:
            if cohort in phases:
                phases.add(cohort, self._now)
                self.trying.add(backlog)
                if backlog in self._rounds:
                    self._rounds[backlog][cohort] = None

    def due(self, backlog: Backlog) -> Round:
        """The caller takes asks out as they try. A leaf that is at its guarantee fails all its attempts at once."""
        if (due := self._rounds.get(backlog)) is None:
            cohorts = backlog.could_be_entitled() and self._phases[backlog].cohorts.get(self._now % RETRY_TICKS)
            due = self._rounds[backlog] = dict.fromkeys(cohorts) if cohorts else {}
        if not due:
            self.trying.discard(backlog)
        return due

    def yet_to_try(self, cohort: Cohort) -> deque[Ask]:
        """For a cohort that is due."""
        due = self._rounds[cohort.app.backlog]
        if (asks := due[cohort]) is None:
            unspent = filterfalse(self._spent.__contains__, cohort.asks) if self._spent else cohort.asks
            asks = due[cohort] = deque(unspent)
        return asks

    def next_wake(self, last_change: int) -> int | None:
        """A retry is worth playing only if something has changed since the attempt before it."""
        while self._delayed and not self._delayed[0][2].asks:
            heapq.heappop(self._delayed)
        wake = self._delayed[0][0] if self._delayed else None
        for backlog, phases in self._phases.items():
            if phases.cohorts and backlog.could_be_entitled():
                retry = phases.next_after(self._now)
                if retry <= last_change + RETRY_TICKS and (not wake or retry < wake):
                    wake = retry
        return wake
