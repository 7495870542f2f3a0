"""The feed's words for a child cluster's nodes, and which of the parent's events they make needless."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from ..notation.phrases import capitalised, verb
from ..registry import child_system
from ..run import Run
from ..simulation.causes import PodsTerminating, StartedUp
from ..simulation.events import (
    AskEnded,
    AsksSubmitted,
    ChildClusterEvent,
    NodeDraining,
    NodeEvent,
    NodeLaunched,
    NodeReady,
    NodeRemoved,
    Noted,
)
from ..simulation.reasons.layers import ByOperator


def workers_changed(events: Sequence[Any]) -> str:
    """Without the cause, and without a full stop."""
    first, count = events[0], len(events)
    workers = f"worker {first.node}" if count == 1 else f"{count:,} workers of group {first.pool}"
    who = workers if first.pool else "the head"
    match first:
        case NodeLaunched(cause=ByOperator()):
            return f"{child_system().title} added {who}"
        case NodeLaunched():
            return f"Ray asked for {who}"
        case NodeReady():
            return f"{capitalised(who)} {'joined' if first.pool else 'came up'}"
        case NodeDraining():
            return f"{capitalised(who)} stopped taking tasks"
    return f"{capitalised(who)} {verb(count, 'was', 'were')} removed"


def said_by_children(run: Run, part: range) -> Iterator[int]:
    """The indexes of the parent's events for a pod whose worker has an event for the same change, at that instant."""
    log = run.events
    for _, group in groupby(part, lambda index: log[index].time):
        instant, pods, jobs = list(group), set[tuple[type, int]](), set[tuple[type, str]]()
        for event in (log[index] for index in instant):
            if isinstance(event, ChildClusterEvent) and isinstance(change := event.event, NodeEvent):
                view = run.children[event.cluster]
                pods.add((type(change), view.pods.get(change.node, -1)))
                jobs.add((type(change), view.child.job_of_pool(change.pool)))
        for index in instant if jobs else ():
            match log[index]:
                case AsksSubmitted(asks=asks) if all((NodeLaunched, ask) in pods for ask in asks):
                    yield index
                case AskEnded(ask=ask) if (NodeRemoved, ask) in pods:
                    yield index
                case Noted(cause=StartedUp(job=job)) if (NodeReady, job) in jobs:
                    yield index
                case Noted(cause=PodsTerminating(job=job)) if {(NodeDraining, job), (NodeRemoved, job)} & jobs:
                    yield index
