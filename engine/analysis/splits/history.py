"""What one cluster's log says about each wait, and about each node's way to being ready."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from ...notation.durations import ticks
from ...registry import Feature
from ...run import Run
from ...scenario.model.actions import Resume, SetQueue
from ...simulation.causes import AlreadyRunning, NoMachines, PodsNotCreated
from ...simulation.counts import WASTED, Counts
from ...simulation.events import (
    ActionTaken,
    AskEnded,
    AskPlaced,
    AsksHeld,
    AsksSubmitted,
    ChildClusterEvent,
    Event,
    NodeIsPod,
    NodeLaunched,
    NodeReady,
    NodeRemoved,
    Noted,
)
from ...simulation.reasons.not_created import OverQuota, QuotaNeedsAmounts, Suspended
from .queue_limits import QueueLimits


@dataclass(slots=True, eq=False)
class NodeHistory:
    launch: NodeLaunched
    possible_from: int
    """When its pool last lost a node or was refused one. Before that, a limit may have kept it from being launched."""
    removed_at: int
    """The end of the run, if it stays."""
    ready_at: int | None = None
    pod: NodeIsPod | None = None

    @property
    def on_its_way_until(self) -> int:
        return self.removed_at if self.ready_at is None else self.ready_at


class Wait(NamedTuple):
    """Its times are in order."""

    job: str
    arrived_at: int
    released_at: int
    """When it was admitted and created."""
    pending_until: int
    """When it was placed or ended, or else the end of the run."""
    node: str | None
    gone_at: int
    """This is later only for a pod that is stuck on its node."""
    counted_until: int
    """This is later only for an ask that was cancelled or rejected."""


class History:
    def __init__(self, run: Run) -> None:
        scenario, self._end = run.scenario, run.end
        self.counts = Counts(scenario)
        self.specs = {job.name: job for job in scenario.jobs_with_children()}
        self.nodes: dict[str, NodeHistory] = {}
        self.waits: dict[int, Wait] = {}
        """By the ask's id. Those of no length are left out."""
        self.asks = Counter[str]()
        self.own_startup = Counter[str]()
        """The ticks that each job's pods spent starting up, after their waits."""
        self.limits = QueueLimits(scenario) if _has_limits(run) else None
        has_pods = scenario.has(Feature.PODS)
        self._startups = {name: ticks(job.startup_time) for name, job in self.specs.items() if has_pods}
        self._ready_at: dict[int, int] = {}
        self._pending: dict[int, AsksSubmitted] = {}
        self._released_at: dict[int, int] = {}
        self._newest_placed: dict[str, int] = {}
        self._refused_until: dict[str, int] = {}
        self._has_cluster_max = scenario.has(Feature.CLUSTER_MAX) and scenario.autoscaler.max_workers is not None
        self._last_setback = defaultdict[str | None, int](int)
        for event in run.events:
            if not isinstance(event, ChildClusterEvent):
                self._apply(event)
                if self.limits:
                    self.limits.apply(event)
        for ask in list(self._pending):
            self._never_placed(ask, self._end, self._end)
        if self.limits:
            self.limits.close()

    def _apply(self, event: Event) -> None:
        match event:
            case AskPlaced(placeholder=False):
                self._placed(event)
            case AskEnded(placeholder=False):
                self._ended(event)
            case AsksSubmitted(placeholder=False):
                self.asks[event.job] += len(event.asks)
                self._pending.update(dict.fromkeys(event.asks, event))
            case AsksHeld():
                self._released_at.update(dict.fromkeys(event.asks, self._end if event.held else event.time))
            case NodeLaunched():
                self.nodes[event.node] = NodeHistory(event, self._last_setback[self._limited(event.pool)], self._end)
            case NodeIsPod():
                self.nodes[event.node].pod = event
            case NodeReady() if self.nodes[event.node].ready_at is None:
                self.nodes[event.node].ready_at = event.time
            case NodeRemoved():
                self.nodes[event.node].removed_at = self._last_setback[self._limited(event.pool)] = event.time
            case Noted(cause=NoMachines(pool=pool)):
                self._last_setback[self._limited(pool)] = event.time
            case Noted(cause=PodsNotCreated(job=job, reason=OverQuota() | QuotaNeedsAmounts() | Suspended())):
                self._refused_until[job] = self._end
            case ActionTaken(action=Resume(job=resumed)) if resumed in self.specs:
                application = self.specs[resumed].application
                for job in self._refused_until:
                    if job == resumed or (application and self.specs[job].application == application):
                        self._refused_until[job] = event.time

    def _limited(self, pool: str | None) -> str | None:
        """The pool, or None for all of them if they share a limit."""
        return None if self._has_cluster_max else pool

    def _placed(self, event: AskPlaced) -> None:
        job, ask, now = event.job, event.ask, event.time
        arrived_at = self._pending.pop(ask).time
        self._newest_placed[job] = max(ask, self._newest_placed.get(job, ask))
        if (until := self._end if event.stuck else now) > arrived_at:
            released_at = min(max(arrived_at, event.created_at, self._released_at.pop(ask, 0)), now)
            self.waits[ask] = Wait(job, arrived_at, released_at, now, event.node, until, until)
        if (startup := self._startups.get(job)) and not (event.stuck or isinstance(event.cause, AlreadyRunning)):
            self._ready_at[ask] = min(now + startup, self._end)
            self.own_startup[job] += self._ready_at[ask] - now

    def _ended(self, event: AskEnded) -> None:
        ask, now = event.ask, event.time
        if event.node and not event.stuck:
            if ask in self._ready_at:
                self.own_startup[event.job] -= max(self._ready_at.pop(ask) - now, 0)
            return
        is_over = event.outcome in WASTED or not self.counts.jobs[event.job].waits_count
        until = now if is_over else self._end
        if not event.stuck:
            self._never_placed(ask, now, until)
        elif ask in self.waits:
            self.waits[ask] = self.waits[ask]._replace(gone_at=now, counted_until=until)

    def _never_placed(self, ask: int, gone_at: int, counted_until: int) -> None:
        """The log does not say if such a pod was created. Pods are created in order, so it was if a newer one was."""
        arrival = self._pending.pop(ask)
        is_newest = ask > self._newest_placed.get(arrival.job, -1)
        refused_until = self._refused_until.get(arrival.job, 0) if is_newest else 0
        released_at = min(max(arrival.time, refused_until, self._released_at.pop(ask, 0)), gone_at)
        self.waits[ask] = Wait(arrival.job, arrival.time, released_at, gone_at, None, gone_at, counted_until)


def _has_limits(run: Run) -> bool:
    scenario = run.scenario
    are_stated = any(queue.max or queue.max_applications for queue in scenario.scheduler.queues)
    return scenario.has(Feature.QUOTAS) and (are_stated or any(isinstance(each, SetQueue) for each in scenario.actions))
