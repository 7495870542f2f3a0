"""When asks may try to preempt: once their delay is over, then every 15s until they succeed.

An ask's attempts keep their phase within the 15s, so those that could only fail need not be simulated.
"""

import heapq
from bisect import bisect_right, insort
from collections import defaultdict, deque
from itertools import filterfalse

from ....notation.durations import ticks
from ....simulation.state import Ask
from .pending_asks import AskGroup, Backlog

RETRY_TICKS = ticks(15)
ATTEMPTS_PER_CYCLE = 10

DueAttempts = dict[AskGroup, deque[Ask] | None]
"""The asks of a leaf that have yet to make this instant's attempt; None for a group that has not begun."""


def delay_ends(group: AskGroup) -> int:
    return group.created_at + group.app.backlog.leaf.properties.preemption_delay


class _Phases:
    """A leaf's groups by the point within the 15s at which they try."""

    def __init__(self) -> None:
        self.groups: dict[int, dict[AskGroup, None]] = {}
        self.phase_of: dict[AskGroup, int] = {}
        self._sorted: list[int] = []

    def add(self, group: AskGroup, time: int) -> None:
        self.discard(group)
        phase = self.phase_of[group] = time % RETRY_TICKS
        if phase not in self.groups:
            insort(self._sorted, phase)
        self.groups.setdefault(phase, {})[group] = None

    def discard(self, group: AskGroup) -> None:
        if (phase := self.phase_of.pop(group, None)) is not None:
            del self.groups[phase][group]
            if not self.groups[phase]:
                del self.groups[phase]
                self._sorted.remove(phase)

    def next_after(self, now: int) -> int:
        following = self._sorted[bisect_right(self._sorted, now % RETRY_TICKS) % len(self._sorted)]
        return now + ((following - now) % RETRY_TICKS or RETRY_TICKS)


class PreemptionTimers:
    def __init__(self) -> None:
        self._now = -1
        self._delayed: list[tuple[int, tuple[int, int], AskGroup]] = []
        self._phases: dict[Backlog, _Phases] = defaultdict(_Phases)
        self._due: dict[Backlog, DueAttempts] = {}
        self.trying: set[Backlog] = set()
        """The leaves that may have attempts left at this instant."""
        self.triggered: dict[Ask, list[Ask]] = {}
        """The asks that have triggered preemption, with their victims. An ask does so only once."""

    def add(self, group: AskGroup) -> None:
        if group.job.spec.can_preempt:
            heapq.heappush(self._delayed, (delay_ends(group), group.key, group))

    def next_attempt(self, group: AskGroup, now: int) -> int:
        """For a group whose delay is over."""
        phase = self._phases[group.app.backlog].phase_of.get(group, delay_ends(group))
        return now + ((phase - now) % RETRY_TICKS or RETRY_TICKS)

    def left_backlog(self, group: AskGroup, ask: Ask) -> None:
        self.triggered.pop(ask, None)
        if not group.asks:
            self._phases[group.app.backlog].discard(group)

    def begin_instant(self, now: int) -> None:
        self._now = now
        self._due.clear()
        while self._delayed and self._delayed[0][0] <= now:
            first, _, group = heapq.heappop(self._delayed)
            if group.asks:
                self._phases[group.app.backlog].add(group, first)
        phase = now % RETRY_TICKS
        self.trying = {backlog for backlog, phases in self._phases.items() if phase in phases.groups}

    def try_at_once(self, backlog: Backlog) -> None:
        """Applications that `max_applications` held back made no attempts, so they need not wait 15s."""
        phases = self._phases[backlog]
        for group in [group for app in backlog.apps if not app.is_running for group in app.groups]:
            if group in phases.phase_of:
                phases.add(group, self._now)
                self.trying.add(backlog)
                if backlog in self._due:
                    self._due[backlog][group] = None

    def due(self, backlog: Backlog) -> DueAttempts:
        """The caller takes asks out as they try. A leaf that is at its guarantee fails all its attempts at once."""
        if (due := self._due.get(backlog)) is None:
            groups = backlog.could_be_entitled() and self._phases[backlog].groups.get(self._now % RETRY_TICKS)
            due = self._due[backlog] = dict.fromkeys(groups) if groups else {}
        if not due:
            self.trying.discard(backlog)
        return due

    def remaining(self, group: AskGroup) -> deque[Ask]:
        """For a group that is due."""
        due = self._due[group.app.backlog]
        if (asks := due[group]) is None:
            untriggered = filterfalse(self.triggered.__contains__, group.asks) if self.triggered else group.asks
            asks = due[group] = deque(untriggered)
        return asks

    def next_wake(self, last_change: int) -> int | None:
        """A retry is worth simulating only if something has changed since the attempt before it."""
        while self._delayed and not self._delayed[0][2].asks:
            heapq.heappop(self._delayed)
        wake = self._delayed[0][0] if self._delayed else None
        for backlog, phases in self._phases.items():
            if phases.groups and backlog.could_be_entitled():
                retry = phases.next_after(self._now)
                if retry <= last_change + RETRY_TICKS and (not wake or retry < wake):
                    wake = retry
        return wake
