"""What a fix is for, and how far any run's log gets towards it.

A fix holds from 0s, so it changes the past too, and an ask's or a node's number means nothing in another run. Asks are
therefore compared by rank: the tenth to start in one run with the tenth in the other.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile
from operator import attrgetter
from typing import NamedTuple

from ...scenario.model.pool_machines import Machine
from ...simulation.events import AskEnded, AskPlaced, AsksSubmitted, Event, NodeLaunched, NodeRemoved, Outcome

NEVER = math.inf

MachineKey = tuple[str, float]
"""Its instance type and its price."""

_DISPLACED = (Outcome.PREEMPTED, Outcome.EVICTED, Outcome.RESTARTED)


@dataclass(frozen=True)
class AsksStart:
    """The asks of some jobs that are pending at a moment start."""

    time: int
    arrived: Mapping[str, int]
    """How many asks each job had submitted by then. Later ones are no part of the goal."""
    started: int
    count: int
    dropping: Collection[str]
    """The jobs whose displaced asks do not come back."""

    def times(self, events: Sequence[Event]) -> list[float]:
        """When each of them starts, the first first."""
        starts = sorted(_starts(events, self.arrived, self.dropping, self.time))[self.started :]
        return [*starts, *[NEVER] * self.count][: self.count]


class Fleet(NamedTuple):
    """The nodes that are up, booting ones too."""

    machines: Counter[MachineKey]
    """Those of one pool."""
    price_per_hour: float
    """Of the whole cluster."""

    def gone_from(self, before: "Fleet") -> int:
        """A node that is replaced counts as gone only if that makes the cluster cheaper."""
        if self.price_per_hour < before.price_per_hour:
            return (before.machines - self.machines).total()
        return max(before.machines.total() - self.machines.total(), 0)


@dataclass(frozen=True)
class NodesGo:
    """The nodes that a pool has at a moment go, or give way to cheaper ones."""

    time: int
    pool: str
    fleet: Fleet

    @property
    def count(self) -> int:
        return self.fleet.machines.total()

    def times(self, events: Sequence[Event]) -> list[float]:
        """When one of them has gone, then two, and so on; 0 if the pool never had them."""
        reached: dict[int, int] = {}
        most = self.count
        for time, fleet in fleets(events, self.pool):
            gone = fleet.gone_from(self.fleet)
            reached |= dict.fromkeys(range(most, gone), time)
            most = gone if time <= self.time else max(most, gone)
        return [reached.get(rank, 0) if rank < most else NEVER for rank in range(self.count)]


@dataclass(frozen=True)
class NodeGoes:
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


Goal = AsksStart | NodesGo | NodeGoes


def nodes_go(events: Sequence[Event], pool: str, time: int) -> NodesGo:
    return NodesGo(time, pool, fleet_at(events, pool, time))


def node_goes(events: Sequence[Event], node: str, time: int) -> NodeGoes:
    launch = next(event for event in events if isinstance(event, NodeLaunched) and event.node == node)
    return NodeGoes(time, str(launch.pool), node, launch.machine)


def asks_start(events: Sequence[Event], pending: Mapping[str, int], dropping: Collection[str], time: int) -> AsksStart:
    """The goal for jobs that have so many asks pending at that time of this log."""
    past = list(takewhile(lambda event: event.time <= time, events))
    arrived = Counter[str]()
    for event in past:
        if isinstance(event, AsksSubmitted) and event.job in pending and not (event.placeholder or event.requeued):
            arrived[event.job] += len(event.asks)
    return AsksStart(time, arrived, len(list(_starts(past, arrived, dropping, time))), sum(pending.values()), dropping)


def _starts(
    events: Sequence[Event], arrived: Mapping[str, int], dropping: Collection[str], moment: int
) -> Iterator[float]:
    """A start that was undone before the moment does not count: the ask that replaces it has to start again."""
    to_come = dict(arrived)
    starts: dict[int, float] = {}
    heirs: dict[str, int] = {}
    for event in events:
        if not isinstance(event, AsksSubmitted | AskPlaced | AskEnded) or event.job not in to_come or event.placeholder:
            continue
        if isinstance(event, AskPlaced):
            if event.ask in starts:
                starts[event.ask] = event.time
        elif isinstance(event, AskEnded):
            heir = heirs.pop(event.job, None)
            is_undone = event.outcome in _DISPLACED and (event.time <= moment or event.node is None)
            if is_undone and event.ask in starts and (event.job not in dropping or event.outcome is Outcome.RESTARTED):
                del starts[event.ask]
                if heir is None:
                    to_come[event.job] += 1
                else:
                    starts[heir] = NEVER
        elif event.requeued:
            heirs[event.job] = event.asks[0]
        else:
            taken = event.asks[: to_come[event.job]]
            to_come[event.job] -= len(taken)
            starts |= dict.fromkeys(taken, NEVER)
    return (start for start in starts.values() if start != NEVER)


def fleet_at(events: Sequence[Event], pool: str, time: int) -> Fleet:
    past = takewhile(lambda each: each[0] <= time, fleets(events, pool))
    return [Fleet(Counter(), 0), *(fleet for _, fleet in past)][-1]


def fleets(events: Sequence[Event], pool: str) -> Iterator[tuple[int, Fleet]]:
    """After each instant at which any node came or went."""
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
