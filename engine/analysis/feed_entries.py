"""One entry of the feed, and the words for the events that it covers."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from msgspec.structs import replace

from ..notation.phrases import counted
from ..registry import Feature
from ..scenario.model.actions import (
    Action,
    Cancel,
    FailNode,
    Interrupt,
    NeverJoin,
    NoCapacity,
    Resize,
    Resume,
    Scale,
    SetQueue,
    Suspend,
)
from ..scenario.model.children import children_of
from ..scenario.model.scenario import Scenario
from ..simulation.causes import AtStart
from ..simulation.events import (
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
    Outcome,
    WorkloadEvent,
)
from .child_feed import workers_changed
from .wording import wording_for
from .wording.actions import describe_action
from .wording.admission import what_happened
from .wording.phrases import were


class Kind(StrEnum):
    START = "start"
    ARRIVAL = "arrival"
    ADMISSION = "admission"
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
    """The indexes in the log of the events that it covers. Those of other entries may lie between them."""
    queue: str | None = None
    job: str | None = None
    pool: str | None = None
    cluster: str | None = None
    """Set in the whole run's feed for a child cluster's entry. Its queue is then that of the cluster's pods."""

    @property
    def position(self) -> int:
        """How much of the log has been read once its last event has happened."""
        return self.events[-1] + 1


