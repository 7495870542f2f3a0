"""The running counts that each event of a log changes. `Ledger` turns them into figures."""

from collections import Counter, defaultdict
from typing import Self

from ..notation.durations import ticks
from ..notation.quantities import units
from ..registry import Feature
from ..scenario.model.child_clusters import operator
from ..scenario.model.children import children_of
from ..scenario.model.scenario import Scenario
from .causes import ApplicationStopped, AtStart, Cause, ReleaseLost, SchedulerRestarted
from .events import (
    AskEnded,
    AskPlaced,
    AsksHeld,
    AsksSubmitted,
    ChildClusterEvent,
    CpusLent,
    Event,
    NodeDraining,
    NodeEvent,
    NodeLaunched,
    NodeReady,
    NodeRemoved,
    NodeReserved,
    Noted,
    Outcome,
    QuotaReleased,
    WorkloadAdmitted,
)
from .pod_counts import PodSlots
from .tallies import JobTally, PoolTally
from .vectors import ResourceSpace, Vector, plus

WASTED = (Outcome.PREEMPTED, Outcome.EVICTED, Outcome.RESTARTED)
"""The outcomes that throw an ask's work away."""


class Counts:
    children: dict[str, Self]

    def __init__(self: Self, scenario: Scenario) -> None:
        self.space = ResourceSpace(scenario.resource_names())
        self.groups = scenario.groups()
        slots, has_pods = PodSlots(scenario, self.space), scenario.has(Feature.PODS)
        self.jobs = {
            job.name: JobTally(
                self.groups.of(job),
                self.space.vector(slots.requested(job)),
                self.space.vector(slots.requested(job, placeholder=True)),
                has_pods and job.controller == "DaemonSet",
            )
            for job in scenario.jobs_with_children()
        }
        self.children = {name: type(self)(child.scenario) for name, child in children_of(scenario).items()}
        for name, child in children_of(scenario).items():
            self.jobs[child.pods.head].head_of = name
            # A RayJob's tasks are not pending until it is ready, so only its head and submitter show that wait.
            tasks_wait = bool(child.entry.jobs) and not operator().ends_with_its_work(child.entry)
            for job in filter(self.jobs.__contains__, child.pods.names()):
                self.jobs[job].holds_work = True
                self.jobs[job].waits_for_tasks = tasks_wait or job in child.pods.workers.values()
        self.pools = {pool.name: PoolTally() for pool in scenario.pools}
        self.phantom: dict[str, Vector] = {}
        """What a queue's counter holds beyond its asks, while a scheduler's accounting bug is replayed."""
        self.admitted = defaultdict[str, Counter[tuple[str, str]]](Counter)
        """By the workloads' own queue, the units of quota that they hold of each flavor and resource."""
        self._restarts = 0
        self._prices: dict[str, float] = {}
        self._nodes_up = Counter[float]()
        self._node_ticks = Counter[float]()
        """By price: removal times less launch times, so the nodes that are still up are missing their ends."""
        self._started: dict[int, int] = {}
        self._lent_ticks = Counter[int]()
        self._last_node_event: dict[str, NodeEvent] = {}
        self._arrived = self._waiting = 0
        self._wait_ticks = 0
        """Start times less arrival times, so the asks that have not started are missing their starts."""

    def apply(self, event: Event) -> None:
        if isinstance(event, AskPlaced):
            self._placed(event)
        elif isinstance(event, AskEnded):
            self._ended(event)
        elif isinstance(event, NodeReserved):
            pass  # It changes no count, and under load it is a third of the log.
        elif isinstance(event, AsksSubmitted) and not event.placeholder:
            job, count = self.jobs[event.job], len(event.asks)
            job.pending += count
            job.unstarted.update(dict.fromkeys(event.asks, event.time))
            if job.waits_count:
                self._arrived += count
                self._waiting += count
                self._wait_ticks -= event.time * count
        elif isinstance(event, ChildClusterEvent):
            self.children[event.cluster].apply(event.event)
        elif isinstance(event, NodeEvent):
            self._bill(event)
            if event.pool is not None:
                self._node_changed(event, self.pools[event.pool])
        elif isinstance(event, CpusLent):
            job, step = self.jobs[event.job], 1 if event.lent else -1
            job.lending += step
            job.lent_ticks -= step * event.time
            self._lent_ticks[event.ask] -= step * event.time
        elif isinstance(event, Noted):
            self._noted(event.cause)
        elif isinstance(event, AsksHeld):
            held = self.jobs[event.job].held
            (held.update if event.held else held.difference_update)(event.asks)
        elif isinstance(event, WorkloadAdmitted | QuotaReleased):
            sign = 1 if isinstance(event, WorkloadAdmitted) else -1
            for flavor, resource, amount in event.quota:
                self.admitted[event.queue][flavor, resource] += sign * units(amount)

    def _noted(self, cause: Cause) -> None:
        match cause:
            case ReleaseLost():
                for path in cause.queues:
                    self.phantom[path] = plus(self.phantom.get(path, self.space.zero), self.jobs[cause.job].amounts)
            case SchedulerRestarted():
                self.phantom.clear()
            case ApplicationStopped():
                self._restarts += cause.restarts
                for job, seconds in cause.finished:
                    self.jobs[job].lost_ticks += ticks(seconds)

    def _bill(self, event: NodeEvent) -> None:
        if isinstance(event, NodeLaunched):
            price = self._prices[event.node] = event.machine.price_per_hour
            self._nodes_up[price] += 1
            self._node_ticks[price] -= event.time
        elif isinstance(event, NodeRemoved):
            price = self._prices.pop(event.node)
            self._nodes_up[price] -= 1
            self._node_ticks[price] += event.time

    def _wait_ends(self, job: JobTally, event: AskPlaced | AskEnded) -> None:
        job.waits.append(event.time - job.unstarted.pop(event.ask))
        if job.waits_count:
            self._waiting -= 1
            self._wait_ticks += event.time

    def _placed(self, event: AskPlaced) -> None:
        job = self.jobs[event.job]
        if event.placeholder:
            job.placeholders += 1
            return
        job.ask_ticks -= event.time
        if event.stuck:
            job.stuck += 1
            return
        job.pending -= 1
        job.running += 1
        self._started[event.ask] = event.time
        self._wait_ends(job, event)

    def _ended(self, event: AskEnded) -> None:
        job = self.jobs[event.job]
        if event.placeholder:
            job.placeholders -= event.node is not None
        elif event.node is None or event.stuck:
            job.pending -= 1
            job.held.discard(event.ask)
            job.stuck -= event.stuck
            job.ask_ticks += event.time * event.stuck
            if event.ends_wait or event.outcome in WASTED:  # The ask that replaces a wasted one waits on.
                self._wait_ends(job, event)
        else:
            job.running -= 1
            job.ask_ticks += event.time
            ran, lent = event.time - self._started.pop(event.ask), self._lent_ticks.pop(event.ask, 0)
            if event.lost is not None:
                job.lost_ticks += event.lost
            elif event.outcome in WASTED and not job.holds_work:
                job.lost_ticks += ran
                job.lost_lent_ticks += lent
        if not event.placeholder or event.outcome is Outcome.PREEMPTED:
            job.ended[event.outcome] += 1

    def _node_changed(self, event: NodeEvent, pool: PoolTally) -> None:
        before = self._last_node_event.get(event.node)
        self._last_node_event[event.node] = event
        for state, step in ((before, -1), (event, 1)):
            pool.booting += step * isinstance(state, NodeLaunched)
            pool.ready += step * isinstance(state, NodeReady | NodeDraining)
            pool.draining += step * isinstance(state, NodeDraining)
        if isinstance(event, NodeLaunched):
            pool.launched += not isinstance(event.cause, AtStart)
        elif isinstance(event, NodeRemoved):
            pool.terminated += 1

    def less_cpus(self, job: JobTally, whole: int, without_cpus: int) -> Vector:
        """The job's amounts times `whole`, of which `without_cpus` have lent their CPUs."""
        named = zip(self.space.names, job.amounts, strict=True)
        return tuple(amount * (whole - without_cpus if name == "cpu" else whole) for name, amount in named)
