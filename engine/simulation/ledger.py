"""Counts, cost and waits, read from the event log alone. Snapshots and the summary come from here."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ..scenario.durations import TICKS_PER_SECOND
from ..scenario.model import Scenario
from ..scenario.quantities import UNITS_PER_WHOLE
from ..scenario.queues import lineage
from .causes import AtStart
from .events import (
    AskEnded,
    AskPlaced,
    AsksSubmitted,
    Event,
    NodeDraining,
    NodeEvent,
    NodeLaunched,
    NodeReady,
    NodeRemoved,
    Outcome,
)
from .vectors import ResourceSpace, Vector, plus, times

_TICKS_PER_HOUR = 3600 * TICKS_PER_SECOND
_COUNTED_OUTCOMES = tuple(outcome for outcome in Outcome if outcome is not Outcome.RELEASED)
_ASK_FIGURES = ("running", "pending", *(outcome.value for outcome in _COUNTED_OUTCOMES), "placeholders")


@dataclass(slots=True)
class JobTally:
    queue: str
    amounts: Vector
    running: int = 0
    pending: int = 0
    placeholders: int = 0
    """Those that hold room."""
    ended: Counter[Outcome] = field(default_factory=Counter)
    ask_ticks: int = 0
    """End times less start times, so the asks that still run are missing their ends."""

    def figures(self) -> dict[str, int]:
        counts = (
            self.running,
            self.pending,
            *(self.ended[outcome] for outcome in _COUNTED_OUTCOMES),
            self.placeholders,
        )
        return dict(zip(_ASK_FIGURES, counts, strict=True))


@dataclass(slots=True)
class PoolTally:
    price_per_hour: float
    booting: int = 0
    ready: int = 0
    """Draining nodes too."""
    draining: int = 0
    launched: int = 0
    terminated: int = 0
    node_ticks: int = 0
    """Removal times less launch times, so the nodes that are still up are missing their ends."""

    def figures(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in ("ready", "booting", "draining", "launched", "terminated")}

    def cost(self, time: int) -> float:
        return (self.node_ticks + (self.booting + self.ready) * time) * self.price_per_hour / _TICKS_PER_HOUR


class Ledger:
    """Give it the events in order; ask for figures at any time from the last event's on."""

    def __init__(self, scenario: Scenario) -> None:
        self.space = ResourceSpace(scenario.resource_names())
        self.jobs = {job.name: JobTally(job.queue, self.space.vector(job.resources)) for job in scenario.jobs}
        self.pools = {pool.name: PoolTally(pool.price_per_hour) for pool in scenario.pools}
        self._lineages = {path: lineage(path) for path in scenario.queue_tree()}
        self._last_node_event: dict[str, NodeEvent] = {}
        self._unstarted: dict[int, int] = {}
        """The arrival of each ask that has not started, whether or not it still can."""
        self._waits: list[int] = []
        self._wait_ticks = 0
        """Start times less arrival times, so the asks that have not started are missing their starts."""

    def apply(self, event: Event) -> None:
        if isinstance(event, AskPlaced):
            self._placed(event)
        elif isinstance(event, AskEnded):
            self._ended(event)
        elif isinstance(event, AsksSubmitted) and not event.placeholder:
            self.jobs[event.job].pending += len(event.asks)
            self._unstarted.update(dict.fromkeys(event.asks, event.time))
            self._wait_ticks -= event.time * len(event.asks)
        elif isinstance(event, NodeEvent) and event.pool is not None:
            self._node_changed(event, self.pools[event.pool])

    def _placed(self, event: AskPlaced) -> None:
        job = self.jobs[event.job]
        if event.placeholder:
            job.placeholders += 1
            return
        job.pending -= 1
        job.running += 1
        job.ask_ticks -= event.time
        self._waits.append(event.time - self._unstarted.pop(event.ask))
        self._wait_ticks += event.time

    def _ended(self, event: AskEnded) -> None:
        job = self.jobs[event.job]
        if event.placeholder:
            job.placeholders -= event.node is not None
        elif event.node is None:
            job.pending -= 1
        else:
            job.running -= 1
            job.ask_ticks += event.time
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
            pool.node_ticks -= event.time
        elif isinstance(event, NodeRemoved):
            pool.terminated += 1
            pool.node_ticks += event.time

    def cost(self, time: int) -> float:
        return round(math.fsum(pool.cost(time) for pool in self.pools.values()), 9)

    def wait_mean(self, time: int) -> float:
        """In seconds, over the asks that have arrived. One that has not started has waited until `time`."""
        asks = len(self._waits) + len(self._unstarted)
        return (self._wait_ticks + time * len(self._unstarted)) / (asks or 1) / TICKS_PER_SECOND

    def snapshot(self, time: int) -> dict[str, Any]:
        jobs = {name: job.figures() for name, job in self.jobs.items()}
        counts = {path: Counter[str]() for path in self._lineages}
        allocated = dict.fromkeys(self._lineages, self.space.zero)
        for name, job in self.jobs.items():
            held = times(job.amounts, job.running)
            for path in self._lineages[job.queue]:
                counts[path].update(jobs[name])
                allocated[path] = plus(allocated[path], held)
        queues = {
            path: {figure: counts[path][figure] for figure in _ASK_FIGURES}
            | {"allocated": self.space.amounts(held), "reported": self.space.amounts(held)}
            for path, held in allocated.items()
        }
        pools = {name: pool.figures() for name, pool in self.pools.items()}
        return {
            "time": time / TICKS_PER_SECOND,
            "cost": self.cost(time),
            "pools": pools,
            "queues": queues,
            "jobs": jobs,
        }

    def summary(self, time: int) -> dict[str, Any]:
        counts = Counter[str]()
        unit_ticks = self.space.zero
        for job in self.jobs.values():
            counts.update(job.figures())
            unit_ticks = plus(unit_ticks, times(job.amounts, job.ask_ticks + job.running * time))
        waits = sorted([*self._waits, *(time - arrival for arrival in self._unstarted.values())]) or [0]
        hours = (amount / (UNITS_PER_WHOLE * _TICKS_PER_HOUR) for amount in unit_ticks)
        return {
            "cost": self.cost(time),
            "duration": time / TICKS_PER_SECOND,
            **{figure: counts[figure] for figure in _ASK_FIGURES if figure != "placeholders"},
            "wait_mean": self.wait_mean(time),
            "wait_p95": waits[math.ceil(len(waits) * 95 / 100) - 1] / TICKS_PER_SECOND,
            "resource_hours": dict(zip(self.space.names, hours, strict=True)),
        }