class EntryWriter:
    def __init__(self, scenario: Scenario) -> None:
        jobs = scenario.jobs_with_children()
        self._scenario = scenario
        self._words = wording_for(scenario)
        groups = scenario.groups()
        self._queues = {job.name: groups.of(job) for job in jobs}
        self._places = {job: groups.named(path) for job, path in self._queues.items()}
        has_pods = scenario.has(Feature.PODS)
        self._controllers: dict[str, str] = {job.name: job.controller for job in jobs if has_pods and job.controller}
        served = (job for child in children_of(scenario).values() for job in child.pods.names())
        self._controllers |= dict.fromkeys(served, "operator")
        self._is_child = scenario.has(Feature.NODES_ARE_PODS)
        self._without_cpus = {job.name for job in jobs if not job.holds_cpus}
        self._requeued = {job.name for job in jobs if job.on_preempt == "requeue"}

    def group_of(self, event: Any) -> object:
        """Events of one instant that give the same value make one entry."""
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
            case WorkloadEvent():
                details = (getattr(event, name, None) for name in ("for_job", "is_all", "is_growth"))
                return type(event), event.jobs, cause, *details
            case NodeEvent():
                return type(event), event.pool, cause
        # Notes that differ only in a field named `count` make one entry, with the total.
        return self._words.describe(replace(event.cause, count=0) if hasattr(event.cause, "count") else event.cause)

    def action_entry(self, action: Action, event: Event, indexes: list[int]) -> Entry:
        text = self._words.renamed(describe_action(action, getattr(event, "cause", None), self._words))
        entry = Entry(event.time, Kind.ACTION, f"{text}.", indexes)
        match action:
            case Cancel(job=job) | Resize(job=job) | Suspend(job=job) | Resume(job=job):
                entry.job, entry.queue = job, self._queues[job]
            case Scale(pool=pool) | NoCapacity(pool=pool) | NeverJoin(pool=pool):
                entry.pool = pool
            case FailNode(node=node) | Interrupt(node=node):
                entry.pool = self._scenario.pool_of_node(node)
            case SetQueue(queue=queue):
                entry.queue = queue
        return entry

    def entry(self, events: Sequence[Any], indexes: list[int]) -> Entry:
        first = events[0]
        if isinstance(first, AskEvent | AsksSubmitted):
            return Entry(first.time, *self._asks_changed(events), indexes, self._queues[first.job], first.job)
        if isinstance(first, NodeEvent):
            return Entry(first.time, *self._nodes_changed(events), indexes, pool=first.pool)
        if isinstance(first, WorkloadEvent):
            kind = Kind.PREEMPTION if getattr(first, "for_job", None) else Kind.ADMISSION
            text = what_happened(events) + (f",{self._because(events).lstrip(',')}" if hasattr(first, "cause") else ".")
            return Entry(first.time, kind, text, indexes, first.queue, first.jobs[0])
        queue, job, pool = (getattr(first.cause, field, None) for field in ("queue", "job", "pool"))
        return Entry(
            first.time, Kind.NOTE, self._noted(events), indexes, self._queues[job] if job else queue, job, pool
        )

    def _noted(self, events: Sequence[Any]) -> str:
        cause = events[0].cause
        if hasattr(cause, "count"):
            return f"{self._words.describe(replace(cause, count=sum(event.cause.count for event in events)))}."
        return f"{self._words.describe(cause)}{f' ({len(events):,} times)' if len(events) > 1 else ''}."

    def _nodes_changed(self, events: Sequence[Any]) -> tuple[Kind, str]:
        first, count = events[0], len(events)
        if self._is_child:
            return Kind.SCALING, workers_changed(events) + (self._because(events) if hasattr(first, "cause") else ".")
        nodes = f"Node {first.node}" if count == 1 else f"{count:,} nodes of pool {first.pool}"
        match first:
            case NodeLaunched(cause=AtStart()):
                initial = f"{counted(count, 'node')} in pool {first.pool}" if first.pool else "the head node"
                return Kind.START, f"The cluster started with {initial}."
            case NodeLaunched():
                return Kind.SCALING, f"{nodes} {were(count)} launched{self._because(events)}"
            case NodeReady():
                return Kind.SCALING, f"{nodes} became ready."
            case NodeDraining():
                return Kind.SCALING, f"{nodes} began to drain{self._because(events)}"
        return Kind.SCALING, f"{nodes} {were(count)} removed{self._because(events)}"

    def _asks_changed(self, events: Sequence[Any]) -> tuple[Kind, str]:
        first, count = events[0], len(events)
        job, noun = first.job, "placeholder" if first.placeholder else self._words.noun
        if isinstance(first, AsksSubmitted):
            submitted = counted(sum(len(event.asks) for event in events), noun)
            return (
                Kind.ARRIVAL,
                f"Job {job} submitted {submitted}{'' if self._is_child else f' to {self._places[job]}'}.",
            )
        asks = f"{counted(count, noun)} of job {job}"
        if isinstance(first, AskEnded):
            return Kind.ENDING, f"{asks} {self._ending(first, count)}."
        used = len({event.node for event in events})
        match first:
            case AskPlaced():
                nodes = first.node if used == 1 else f"{used:,} {'workers' if self._is_child else 'nodes'}"
                return Kind.PLACEMENT, f"{asks} {were(count)} placed on {nodes}{self._because(events)}"
            case NodeReserved():
                nodes = f"Node {first.node} was" if used == 1 else f"{used:,} nodes were"
                return Kind.RESERVATION, f"{nodes} reserved for job {job}{self._because(events)}"
            case CpusLent() if job in self._without_cpus:
                step = "released the CPUs that placement needed" if first.lent else "stopped, with no CPUs to release"
                return Kind.NOTE, f"{asks} {step}."
            case CpusLent(lent=True):
                return Kind.NOTE, f"{asks} released CPUs while waiting for nested tasks."
            case CpusLent():
                return Kind.NOTE, f"{asks} stopped waiting for nested tasks, and took the released CPUs back."
        claimant = f" for job {first.for_job} ({self._places[first.for_job]})" if first.for_job else ""
        return Kind.PREEMPTION, f"{asks} ({self._places[job]}) {were(count)} preempted{claimant}{self._because(events)}"

    def _ending(self, event: AskEnded, count: int) -> str:
        fate = "requeued" if event.job in self._requeued else "dropped"
        match event.outcome:
            case Outcome.PREEMPTED | Outcome.EVICTED if event.job in self._controllers:
                return f"terminated after being {event.outcome.value}"
            case Outcome.CANCELLED if event.job in self._controllers:
                return f"{were(count)} deleted"
            case Outcome.RESTARTED if self._controllers.get(event.job) in ("Job", "operator"):
                return f"{were(count)} stopped, to start again later"
            case Outcome.COMPLETED:
                return "finished"
            case Outcome.PREEMPTED:
                return f"terminated after being preempted, and {were(count)} {fate}"
            case Outcome.EVICTED:
                return f"{were(count)} evicted and {fate}"
        return f"{were(count)} {event.outcome.value}"

    def _because(self, events: Sequence[Any]) -> str:
        """The figures in a cause can change from one decision to the next, so the words say whose they are."""
        describe = self._words.describe
        clause = describe(events[0].cause)
        if len(events) > 1 and any(describe(event.cause) != clause for event in reversed(events)):
            return f", the first because {clause}."
        return f"{', each' if len(events) > 1 and clause.startswith('it') else ''} because {clause}."
