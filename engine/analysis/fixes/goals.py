"""What a fix is for, and how far any run's log gets towards it.

A fix holds from 0s, so it changes the past too, and an ask's or a node's number means nothing in another run. Asks are
therefore compared by rank: the tenth to start in one run with the tenth in the other.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from ...simulation.events import AskEnded, AskPlaced, AsksSubmitted, Event, NodeLaunched, NodeRemoved, Outcome

NEVER = math.inf

_DISPLACED = (Outcome.PREEMPTED, Outcome.EVICTED, Outcome.RESTARTED)


@dataclass(frozen=True)
class AsksStart:
    """The asks of some jobs that are pending at a moment start."""

    time: int
    arrived: Mapping[str, int]
    """How many asks each job had submitted by then. Later ones are no part of the goal."""
    started: int
    count: int

    def times(self, events: Sequence[Event]) -> list[float]:
        """When each of them starts, the first first."""
        starts = sorted(_starts(events, self.arrived, self.time))[self.started :]
        return [*starts, *[NEVER] * self.count][: self.count]


@dataclass(frozen=True)
class NodesGo:
    """The nodes that a pool has at a moment go. One that is replaced has not gone."""

    time: int
    pool: str
    count: int

    def times(self, events: Sequence[Event]) -> list[float]:
        """When the pool is one node smaller, then two, and so on; 0 if it never was that large."""
        reached: dict[int, int] = {}
        least = 0
        for time, size in _sizes(events, self.pool).items():
            reached |= dict.fromkeys(range(size, least), time)
            least = size if time <= self.time else min(least, size)
        return [reached.get(size, 0) if size >= least else NEVER for size in reversed(range(self.count))]


@dataclass(frozen=True)
class NodeGoes:
    time: int
    pool: str
    node: str
    count: int = 1

    def times(self, events: Sequence[Event]) -> list[float]:
        """0 if it is never launched."""
        life = [event for event in events if isinstance(event, NodeLaunched | NodeRemoved) and event.node == self.node]
        return [NEVER if len(life) == 1 else life[-1].time if life else 0]


Goal = AsksStart | NodesGo | NodeGoes


def asks_start(events: Sequence[Event], pending: Mapping[str, int], time: int) -> AsksStart:
    """The goal for jobs that have so many asks pending at that time of this log."""
    past = list(takewhile(lambda event: event.time <= time, events))
    arrived = Counter[str]()
    for event in past:
        if isinstance(event, AsksSubmitted) and event.job in pending and not (event.placeholder or event.requeued):
            arrived[event.job] += len(event.asks)
    return AsksStart(time, arrived, len(list(_starts(past, arrived, time))), sum(pending.values()))


def _starts(events: Sequence[Event], arrived: Mapping[str, int], moment: int) -> Iterator[float]:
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
            if is_undone and event.ask in starts and (heir is not None or event.outcome is Outcome.RESTARTED):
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


def _sizes(events: Sequence[Event], pool: str) -> dict[int, int]:
    """The pool's nodes, booting ones too, after each instant at which any came or went."""
    sizes, size = {}, 0
    for event in events:
        if isinstance(event, NodeLaunched | NodeRemoved) and event.pool == pool:
            size = sizes[event.time] = size + (1 if isinstance(event, NodeLaunched) else -1)
    return sizes
