"""When asks may try to preempt: once their delay is over, then every 15s until they succeed.

An ask's attempts keep their phase within the 15s, so those that could only fail need not be simulated.
"""

import heapq
from bisect import bisect_left, bisect_right, insort
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from itertools import filterfalse

from ....notation.durations import ticks
from ....simulation.state import Ask
from .pending_asks import AskGroup, Backlog
from .queues import QueueState

RETRY_TICKS = ticks(15)
ATTEMPTS_PER_CYCLE = 10

DueAttempts = dict[AskGroup, deque[Ask] | None]
"""The asks of a leaf that have yet to make this instant's attempt; None for a group that has not begun."""


def delay_ends(group: AskGroup) -> int:
    return group.created_at + group.app.backlog.leaf.properties.preemption_delay


class _Phases:
    """The groups by the point within the 15s at which they try, and by leaf."""

    def __init__(self) -> None:
        self._groups: dict[int, dict[QueueState, dict[AskGroup, None]]] = {}
        self.of_group: dict[AskGroup, int] = {}
        self._of_leaf: dict[QueueState, list[int]] = defaultdict(list)

    def add(self, group: AskGroup, time: int) -> None:
        self.discard(group)
        leaf, phase = group.app.backlog.leaf, time % RETRY_TICKS
        self.of_group[group] = phase
        leaves = self._groups.setdefault(phase, {})
        if leaf not in leaves:
            insort(self._of_leaf[leaf], phase)
        leaves.setdefault(leaf, {})[group] = None

    def discard(self, group: AskGroup) -> None:
        if (phase := self.of_group.pop(group, None)) is not None:
            leaf, leaves = group.app.backlog.leaf, self._groups[phase]
            del leaves[leaf][group]
            if not leaves[leaf]:
                del leaves[leaf], self._of_leaf[leaf][bisect_left(self._of_leaf[leaf], phase)]

    def at(self, time: int) -> Mapping[QueueState, dict[AskGroup, None]]:
        return self._groups.get(time % RETRY_TICKS, {})

    def next_after(self, leaf: QueueState, now: int) -> int | None:
        if not (phases := self._of_leaf[leaf]):
            return None
        return _next_at(phases[bisect_right(phases, now % RETRY_TICKS) % len(phases)], now)


def _next_at(phase: int, now: int) -> int:
    return now + ((phase - now) % RETRY_TICKS or RETRY_TICKS)


class PreemptionTimers:
    def __init__(self, leaves: Iterable[QueueState]) -> None:
        self._now = -1
        self._delayed: list[tuple[int, tuple[int, int], AskGroup]] = []
        self._phases = _Phases()
        self._retry_at: dict[QueueState, int] = {}
        """The next retry of each leaf that could be entitled to preempt. The others' can only fail."""
        self._retries: list[tuple[int, int, QueueState]] = []
        """The same as a heap, with outdated entries."""
        self._changed: set[QueueState] = set()
        for leaf in leaves:
            leaf.watchers.append(self._changed)
        self._due: dict[QueueState, DueAttempts] = {}
        self.trying: set[QueueState] = set()
        """The leaves that may have attempts left at this instant."""
        self._failed: set[QueueState] = set()
        """Those that have left it through `fail`."""
        self.triggered: dict[Ask, list[Ask]] = {}
        """The asks that have triggered preemption, with their victims. An ask does so only once."""

    def add(self, group: AskGroup) -> None:
        if group.job.spec.can_preempt:
            heapq.heappush(self._delayed, (delay_ends(group), group.key, group))

    def next_attempt(self, group: AskGroup, now: int) -> int:
        """For a group whose delay is over."""
        return _next_at(self._phases.of_group.get(group, delay_ends(group)), now)

    def left_backlog(self, group: AskGroup, ask: Ask) -> None:
        self.triggered.pop(ask, None)
        if not group.asks:
            self._phases.discard(group)

    def begin_instant(self, now: int) -> None:
        self._now = now
        self._due.clear()
        self._failed.clear()
        while self._delayed and self._delayed[0][0] <= now:
            first, _, group = heapq.heappop(self._delayed)
            if group.asks:
                self._phases.add(group, first)
                self._changed.add(group.app.backlog.leaf)
        while self._retries and self._retries[0][0] <= now:
            self._changed.add(heapq.heappop(self._retries)[2])
        self.trying = set(self._phases.at(now))

    def try_at_once(self, backlog: Backlog) -> None:
        """Applications that `max_applications` held back made no attempts, so they need not wait 15s."""
        leaf = backlog.leaf
        for group in [group for app in backlog.apps if not app.is_running for group in app.groups]:
            if group in self._phases.of_group:
                self._phases.add(group, self._now)
                self._changed.add(leaf)
                self.trying.add(leaf)
                if leaf in self._due or leaf in self._failed:
                    self._due.setdefault(leaf, {})[group] = None

    def due(self, leaf: QueueState) -> DueAttempts:
        """The caller takes asks out as they try. A leaf that is at its guarantee fails all its attempts at once."""
        if (due := self._due.get(leaf)) is None:
            groups = leaf.any_could_be_entitled() and self._phases.at(self._now).get(leaf)
            due = self._due[leaf] = dict.fromkeys(groups) if groups else {}
        if not due:
            self.trying.discard(leaf)
        return due

    def worth_trying(self) -> set[QueueState]:
        """The other leaves that are trying have nothing `due`."""
        self._plan_retries()
        return self._retry_at.keys() & self.trying | self._due.keys() & self.trying

    def fail(self, leaves: set[QueueState]) -> None:
        """The walk has passed these leaves, which were not worth trying."""
        self.trying -= leaves
        self._failed |= leaves

    def remaining(self, group: AskGroup) -> deque[Ask]:
        """For a group that is due."""
        due = self._due[group.app.backlog.leaf]
        if (asks := due[group]) is None:
            untriggered = filterfalse(self.triggered.__contains__, group.asks) if self.triggered else group.asks
            asks = due[group] = deque(untriggered)
        return asks

    def _plan_retries(self) -> None:
        while self._changed:
            leaf = self._changed.pop()
            is_hopeful = leaf.pending_groups and leaf.any_could_be_entitled()
            if (retry := self._phases.next_after(leaf, self._now) if is_hopeful else None) is None:
                self._retry_at.pop(leaf, None)
            elif retry != self._retry_at.get(leaf):
                self._retry_at[leaf] = retry
                heapq.heappush(self._retries, (retry, leaf.position, leaf))

    def next_wake(self, last_change: int) -> int | None:
        """A retry is worth simulating only if something has changed since the attempt before it."""
        self._plan_retries()
        delayed, retries = self._delayed, self._retries
        while delayed and not delayed[0][2].asks:
            heapq.heappop(delayed)
        while retries and retries[0][0] != self._retry_at.get(retries[0][2]):
            heapq.heappop(retries)
        wake = delayed[0][0] if delayed else None
        if retries and (retry := retries[0][0]) <= last_change + RETRY_TICKS and (not wake or retry < wake):
            return retry
        return wake
