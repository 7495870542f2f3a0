"""What a fix has to achieve, and when any run achieves it.

A fix applies from 0s, so it changes the past too, and an ask's or a node's number means nothing in another run.
Asks are therefore compared by rank: the tenth to start in one run with the tenth in the other.
"""

import math
from collections import Counter, deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile
from operator import attrgetter
from typing import NamedTuple

from ...scenario.model.pool_machines import Machine
from ...simulation.causes import NotReadyInTime
from ...simulation.events import (
    AskEnded,
    AskPlaced,
    AsksSubmitted,
    ChildClusterEvent,
    Event,
    NodeLaunched,
    NodeRemoved,
    Outcome,
    WorkloadEvicted,
)

NEVER = math.inf

MachineKey = tuple[str, float]
"""Its instance type and its price."""

INTERRUPTIONS = (Outcome.PREEMPTED, Outcome.EVICTED, Outcome.RESTARTED)


@dataclass(frozen=True)
class AsksStart:
    """The goal that the asks which some jobs have pending at a moment start."""

    time: int
    arrived: Mapping[str, int]
    """How many asks each job had submitted by then. Later ones are no part of the goal."""
    started: int
    count: int
    dropping: Collection[str]
    """The jobs whose preempted or evicted asks are not submitted again."""

    def times(self, events: Sequence[Event]) -> list[float]:
        """When each of them starts, in order."""
        starts = sorted(_starts(events, self.arrived, self.dropping, self.time))[self.started :]
        return [*starts, *[NEVER] * self.count][: self.count]


class Fleet(NamedTuple):
    """The nodes that are up, booting ones too."""

    machines: Counter[MachineKey]
    """The nodes of one pool, by kind of machine."""
    price_per_hour: float
    """The price of the whole cluster."""

    def gone_from(self, before: "Fleet") -> int:
        """A node that is replaced counts as gone only if that makes the cluster cheaper."""
        if self.price_per_hour < before.price_per_hour:
            return (before.machines - self.machines).total()
        return max(before.machines.total() - self.machines.total(), 0)


@dataclass(frozen=True)
class PoolShrinks:
    """The goal that the nodes which a pool has at a moment are removed, or replaced by cheaper ones."""

    time: int
    pool: str
    fleet: Fleet

    @property
    def count(self) -> int:
        return self.fleet.machines.total()

    def times(self, events: Sequence[Event]) -> list[float]:
        """When the first of them is removed, then the second, and so on. It is 0 if the pool never had them."""
        reached: dict[int, int] = {}
        most = self.count
        for time, fleet in fleets(events, self.pool):
            gone = fleet.gone_from(self.fleet)
            reached |= dict.fromkeys(range(most, gone), time)
            most = gone if time <= self.time else max(most, gone)
        return [reached.get(rank, 0) if rank < most else NEVER for rank in range(self.count)]


@dataclass(frozen=True)
class NodeRemoval:
    """The goal that one node is removed, or replaced by a cheaper one."""

    time: int
    pool: str
    node: str
    machine: Machine
    count: int = 1

    def times(self, events: Sequence[Event]) -> list[float]:
        """0 if it is never launched, or a cheaper machine is launched in its place."""
        life = [event for event in events if isinstance(event, NodeLaunched | NodeRemoved) and event.node == self.node]
        if not life or (
            isinstance(life[0], NodeLaunched) and life[0].machine.price_per_hour < self.machine.price_per_hour
        ):
            return [0]
        return [NEVER if len(life) == 1 else life[-1].time]


@dataclass(frozen=True)
class WorkKept(AsksStart):
    """The goal that a child cluster's tasks are not stopped with their workers, at any time of the run."""

    def times(self, events: Sequence[Event]) -> list[float]:
        """0 for each stop that does not happen."""
        stopped = min(stops(events, self.arrived), self.count)
        return [*[0] * (self.count - stopped), *[NEVER] * stopped]


def stops(events: Sequence[Event], jobs: Collection[str]) -> int:
    ends = (event for event in events if isinstance(event, AskEnded) and event.job in jobs)
    return sum(event.outcome is not Outcome.COMPLETED for event in ends)


def events_of(events: Sequence[Event], cluster: str) -> Sequence[Event]:
    """One child cluster's, out of the whole run's log. With no name it is that log."""
    if not cluster:
        return events
    return [each.event for each in events if isinstance(each, ChildClusterEvent) and each.cluster == cluster]


Goal = AsksStart | PoolShrinks | NodeRemoval


