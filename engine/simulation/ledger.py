"""Counts, cost and waits, read from the event log alone. Snapshots and the summary come from here."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from ..notation.durations import TICKS_PER_SECOND, ticks
from ..notation.quantities import UNITS_PER_WHOLE, units, whole
from ..registry import Feature
from ..scenario.model.child_clusters import SECTION
from ..scenario.model.children import children_of
from ..scenario.model.queues import lineage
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
    Noted,
    Outcome,
    QuotaReleased,
    WorkloadAdmitted,
)
from .pod_counts import PodSlots
from .vectors import ResourceSpace, Vector, plus

TICKS_PER_HOUR = 3600 * TICKS_PER_SECOND
_COUNTED_OUTCOMES = tuple(outcome for outcome in Outcome if outcome is not Outcome.RELEASED)
_WASTED = (Outcome.PREEMPTED, Outcome.EVICTED, Outcome.RESTARTED)
_ASK_FIGURES = ("running", "pending", *(outcome.value for outcome in _COUNTED_OUTCOMES), "placeholders")


@dataclass(slots=True)
class JobTally:
    queue: str
    """The path of its group, which may stand for a namespace."""
    amounts: Vector
    is_daemon: bool
    """A DaemonSet's pods come and go with nodes, so their waits would say nothing about the service."""
    is_worker: bool = False
    """Its pods are a child cluster's workers. Their tasks' waits count, and not their own."""
    holds_work: bool = False
    """Its pods are a child cluster's, so what work is lost with one is that of its tasks."""
    inside: "Ledger | None" = None
    """For a child cluster's head: that cluster's ledger, whose tasks count with this job in totals."""
    running: int = 0
    pending: int = 0
    placeholders: int = 0
    """The placeholders that are on a node."""
    stuck: int = 0
    """The pending asks that hold room on a node."""
    held: set[int] = field(default_factory=set)
    """The pending asks that wait for admission."""
    lending: int = 0
    """Running asks that have lent out their CPUs."""
    ended: Counter[Outcome] = field(default_factory=Counter)
    ask_ticks: int = 0
    """End times less start times, so the asks that still run are missing their ends."""
    lent_ticks: int = 0
    """The same for the periods in which CPUs were lent."""
    lost_ticks: int = 0
    """How long asks ran whose work was thrown away."""
    lost_lent_ticks: int = 0
    """The part of that in which they had lent out their CPUs."""
    waits: list[int] = field(default_factory=list)
    """The waits that are over."""
    unstarted: dict[int, int] = field(default_factory=dict)
    """The arrival of each ask that has not started, whether or not it still can."""

    @property
    def waits_count(self) -> bool:
        return not (self.is_daemon or self.is_worker)

    def figures(self) -> dict[str, int]:
        ended = {outcome.value: self.ended[outcome] for outcome in _COUNTED_OUTCOMES}
        return {"running": self.running, "pending": self.pending, **ended, "placeholders": self.placeholders}


@dataclass(slots=True)
class PoolTally:
    booting: int = 0
    ready: int = 0
    """This includes draining nodes."""
    draining: int = 0
    launched: int = 0
    terminated: int = 0

    def figures(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in ("ready", "booting", "draining", "launched", "terminated")}


def spread(name: str, spans: Sequence[int]) -> dict[str, float]:
    """The mean, p95 (by nearest rank) and max of some spans of ticks, in seconds. They are 0 if there are none."""
    ordered = sorted(spans) or [0]
    return {
        f"{name}_mean": sum(ordered) / len(ordered) / TICKS_PER_SECOND,
        f"{name}_p95": ordered[math.ceil(len(ordered) * 95 / 100) - 1] / TICKS_PER_SECOND,
        f"{name}_max": ordered[-1] / TICKS_PER_SECOND,
    }


