"""What happened, in the one form in which a run, a recording, a trace and counts of nodes can be set side by side."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ...run import Run
from ...simulation.causes import AlreadyRunning
from ...simulation.events import (
    AskEnded,
    AskPlaced,
    AskPreempted,
    AsksSubmitted,
    NodeLaunched,
    NodeRemoved,
    Outcome,
)

Span = tuple[int, int]
"""In ticks, as all times here are."""


@dataclass(slots=True)
class Stay:
    """A pod's or a task's time in the cluster."""

    job: str
    queue: str
    resources: Mapping[str, float]
    submitted: int
    placed: int | None = None
    ended: int | None = None
    has_a_wait: bool = True
    """Not so for a DaemonSet's pod, or one that was running from the start."""


@dataclass
class History:
    """Each part is `None` where it was not observed."""

    stays: list[Stay] | None = None
    preemptions: list[int] | None = None
    nodes: pd.Series | None = None
    prices: pd.Series | None = None
    """What the nodes cost by the hour."""
    gaps: Sequence[Span] = ()
    node_gaps: Sequence[Span] = ()
    node_prices: set[float] = field(default_factory=set)


def level(steps: Iterable[tuple[int | None, float]]) -> pd.Series:
    """The running total from 0 on, by the ticks at which it changes. A step at `None` never comes."""
    times, sizes = zip((0, 0.0), *(step for step in steps if step[0] is not None), strict=True)
    return pd.Series(sizes, np.array(times, dtype=np.int64), dtype=float).groupby(level=0).sum().cumsum().round(6)


def history_of(run: Run, launch_of: Callable[[NodeLaunched], tuple[int, float]] | None = None) -> History:
    """The stays are in the order of their asks. `launch_of` gives a node's time of launch and its price."""
    groups, jobs = run.scenario.groups(), {job.name: job for job in run.scenario.jobs_with_children()}
    stays: dict[int, Stay] = {}
    preemptions, price_of = [], dict[str, float]()
    nodes, prices = list[tuple[int, float]](), list[tuple[int, float]]()
    for event in run.events:
        match event:
            case AsksSubmitted(placeholder=False):
                job = jobs[event.job]
                own = job.name, groups.of(job), job.resources, event.time
                stays |= {ask: Stay(*own, has_a_wait=job.controller != "DaemonSet") for ask in event.asks}
            case AskPlaced(placeholder=False):
                stays[event.ask].placed = event.time
                stays[event.ask].has_a_wait &= not isinstance(event.cause, AlreadyRunning)
            case AskEnded(placeholder=False) if event.outcome is not Outcome.REJECTED:  # Or refusing would end a wait.
                stays[event.ask].ended = event.time
            case AskPreempted(placeholder=False):
                preemptions.append(event.time)
            case NodeLaunched():
                time, price_of[event.node] = (
                    launch_of(event) if launch_of else (event.time, event.machine.price_per_hour)
                )
                nodes.append((time, 1))
                prices.append((time, price_of[event.node]))
            case NodeRemoved():
                nodes.append((event.time, -1))
                prices.append((event.time, -price_of[event.node]))
    return History(list(stays.values()), preemptions, level(nodes), level(prices), node_prices=set(price_of.values()))


def without_waits(stays: Iterable[Stay], jobs: Container[str]) -> list[Stay]:
    """The pods of these jobs exist only from when they are placed."""
    kept = (each for each in stays if each.job not in jobs or each.placed is not None)
    return [replace(each, submitted=each.placed or 0) if each.job in jobs else each for each in kept]


def use(stays: Iterable[Stay], resource: str) -> pd.Series:
    held = [(each, amount) for each in stays if each.placed is not None and (amount := each.resources.get(resource))]
    return level(step for each, amount in held for step in ((each.placed, amount), (each.ended, -amount)))


def pending(stays: Iterable[Stay]) -> pd.Series:
    return level(step for each in stays for step in ((each.submitted, 1), (_waited_until(each), -1)))


def _waited_until(stay: Stay) -> int | None:
    return stay.ended if stay.placed is None else stay.placed


def waits(stays: Iterable[Stay], end: int, gaps: Sequence[Span]) -> list[int]:
    """Without those that touch a gap."""
    spans = ((each.submitted, _waited_until(each)) for each in stays if each.has_a_wait)
    closed = ((since, end if until is None else until) for since, until in spans)
    return [until - since for since, until in closed if not touches(gaps, since, until)]


def touches(gaps: Sequence[Span], since: int, until: int) -> bool:
    return any(start < until and since <= stop for start, stop in gaps)


def area(timeline: pd.Series, end: int, gaps: Sequence[Span]) -> float:
    """Its sum over the ticks up to the end, without those of the gaps."""
    timeline = timeline[timeline.index < end]
    times = np.append(timeline.index.to_numpy(), end)
    sums = np.concatenate([[0], np.cumsum(timeline.to_numpy() * np.diff(times))])
    return float(sums[-1] - sum(np.interp(stop, times, sums) - np.interp(start, times, sums) for start, stop in gaps))