def asks_start(events: Sequence[Event], pending: Mapping[str, int], dropping: Collection[str], time: int) -> AsksStart:
    """`pending` says how many asks each job has pending at that time."""
    past = list(takewhile(lambda event: event.time <= time, events))
    arrived = Counter[str]()
    for event in past:
        if isinstance(event, AsksSubmitted) and event.job in pending and not (event.placeholder or event.requeued):
            arrived[event.job] += len(event.asks)
    of_asks = [event for event in events if not isinstance(event, WorkloadEvicted)]  # What runs now has started.
    started = sum(start <= time for start in _starts(of_asks, arrived, dropping, time))
    return AsksStart(time, arrived, started, sum(pending.values()), dropping)


def _starts(
    events: Sequence[Event], arrived: Mapping[str, int], dropping: Collection[str], moment: int
) -> Iterator[float]:
    """A start that was undone before the moment does not count: the ask that replaces it has to start again.

    Nor does one, at any time, that is undone because the rest of its workload did not start.
    """
    jobs = {name: _JobStarts(asks, moment, is_dropping=name in dropping) for name, asks in arrived.items()}
    for event in events:
        if isinstance(event, AsksSubmitted | AskPlaced | AskEnded) and event.job in jobs and not event.placeholder:
            jobs[event.job].apply(event)
        elif isinstance(event, WorkloadEvicted) and isinstance(event.cause, NotReadyInTime):
            for name in jobs.keys() & event.jobs:
                jobs[name].abandoned_at.add(event.time)
    return (job.placed_at[ask] for job in jobs.values() for ask in job.counted if ask in job.placed_at)


class _JobStarts:
    """A replacement is announced when the ask is told to stop, which may be long before it ends, or after."""

    def __init__(self, asks: int, moment: int, *, is_dropping: bool) -> None:
        self.counted: set[int] = set()
        self.placed_at: dict[int, int] = {}
        self.abandoned_at: set[int] = set()
        self._to_come, self._moment, self._is_dropping = asks, moment, is_dropping
        self._replacements = deque[tuple[int, int]]()
        """Those whose predecessors have not ended, each with the time at which it was announced."""
        self._unreplaced = deque[bool]()
        """For each ask that has ended and has no replacement yet: whether that is to be counted."""

    def apply(self, event: AsksSubmitted | AskPlaced | AskEnded) -> None:
        if isinstance(event, AskPlaced):
            self.placed_at[event.ask] = event.time
        elif isinstance(event, AskEnded):
            if event.outcome in INTERRUPTIONS:
                self._interrupted(event)
        elif event.requeued:
            for ask in event.asks:
                if not self._unreplaced:
                    self._replacements.append((ask, event.time))
                elif self._unreplaced.popleft():
                    self._count([ask])
        else:
            self._unreplaced.clear()
            self._count(event.asks)

    def _count(self, asks: Sequence[int]) -> None:
        taken = asks[: self._to_come]
        self._to_come -= len(taken)
        self.counted.update(taken)

    def _interrupted(self, event: AskEnded) -> None:
        replacement, stopped_at = self._replacements.popleft() if self._replacements else (None, event.time)
        is_undone = stopped_at <= self._moment or stopped_at in self.abandoned_at or event.node is None
        is_redone = is_undone and event.ask in self.counted
        is_redone &= not self._is_dropping or event.outcome is Outcome.RESTARTED
        if is_redone:
            self.counted.remove(event.ask)
            self._to_come += 1
        if replacement is None:
            self._unreplaced.append(is_redone)
        elif is_redone:
            self._count([replacement])


def fleet_at(events: Sequence[Event], pool: str, time: int) -> Fleet:
    past = takewhile(lambda each: each[0] <= time, fleets(events, pool))
    return [Fleet(Counter(), 0), *(fleet for _, fleet in past)][-1]


def fleets(events: Sequence[Event], pool: str) -> Iterator[tuple[int, Fleet]]:
    """The fleet after each instant at which a node was launched or removed."""
    keys: dict[str, MachineKey] = {}
    machines, price = Counter[MachineKey](), 0.0
    changes = (event for event in events if isinstance(event, NodeLaunched | NodeRemoved))
    for time, instant in groupby(changes, attrgetter("time")):
        for event in instant:
            if isinstance(event, NodeLaunched):
                keys[event.node] = event.machine.instance_type, event.machine.price_per_hour
            key, step = keys[event.node], 1 if isinstance(event, NodeLaunched) else -1
            price = round(price + step * key[1], 9)
            if event.pool == pool:
                machines[key] += step
        yield time, Fleet(+machines, price)