class Ledger:
    """Apply the events in order. Figures can then be read for any time from that of the last event."""

    def __init__(self, scenario: Scenario) -> None:
        self.space = ResourceSpace(scenario.resource_names())
        self.groups = scenario.groups()
        slots, has_pods = PodSlots(scenario, self.space), scenario.has(Feature.PODS)
        self.jobs = {
            job.name: JobTally(
                self.groups.of(job), self.space.vector(slots.requested(job)), has_pods and job.controller == "DaemonSet"
            )
            for job in scenario.jobs_with_children()
        }
        self.children: dict[str, Ledger] = {}
        for name, child in children_of(scenario).items():
            self.children[name] = self.jobs[child.pods.head].inside = Ledger(child.scenario)
            for job in filter(self.jobs.__contains__, child.pods.names()):
                self.jobs[job].holds_work, self.jobs[job].is_worker = True, job in child.pods.workers.values()
        self.pools = {pool.name: PoolTally() for pool in scenario.pools}
        self.phantom: dict[str, Vector] = {}
        """What a queue's counter holds beyond its asks, while a scheduler's accounting bug is replayed."""
        self.admitted = defaultdict[str, Counter[tuple[str, str]]](Counter)
        """By the workloads' own queue, the units of quota that they hold of each flavor and resource."""
        self._has_admission = scenario.has(Feature.ADMISSION)
        self._listed_jobs = [job.name for job in scenario.jobs]
        self._restarts = 0
        self._prices: dict[str, float] = {}
        self._nodes_up = Counter[float]()
        self._node_ticks = Counter[float]()
        """By price: removal times less launch times, so the nodes that are still up are missing their ends."""
        self._started: dict[int, int] = {}
        self._lent_ticks = Counter[int]()
        self._lineages = {path: lineage(path) for path in self.groups.tree}
        self._last_node_event: dict[str, NodeEvent] = {}
        self._arrived = self._waiting = 0
        self._wait_ticks = 0
        """Start times less arrival times, so the asks that have not started are missing their starts."""

    def apply(self, event: Event) -> None:
        if isinstance(event, AskPlaced):
            self._placed(event)
        elif isinstance(event, AskEnded):
            self._ended(event)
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
            if event.outcome in _WASTED:  # The ask that replaces it waits on.
                self._wait_ends(job, event)
        else:
            job.running -= 1
            job.ask_ticks += event.time
            ran, lent = event.time - self._started.pop(event.ask), self._lent_ticks.pop(event.ask, 0)
            if event.lost is not None:
                job.lost_ticks += event.lost
            elif event.outcome in _WASTED and not job.holds_work:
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

    def cost(self, time: int) -> float:
        paid = (price * (self._node_ticks[price] + up * time) for price, up in self._nodes_up.items())
        return round(math.fsum(paid) / TICKS_PER_HOUR, 9)

    def less_cpus(self, job: JobTally, whole: int, without_cpus: int) -> Vector:
        """The job's amounts times `whole`, of which `without_cpus` have lent their CPUs."""
        named = zip(self.space.names, job.amounts, strict=True)
        return tuple(amount * (whole - without_cpus if name == "cpu" else whole) for name, amount in named)

    def wait_mean(self, time: int) -> float:
        """In seconds, over the asks that have arrived. One that has not started has waited until `time`."""
        waited, arrived = self._wait_ticks + time * self._waiting, self._arrived
        for child in self.children.values():
            waited, arrived = waited + child._wait_ticks + time * child._waiting, arrived + child._arrived
        return waited / (arrived or 1) / TICKS_PER_SECOND

    def snapshot(self, time: int) -> dict[str, Any]:
        jobs = {name: job.figures() for name, job in self.jobs.items()}
        counts = {path: Counter[str]() for path in self._lineages}
        allocated = dict.fromkeys(self._lineages, self.space.zero)
        for name, job in self.jobs.items():
            held = self.less_cpus(job, job.running + job.stuck, job.lending)
            for path in self._lineages[job.queue]:
                counts[path].update(jobs[name])
                allocated[path] = plus(allocated[path], held)
        queues = {
            path: {figure: counts[path][figure] for figure in _ASK_FIGURES}
            | {
                "allocated": self.space.amounts(held),
                "reported": self.space.amounts(plus(held, self.phantom.get(path, self.space.zero))),
            }
            for path, held in allocated.items()
        }
        if self._has_admission:
            self._add_admission(jobs, queues)
        pools = {name: pool.figures() for name, pool in self.pools.items()}
        inside = {name: child.snapshot(time) for name, child in self.children.items()}
        tasks = {name: figures for each in inside.values() for name, figures in each["jobs"].items()}
        return {
            "time": time / TICKS_PER_SECOND,
            "cost": self.cost(time),
            "pools": pools,
            "queues": queues,
            **self.groups.by_namespace(queues),
            "jobs": {name: jobs[name] for name in self._listed_jobs} | tasks,
            **({SECTION: {name: {"pools": each["pools"]} for name, each in inside.items()}} if inside else {}),
        }

    def _add_admission(self, jobs: dict[str, dict[str, int]], queues: dict[str, dict[str, Any]]) -> None:
        for figures in queues.values():
            figures.update(held=0, admitted=self.space.amounts(self.space.zero), flavors={})
        for name, job in self.jobs.items():
            jobs[name]["held"] = len(job.held)
            for path in self._lineages[job.queue]:
                queues[path]["held"] += len(job.held)
        within = defaultdict[str, Counter[tuple[str, str]]](Counter)
        for queue, quota in self.admitted.items():
            for path in self._lineages[queue]:
                within[path].update(quota)
        for path, quota in within.items():
            totals = Counter[str]()
            for (flavor, resource), amount in quota.items():
                queues[path]["flavors"].setdefault(flavor, {})[resource] = whole(amount)
                totals[resource] += amount
            queues[path]["admitted"].update({resource: whole(amount) for resource, amount in totals.items()})

    def summary(self, time: int) -> dict[str, Any]:
        totals = self.totals(self.jobs.values(), time)
        restarts = sum(each._restarts for each in (self, *self.children.values()))
        return {"cost": self.cost(time), "duration": time / TICKS_PER_SECOND, **totals, "restarts": restarts}

    def totals(self, jobs: Iterable[JobTally], time: int) -> dict[str, Any]:
        """The part of the summary that some jobs account for."""
        counts = Counter[str]()
        held = lost = self.space.zero
        waits: list[int] = []
        for job in jobs:
            ran, lent = job.ask_ticks + (job.running + job.stuck) * time, job.lent_ticks + job.lending * time
            held = plus(held, self.less_cpus(job, ran, lent))
            lost = plus(lost, self.less_cpus(job, job.lost_ticks, job.lost_lent_ticks))
            if job.inside:
                lost = plus(lost, job.inside._lost_in(self.space))
            for each in (job, *job.inside.jobs.values()) if job.inside else (job,):
                counts.update(each.figures())
                if each.waits_count:
                    waits += each.waits
                    waits += [time - arrival for arrival in each.unstarted.values()]
        return {
            **{figure: counts[figure] for figure in _ASK_FIGURES if figure != "placeholders"},
            **spread("wait", waits),
            "resource_hours": self._hours(held),
            "lost_hours": self._hours(lost),
        }

    def _lost_in(self, space: ResourceSpace) -> Vector:
        """What all its jobs lost, in those of its resources that another cluster has too."""
        lost = (self.less_cpus(job, job.lost_ticks, job.lost_lent_ticks) for job in self.jobs.values())
        by_name = dict(zip(self.space.names, reduce(plus, lost, self.space.zero), strict=True))
        return tuple(by_name.get(name, 0) for name in space.names)

    def _hours(self, unit_ticks: Vector) -> dict[str, float]:
        named = zip(self.space.names, unit_ticks, strict=True)
        return {name: amount / (UNITS_PER_WHOLE * TICKS_PER_HOUR) for name, amount in named}
