"""Reads the log to tell real progress from the churn of faults and their repairs."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

from ..notation.durations import ticks
from ..scenario.model.actions import Cancel
from .cluster import Cluster
from .events import (
    ActionTaken,
    AskEnded,
    AskPlaced,
    AsksSubmitted,
    Event,
    NodeLaunched,
    NodeReady,
    NodeRemoved,
    Outcome,
)
from .nodes import Setbacks
from .state import Arrival, Ask, JobState

SETBACKS_SHOWN = 3
"""A run that makes no progress ends after this many setbacks, so that they can be seen."""
MAX_ATTEMPTS = 1000
"""For each ask of a job, since the job last completed an ask or kept a checkpoint."""


class Progress:
    """When one cluster last did something that recurring faults alone would not cause again and again."""

    def __init__(self, cluster: Cluster, arrivals: Sequence[Arrival], setbacks: Setbacks, horizon: int) -> None:
        self._failed_launches = setbacks.failed_launches
        self._horizon = horizon
        self._work_moved_at = 0
        self._jobs = cluster.jobs
        actions = sorted(cluster.scenario.actions, key=lambda action: -action.at)
        cancelled = {action.job: ticks(action.at) for action in actions if isinstance(action, Cancel)}
        coming = [each for each in arrivals if each.time <= cancelled.get(each.job.spec.name, math.inf)]
        ends = [ticks(action.at + (getattr(action, "lasts", None) or 0)) for action in actions]
        self.last_input = max([0, *ends, *(arrival.time for arrival in coming)])
        self.time = 0
        self.unstarted: set[int] = set()
        """The ids of submitted asks that have never started. Replacements of lost asks are left out."""
        self.last_attempt: dict[JobState, int] = {}
        """When an ask of each finite job last lost its place."""
        self._to_complete = Counter[JobState]()
        for arrival in coming:
            self._to_complete[arrival.job] += len(arrival.runtimes)
        self._prices: dict[str, float] = {}
        self._price = 0.0
        self._early_nodes: set[str] = set()
        self._booting: set[str] = set()
        self._smallest = (math.inf, 0)
        """The cluster's price and nodes after any scale-down since work last began or ended."""

    def see(self, event: Event) -> None:
        if self._is_progress_of_work(event):
            self.time = self._work_moved_at = event.time
            self._smallest = (math.inf, 0)
        elif isinstance(event, AskPlaced) and event.ask in self.unstarted:
            self.unstarted.remove(event.ask)
            if not self._follows_retries(event.time):
                self.time, self._smallest = event.time, (math.inf, 0)
        elif self._is_progress_of_nodes(event):
            self.time = event.time

    def pending_asks(self) -> list[Ask]:
        jobs = (job for job in self._jobs.values() if not job.is_daemon)
        return [ask for job in jobs for ask in job.asks if not (ask.node or ask.placeholder)]

    def _follows_retries(self, time: int) -> bool:
        """Retried launches can go on starting endless asks, a few at a time, for weeks."""
        failed = bisect_left(self._failed_launches, time) - bisect_left(self._failed_launches, self._work_moved_at)
        return failed >= SETBACKS_SHOWN and time > self._work_moved_at + self._horizon

    def _is_progress_of_work(self, event: Event) -> bool:
        match event:
            case AsksSubmitted(requeued=False) if event.time <= self.last_input and not self._jobs[event.job].is_daemon:
                self.unstarted.update(event.asks)
                return True
            case AskEnded(outcome=Outcome.COMPLETED):
                job = self._jobs[event.job]
                self._to_complete[job] -= 1
                if self._to_complete[job] >= 0:  # Beyond that, its application keeps starting again.
                    job.wasted_attempts = 0
                return self._to_complete[job] >= 0 or job.wasted_attempts < MAX_ATTEMPTS
            case AskEnded():
                job = self._jobs[event.job]
                if event.node and not event.placeholder and job.spec.runtime != "forever":
                    self.last_attempt[job] = event.time
                    return job.spec.on_preempt == "drop"
                return event.outcome is Outcome.REJECTED
        return isinstance(event, ActionTaken)

    def _is_progress_of_nodes(self, event: Event) -> bool:
        match event:
            case NodeLaunched():
                self._prices[event.node] = event.machine.price_per_hour
                self._price += event.machine.price_per_hour
                self._booting.add(event.node)
                if event.time <= self.last_input:
                    self._early_nodes.add(event.node)
            case NodeReady() if event.node in self._booting:
                self._booting.remove(event.node)
                return event.node in self._early_nodes
            case NodeRemoved():
                self._price -= self._prices.pop(event.node)
                size = (round(self._price, 6), len(self._prices))
                if event.node in self._booting:
                    self._booting.remove(event.node)
                elif not event.cause.recurs and size < self._smallest:
                    self._smallest = size
                    return True
        return False
