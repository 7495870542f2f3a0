"""The event log in plain words, with the like events of one instant told as one entry."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from typing import Any

from msgspec.structs import replace

from ..notation.phrases import capitalised, counted
from ..run import Run
from ..scenario.model.actions import Action, Cancel, FailNode, Interrupt, NeverJoin, NoCapacity, Scale, SetQueue
from ..simulation.action_outcomes import outcome_of
from ..simulation.causes import AtStart
from ..simulation.events import (
    ActionTaken,
    AskEnded,
    AskEvent,
    AskPlaced,
    AskPreempted,
    AsksSubmitted,
    CpusLent,
    Event,
    NodeDraining,
    NodeEvent,
    NodeLaunched,
    NodeReady,
    NodeReserved,
    Noted,
    Outcome,
)
from .wording import because, describe_action


class Kind(StrEnum):
    START = "start"
    ARRIVAL = "arrival"
    PLACEMENT = "placement"
    RESERVATION = "reservation"
    PREEMPTION = "preemption"
    ENDING = "ending"
    SCALING = "scaling"
    ACTION = "action"
    NOTE = "note"


@dataclass(slots=True)
class Entry:
    time: int
    """In ticks."""
    kind: Kind
    text: str
    events: list[int]
    """The indexes in the log of the events that it tells of. Those of other entries may lie between them."""
    queue: str | None = None
    job: str | None = None
    pool: str | None = None

    @property
    def position(self) -> int:
        """How much of the log has been read once its last event has happened."""
        return self.events[-1] + 1


def feed(run: Run, part: range | None = None) -> list[Entry]:
    """Every entry of a run, or of some whole instants of its log, in the order of their first events."""
    log, jobs = run.events, run.scenario.jobs_with_children()
    queues = {job.name: job.queue for job in jobs}
    requeues = {job.name for job in jobs if job.on_preempt == "requeue"}
    entries = []
    for _, instant in groupby(_told(log, range(len(log)) if part is None else part), key=lambda index: log[index].time):
        groups: dict[object, list[int]] = {}
        for index in instant:
            groups.setdefault(index if _action_told(log, index) else _likeness(log[index], index), []).append(index)
        for group in groups.values():
            if action := _action_told(log, group[0]):
                entries.append(_action_entry(action, log[group[0]], group, queues))
            else:
                entries.append(_entry([log[index] for index in group], group, queues, requeues))
    return entries


def opening(log: Sequence[Event]) -> int:
    """How many events it takes to set up the initial nodes, before anything is decided."""
    launches = next(
        (
            index
            for index, event in enumerate(log)
            if not (isinstance(event, NodeLaunched) and isinstance(event.cause, AtStart))
        ),
        len(log),
    )
    return min(2 * launches, len(log))  # All are launched, and then all become ready.


def _told(log: Sequence[Event], part: range) -> Iterator[int]:
    """Some events are told by another.

    An initial node's boot is told with its launch, a replacement ask with the end of the one it replaces, and an action
    by the note of its outcome.
    """
    start = opening(log)
    for index, event in zip(part, log[part.start : part.stop], strict=True):
        if isinstance(event, AsksSubmitted) and event.requeued:
            continue
        if isinstance(event, ActionTaken) and index + 1 < len(log) and outcome_of(event, log[index + 1]):
            continue
        if index >= start or not isinstance(event, NodeReady):
            yield index


def _action_told(log: Sequence[Event], index: int) -> Action | None:
    """The action that an event is, or whose outcome it notes."""
    event = log[index]
    if isinstance(event, Noted) and index and outcome_of(log[index - 1], event):
        event = log[index - 1]
    return event.action if isinstance(event, ActionTaken) else None


def _action_entry(action: Action, event: Event, indexes: list[int], queues: Mapping[str, str]) -> Entry:
    entry = Entry(event.time, Kind.ACTION, describe_action(action, getattr(event, "cause", None)), indexes)
    match action:
        case Cancel(job=job):
            entry.job, entry.queue = job, queues[job]
        case Scale(pool=pool) | NoCapacity(pool=pool) | NeverJoin(pool=pool):
            entry.pool = pool
        case FailNode(node=node) | Interrupt(node=node):
            entry.pool = node.rpartition("-")[0]
        case SetQueue(queue=queue):
            entry.queue = queue
    return entry


def _likeness(event: Event, index: int) -> object:
    cause = type(getattr(event, "cause", None))
    match event:
        case AskEnded():
            return AskEnded, event.job, event.placeholder, event.outcome
        case AskPreempted():
            return AskPreempted, event.job, event.placeholder, event.for_job, cause
        case CpusLent():
            return CpusLent, event.job, event.lent
        case AskEvent() | AsksSubmitted():
            return type(event), event.job, event.placeholder, cause
        case NodeEvent():
            return type(event), event.pool, cause
        case Noted():
            return because(_counting(event.cause, 0))
    return index


def _entry(events: Sequence[Any], indexes: list[int], queues: Mapping[str, str], requeues: set[str]) -> Entry:
    first = events[0]
    match first:
        case NodeEvent():
            return Entry(first.time, *_nodes_changed(events), indexes, pool=first.pool)
        case AskEnded():
            text = _asks_ended(first, len(events), first.job in requeues)
            return Entry(first.time, Kind.ENDING, text, indexes, queues[first.job], first.job)
        case AskEvent() | AsksSubmitted():
            return Entry(first.time, *_asks_changed(events, queues), indexes, queues[first.job], first.job)
    named: dict[str, Any] = {field: getattr(first.cause, field, None) for field in ("queue", "job", "pool")}
    named["queue"] = queues.get(named["job"], named["queue"])
    return Entry(first.time, Kind.NOTE, _noted(events), indexes, **named)


def _noted(events: Sequence[Any]) -> str:
    cause = events[0].cause
    if hasattr(cause, "count"):
        return because(_counting(cause, sum(event.cause.count for event in events)))
    return because(cause) + (f" ({len(events):,} times)" if len(events) > 1 else "")


def _counting(cause: Any, count: int) -> Any:
    """Notes that differ only in a field named `count` are told once, with the total."""
    return replace(cause, count=count) if hasattr(cause, "count") else cause


def _nodes_changed(events: Sequence[Any]) -> tuple[Kind, str]:
    first = events[0]
    nodes = f"node {first.node}" if len(events) == 1 else f"{len(events):,} {first.pool} nodes"
    match first:
        case NodeLaunched(cause=AtStart()):
            return Kind.START, f"Started with {nodes if first.pool else 'the head node'}"
        case NodeLaunched():
            return Kind.SCALING, f"Added {nodes}{_why(events)}"
        case NodeReady():
            return Kind.SCALING, f"{capitalised(nodes)} became ready"
        case NodeDraining():
            return Kind.SCALING, f"Began to drain {nodes}{_why(events)}"
    return Kind.SCALING, f"Removed {nodes}{_why(events)}"


def _asks_changed(events: Sequence[Any], queues: Mapping[str, str]) -> tuple[Kind, str]:
    first = events[0]
    noun = "placeholder" if first.placeholder else "ask"
    if isinstance(first, AsksSubmitted):
        asks = counted(sum(len(event.asks) for event in events), noun)
        return Kind.ARRIVAL, f"{first.job} submitted {asks} to {queues[first.job]}"
    asks = f"{counted(len(events), noun)} of {first.job}"
    used = len({event.node for event in events})
    nodes = first.node if used == 1 else counted(used, "node")
    match first:
        case AskPlaced():
            return Kind.PLACEMENT, f"Placed {asks} on {nodes}{_why(events)}"
        case CpusLent(lent=True):
            return Kind.NOTE, f"{asks} lent out CPUs, to wait for nested tasks"
        case CpusLent():
            return Kind.NOTE, f"{asks} took back the CPUs lent out"
        case NodeReserved():
            return Kind.RESERVATION, f"Reserved {nodes} for {first.job}{_why(events)}"
    claimant = f" for {first.for_job} ({queues[first.for_job]})" if first.for_job else ""
    return Kind.PREEMPTION, f"Preempted {asks} ({queues[first.job]}){claimant}{_why(events)}"


def _asks_ended(first: AskEnded, count: int, requeued: bool) -> str:
    noun = "placeholder" if first.placeholder else "ask"
    asks, were = f"{counted(count, noun)} of {first.job}", "was" if count == 1 else "were"
    fate = "requeued" if requeued else "dropped"
    match first.outcome:
        case Outcome.COMPLETED:
            return f"{asks} finished"
        case Outcome.PREEMPTED:
            return f"{counted(count, f'preempted {noun}')} of {first.job} stopped and {were} {fate}"
        case Outcome.EVICTED:
            return f"{asks} {were} evicted and {fate}"
    return f"{asks} {were} {first.outcome.value}"


def _why(events: Sequence[Any]) -> str:
    """The figures in a cause change from one decision to the next, so the words say whose they are."""
    cause = events[0].cause
    words = because(cause)
    if all(event.cause == cause or because(event.cause) == words for event in reversed(events)):
        return f": {words}"
    return f". The first: {words}"
