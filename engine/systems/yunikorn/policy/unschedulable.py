"""Marking asks unschedulable, which is all that an autoscaler learns from YuniKorn."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from ....notation.durations import ticks
from ....registry import Feature
from ....simulation.cluster import Cluster
from ....simulation.decisions import Note
from ....simulation.policies import Demand
from ....simulation.reasons import JobReason
from ....simulation.state import Ask
from ....simulation.vectors import Vector, plus, times
from ..causes import MarkedUnschedulable, OverQuota
from ..reasons import BeyondQuota, NotAdmitted, NotMarkedYet
from .pending_asks import AppState, AskGroup, Backlog
from .queues import QueueState, named

WALK_TICKS = ticks(1)


class UnschedulableAsks:
    def __init__(self, cluster: Cluster, backlogs: Mapping[QueueState, Backlog]) -> None:
        self.is_stale = False
        """Whether anything has changed since the last walk."""
        self._last_walk = -1
        self.has_autoscaler = cluster.scenario.has(Feature.AUTOSCALER)
        """Without one, nothing is marked."""
        self._respects_quotas = not cluster.scenario.faults.show_over_quota
        self._space = cluster.space
        self._backlogs = backlogs
        self._marked: dict[AskGroup, set[Ask]] = {}
        self._unmarked = Counter[QueueState]()
        self._explained: set[AskGroup] = set()

    def joined_backlog(self, group: AskGroup, count: int) -> None:
        self._unmarked[group.app.backlog.leaf] += count

    def left_backlog(self, group: AskGroup, ask: Ask) -> None:
        if ask in self._marked.get(group, ()):
            self._marked[group].remove(ask)
        else:
            self._unmarked[group.app.backlog.leaf] -= 1
        if not group.asks:
            self._marked.pop(group, None)
            self._explained.discard(group)

    def next_wake(self, now: int) -> int | None:
        needs_walk = self.is_stale and any(self._unmarked.values())
        return now + WALK_TICKS - now % WALK_TICKS if needs_walk else None

    def demand(self) -> list[Demand]:
        oldest_first = sorted(self._marked.items(), key=lambda entry: entry[0].key[1])
        return [Demand(group.job, len(asks)) for group, asks in oldest_first if asks]

    def mark(self, root: QueueState, now: int) -> list[Note]:
        """Mark what fits the headroom, leaving the root's aside. A mark is never withdrawn."""
        if now % WALK_TICKS or now == self._last_walk or self.next_wake(now) is None:
            return []
        self._last_walk = now
        newly: dict[QueueState, Vector] = {}
        notes: list[Note] = []
        for leaf in root.order:
            if self._unmarked[leaf]:
                apps = self._backlogs[leaf].apps
                for app in apps if leaf.admits_application() else [app for app in apps if app.is_running]:
                    notes += self._mark_application(app, leaf, newly)
        # The next walk no longer counts these marks against other applications, so it may mark more.
        self.is_stale = bool(notes)
        return notes

    def why_unmarked(self, app: AppState) -> Iterator[JobReason]:
        leaf = app.backlog.leaf
        full = None if app.is_running else next((each for each in leaf.lineage if each.is_at_max_applications), None)
        for group, fitting, tightest in self._within_quota(app, self._with_max(leaf), {}):
            job, marked = group.job, len(self._marked.get(group, ()))
            if full:
                yield JobReason(job, len(group.asks) - marked, NotAdmitted(full.path, full.max_applications))
            else:
                beyond = BeyondQuota(tightest.path, named(tightest.max, self._space))
                yield JobReason(job, len(group.asks) - max(fitting, marked), beyond)
                yield JobReason(job, max(fitting - marked, 0), NotMarkedYet())

    def _with_max(self, leaf: QueueState) -> list[QueueState]:
        return [queue for queue in leaf.lineage[:-1] if queue.max and self._respects_quotas]

    def _mark_application(self, app: AppState, leaf: QueueState, newly: dict[QueueState, Vector]) -> Iterator[Note]:
        """`newly` is what the walk under way has marked in each queue."""
        with_max = self._with_max(leaf)
        for group, fitting, tightest in self._within_quota(app, with_max, newly):
            job, marked = group.job, self._marked.get(group, set())
            if (new := fitting - len(marked)) > 0:
                self._marked[group] = marked.union(islice(group.asks, fitting))
                self._unmarked[leaf] -= new
                for queue in with_max:
                    newly[queue] = plus(newly.get(queue, self._space.zero), times(job.shape.amounts, new))
                yield Note(MarkedUnschedulable(job.spec.name, new))
            if (hidden := len(group.asks) - max(fitting, len(marked))) and group not in self._explained:
                self._explained.add(group)
                yield Note(OverQuota(job.spec.name, hidden, tightest.path, named(tightest.max, self._space)))

    def _within_quota(
        self, app: AppState, with_max: list[QueueState], newly: Mapping[QueueState, Vector]
    ) -> Iterator[tuple[AskGroup, int, QueueState]]:
        """How many asks of each group the headroom has room for, and the queue that has least."""
        # Asks marked in an earlier walk use up headroom only within their own application.
        earlier = zero = self._space.zero
        for group in app.groups:
            amounts, fitting, tightest = group.job.shape.amounts, len(group.asks), app.backlog.leaf
            for queue in with_max:
                if (room := _room(queue, amounts, plus(earlier, newly.get(queue, zero)), fitting)) < fitting:
                    fitting, tightest = room, queue
            earlier = plus(earlier, times(amounts, min(len(self._marked.get(group, ())), fitting)))
            yield group, fitting, tightest


def _room(queue: QueueState, amounts: Vector, marked: Vector, most: int) -> int:
    """How many such asks the queue's max has room for, up to `most`."""
    used = plus(queue.allocated, marked)
    counts = [(limit - used[index]) // amounts[index] for index, limit in queue.max.items() if amounts[index]]
    return max(0, min([most, *counts]))
