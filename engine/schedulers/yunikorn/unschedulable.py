"""Marking asks unschedulable, which is all that an autoscaler learns from YuniKorn."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from ...simulation.decisions import Note
from ...simulation.policies import Demand
from ...simulation.state import Ask
from ...simulation.vectors import ResourceSpace, Vector, plus, times
from .backlog import App, Backlog, Cohort
from .causes import MarkedUnschedulable, OverQuota
from .queues import QueueNode, named

WALK_TICKS = 1000


class Marks:
    def __init__(self, space: ResourceSpace, backlogs: Mapping[QueueNode, Backlog], *, heed_quotas: bool) -> None:
        self._heed_quotas = heed_quotas
        self._space = space
        self._backlogs = backlogs
        self._marked: dict[Cohort, set[Ask]] = {}
        self._unmarked = Counter[QueueNode]()
        self._explained: set[Cohort] = set()
        self._newly: dict[QueueNode, Vector] = {}
        """What the walk under way has marked in each queue."""

    def joined_backlog(self, cohort: Cohort, count: int) -> None:
        self._unmarked[cohort.app.backlog.leaf] += count

    def left_backlog(self, cohort: Cohort, ask: Ask) -> None:
        if ask in self._marked.get(cohort, ()):
            self._marked[cohort].remove(ask)
        else:
            self._unmarked[cohort.app.backlog.leaf] -= 1
        if not cohort.asks:
            self._marked.pop(cohort, None)
            self._explained.discard(cohort)

    def any_unmarked(self) -> bool:
        return any(self._unmarked.values())

    def demand(self) -> list[Demand]:
        oldest_first = sorted(self._marked.items(), key=lambda entry: entry[0].key[1])
        return [Demand(cohort.job, len(asks)) for cohort, asks in oldest_first if asks]

    def walk(self, root: QueueNode) -> list[Note]:
        """Mark what fits the headroom, leaving the root's aside. A mark is never withdrawn."""
        self._newly.clear()
        notes: list[Note] = []
        for leaf in root.waiting_leaves():
            if self._unmarked[leaf]:
                backlog = self._backlogs[leaf]
                for app in backlog.apps if leaf.admits_application() else [app for app in backlog.apps if app.counts]:
                    notes += self._mark(app, leaf)
        return notes

    def _mark(self, app: App, leaf: QueueNode) -> Iterator[Note]:
        limited = [queue for queue in leaf.lineage[:-1] if queue.max and self._heed_quotas]
        # Asks marked in an earlier walk use up headroom only within their own application.
        earlier = self._space.zero
        for cohort in app.cohorts:
            amounts, job = cohort.job.shape.amounts, cohort.job.spec.name
            fitting, tightest = len(cohort.asks), leaf
            for queue in limited:
                if (room := self._room(queue, amounts, earlier, fitting)) < fitting:
                    fitting, tightest = room, queue
            marked = self._marked.get(cohort, set())
            earlier = plus(earlier, times(amounts, min(len(marked), fitting)))
            if (new := fitting - len(marked)) > 0:
                self._marked[cohort] = marked.union(islice(cohort.asks, fitting))
                self._unmarked[leaf] -= new
                for queue in limited:
                    self._newly[queue] = plus(self._newly.get(queue, self._space.zero), times(amounts, new))
                yield Note(MarkedUnschedulable(job, new))
            if (hidden := len(cohort.asks) - max(fitting, len(marked))) and cohort not in self._explained:
                self._explained.add(cohort)
                yield Note(OverQuota(job, hidden, tightest.path, named(tightest.max, self._space)))

    def _room(self, queue: QueueNode, amounts: Vector, earlier: Vector, most: int) -> int:
        """How many such asks the queue's max has room for, up to `most`."""
        used = plus(plus(queue.allocated, earlier), self._newly.get(queue, self._space.zero))
        counts = [(limit - used[index]) // amounts[index] for index, limit in queue.max.items() if amounts[index]]
        return max(0, min([most, *counts]))
