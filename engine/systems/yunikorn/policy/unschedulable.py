"""Marking asks unschedulable, which is all that an autoscaler learns from YuniKorn."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from ....notation.durations import ticks
from ....simulation.decisions import Note
from ....simulation.policies import Demand
from ....simulation.reasons import Held
from ....simulation.state import Ask
from ....simulation.vectors import ResourceSpace, Vector, plus, times
from ..causes import MarkedUnschedulable, OverQuota
from ..reasons import BeyondQuota, NotAdmitted, NotMarkedYet
from .pending_asks import App, Backlog, Cohort
from .queues import QueueNode, named

WALK_TICKS = ticks(1)


class Marks:
    def __init__(self, space: ResourceSpace, backlogs: Mapping[QueueNode, Backlog], *, heed_quotas: bool) -> None:
        self._heed_quotas = heed_quotas
        self._space = space
        self._backlogs = backlogs
        self._marked: dict[Cohort, set[Ask]] = {}
        self._unmarked = Counter[QueueNode]()
        self._explained: set[Cohort] = set()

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
        newly: dict[QueueNode, Vector] = {}
        notes: list[Note] = []
        for leaf in root.waiting_leaves():
            if self._unmarked[leaf]:
                backlog = self._backlogs[leaf]
                for app in backlog.apps if leaf.admits_application() else [app for app in backlog.apps if app.counts]:
                    notes += self._mark(app, leaf, newly)
        return notes

    def why_unmarked(self, app: App) -> Iterator[Held]:
        leaf = app.backlog.leaf
        full = None if app.counts else next((each for each in leaf.lineage if each.is_at_max_applications), None)
        for cohort, fitting, tightest in self._within_quota(app, self._limited(leaf), {}):
            job, marked = cohort.job, len(self._marked.get(cohort, ()))
            if full:
                yield Held(job, len(cohort.asks) - marked, NotAdmitted(full.path, full.max_applications))
            else:
                beyond = BeyondQuota(tightest.path, named(tightest.max, self._space))
                yield Held(job, len(cohort.asks) - max(fitting, marked), beyond)
                yield Held(job, max(fitting - marked, 0), NotMarkedYet())

    def _limited(self, leaf: QueueNode) -> list[QueueNode]:
        return [queue for queue in leaf.lineage[:-1] if queue.max and self._heed_quotas]

    def _mark(self, app: App, leaf: QueueNode, newly: dict[QueueNode, Vector]) -> Iterator[Note]:
        """`newly` is what the walk under way has marked in each queue."""
        limited = self._limited(leaf)
        for cohort, fitting, tightest in self._within_quota(app, limited, newly):
            job, marked = cohort.job, self._marked.get(cohort, set())
            if (new := fitting - len(marked)) > 0:
                self._marked[cohort] = marked.union(islice(cohort.asks, fitting))
                self._unmarked[leaf] -= new
                for queue in limited:
                    newly[queue] = plus(newly.get(queue, self._space.zero), times(job.shape.amounts, new))
                yield Note(MarkedUnschedulable(job.spec.name, new))
            if (hidden := len(cohort.asks) - max(fitting, len(marked))) and cohort not in self._explained:
                self._explained.add(cohort)
                yield Note(OverQuota(job.spec.name, hidden, tightest.path, named(tightest.max, self._space)))

    def _within_quota(
        self, app: App, limited: list[QueueNode], newly: Mapping[QueueNode, Vector]
    ) -> Iterator[tuple[Cohort, int, QueueNode]]:
        """How many asks of each cohort the headroom has room for, and the queue that has least."""
        # Asks marked in an earlier walk use up headroom only within their own application.
        earlier = zero = self._space.zero
        for cohort in app.cohorts:
            amounts, fitting, tightest = cohort.job.shape.amounts, len(cohort.asks), app.backlog.leaf
            for queue in limited:
                if (room := _room(queue, amounts, plus(earlier, newly.get(queue, zero)), fitting)) < fitting:
                    fitting, tightest = room, queue
            earlier = plus(earlier, times(amounts, min(len(self._marked.get(cohort, ())), fitting)))
            yield cohort, fitting, tightest


def _room(queue: QueueNode, amounts: Vector, marked: Vector, most: int) -> int:
    """How many such asks the queue's max has room for, up to `most`."""
    used = plus(queue.allocated, marked)
    counts = [(limit - used[index]) // amounts[index] for index, limit in queue.max.items() if amounts[index]]
    return max(0, min([most, *counts]))
