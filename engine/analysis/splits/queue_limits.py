"""When a scheduler's queue had no headroom for a job's pods, or ran as many applications as it may."""

from collections import Counter, defaultdict
from collections.abc import Hashable

from ...notation.quantities import units
from ...scenario.model.actions import SetQueue
from ...scenario.model.queues import lineage
from ...scenario.model.scenario import Scenario
from ...simulation.counts import Counts
from ...simulation.events import ActionTaken, AskEnded, AskPlaced, AsksSubmitted, Event, Noted
from ...simulation.vectors import Vector, minus, plus
from .parts import WaitPart
from .tracks import Track

_Request = tuple[str, Vector]
"""A leaf queue, and the size of a pod."""


class QueueLimits:
    """The log has no event for either, so they are worked out from what each queue holds after each instant."""

    def __init__(self, scenario: Scenario) -> None:
        self._counts, self._quotas = Counts(scenario), scenario.quotas
        self._tree = dict(self._counts.groups.tree)
        self._lineages = {path: lineage(path) for path in self._tree}
        self._read_limits()
        self.at_max = defaultdict[_Request, Track](Track)
        """It is kept up only while such a pod is pending."""
        self.at_max_applications = {job.queue: Track() for job in self._counts.jobs.values()}
        self.running_since: dict[int, int] = {}
        """For each pod that was placed, or whose application ran: from when `max_applications` did not hold it."""
        self._held = dict.fromkeys(self._tree, self._counts.space.zero)
        self._pending = Counter[_Request]()
        self._application_names = {job.name: job.application for job in scenario.jobs_with_children()}
        self._application_of: dict[int, Hashable] = {}
        self._latest: dict[str, Hashable] = {}
        self._live = Counter[Hashable]()
        self._running: dict[Hashable, int] = {}
        self._applications = Counter[str]()
        self._now, self._changed = 0, set[str]()

    def _read_limits(self) -> None:
        index = self._counts.space.index
        self._limits = {
            path: [(index[name], units(amount)) for name, amount in quota.limit.items()]
            for path, quota in self._quotas.of_tree(self._tree).items()
        }

    def apply(self, event: Event) -> None:
        if event.time > self._now:
            self._settle()
            self._now = event.time
        if isinstance(event, AsksSubmitted):
            self._submitted(event)
        elif isinstance(event, AskPlaced | AskEnded):
            self._moved(event)
        elif isinstance(event, Noted):
            before = self._counts.phantom.copy()
            self._counts.apply(event)
            self._changed.update(self._tree if self._counts.phantom != before else ())
        elif isinstance(event, ActionTaken) and isinstance(action := event.action, SetQueue):
            self._tree[action.queue] = action.applied_to(self._tree[action.queue])
            self._read_limits()
            self._changed.update(self._tree)

    def close(self) -> None:
        self._settle()
        self.running_since |= {
            ask: self._running[each] for ask, each in self._application_of.items() if each in self._running
        } | self.running_since

    def _submitted(self, event: AsksSubmitted) -> None:
        job = self._counts.jobs[event.job]
        if not (event.requeued and event.job in self._latest):
            self._latest[event.job] = self._application_names[event.job] or (event.job, event.time)
        application = event.submission or self._latest[event.job]
        self._application_of.update(dict.fromkeys(event.asks, application))
        self._live[application] += len(event.asks)
        if not event.placeholder:
            self._pending[job.queue, job.amounts] += len(event.asks)
            self._changed.add(job.queue)

    def _moved(self, event: AskPlaced | AskEnded) -> None:
        job, is_placed = self._counts.jobs[event.job], isinstance(event, AskPlaced)
        application, step = self._application_of[event.ask], 0
        if is_placed and application not in self._running:
            self._running[application], step = event.time, 1
        if is_placed or not event.node:
            if application in self._running:
                self.running_since[event.ask] = self._running[application]
            if not event.placeholder:
                self._pending[request := (job.queue, job.amounts)] -= 1
                if not self._pending[request]:
                    del self._pending[request]
        if not is_placed:
            del self._application_of[event.ask]
            self._live[application] -= 1
            if not self._live[application] and self._running.pop(application, None) is not None:
                step = -1
        size = job.size(placeholder=event.placeholder)
        for path in self._lineages[job.queue] if event.node or step else ():
            self._applications[path] += step
            if self._limits[path] or self._tree[path].max_applications:
                self._changed.add(path)
            if event.node:
                self._held[path] = (plus if is_placed else minus)(self._held[path], size)

    def _settle(self) -> None:
        for leaf, size in self._pending if self._changed else ():
            if not self._changed.isdisjoint(paths := self._lineages[leaf]):
                is_over = any(self._lacks_headroom(path, size) for path in paths)
                is_full = any(
                    0 < (self._tree[path].max_applications or 0) <= self._applications[path] for path in paths
                )
                self.at_max[leaf, size].set(self._now, WaitPart.QUEUE if is_over else None)
                self.at_max_applications[leaf].set(self._now, WaitPart.QUEUE if is_full else None)
        self._changed.clear()

    def _lacks_headroom(self, path: str, size: Vector) -> bool:
        held, phantom = self._held[path], self._counts.phantom.get(path, self._counts.space.zero)
        return any(size[at] and held[at] + phantom[at] + size[at] > limit for at, limit in self._limits[path])
