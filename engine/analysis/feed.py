"""The event log in plain words. Similar events of one instant make one entry."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import filterfalse, groupby, takewhile

from ..registry import Feature
from ..run import ChildRun, Run
from ..scenario.model.actions import (
    Action,
)
from ..simulation.action_outcomes import outcome_of
from ..simulation.causes import AtStart
from ..simulation.events import (
    ActionTaken,
    AskPreempted,
    AsksHeld,
    AsksSubmitted,
    ChildClusterEvent,
    Event,
    NodeIsPod,
    NodeLaunched,
    NodeReady,
    Noted,
    WorkloadAdmitted,
    WorkloadEvicted,
    WorkloadQueued,
)
from .child_feed import said_by_children
from .feed_entries import Entry, EntryWriter, Kind

__all__ = ["Entry", "Kind", "feed", "opening"]


def feed(run: Run, part: range | None = None) -> list[Entry]:
    """Every entry of a run, or of some whole instants of its log, in the order of their first events."""
    log, writer, entries = run.events, EntryWriter(run.scenario), []
    part = range(len(log)) if part is None else part
    shown = _shown(log, part)
    if run.children:
        shown = filterfalse(set(said_by_children(run, part)).__contains__, shown)
    has_admission = run.scenario.has(Feature.ADMISSION)
    for _, instant in groupby(shown, key=lambda index: log[index].time):
        groups: dict[object, list[int]] = {}
        for index in _without_covered_workloads(log, list(instant)) if has_admission else instant:
            groups.setdefault(index if _action_at(log, index) else writer.group_of(log[index]), []).append(index)
        for group in groups.values():
            if action := _action_at(log, group[0]):
                entries.append(writer.action_entry(action, log[group[0]], group))
            else:
                entries.append(writer.entry([log[index] for index in group], group))
    if run.children:
        entries += (entry for view in run.children.values() for entry in _of_child(view, part))
        entries.sort(key=lambda entry: entry.events[0])
    return entries


def _of_child(view: ChildRun, part: range) -> Iterator[Entry]:
    """Its entries, as entries of its parent's feed."""
    child, scenario = view.child, view.parent.scenario
    queue = scenario.groups().of(next(job for job in scenario.jobs if job.name == child.pods.head))
    for entry in feed(view, range(bisect_left(view.positions, part.start), bisect_left(view.positions, part.stop))):
        names_it = hasattr(getattr(view.events[entry.events[0]], "cause", None), "cluster")
        text = entry.text if names_it else f"Ray cluster {child.name}: {entry.text}"
        indexes, pool = [view.positions[index] for index in entry.events], entry.pool and f"{child.name}/{entry.pool}"
        yield Entry(entry.time, entry.kind, text, indexes, queue, entry.job, pool, child.name)


def opening(log: Sequence[Event]) -> int:
    """How many events it takes to set up the initial nodes, before anything is decided."""
    initial = takewhile(lambda event: isinstance(event, NodeLaunched) and isinstance(event.cause, AtStart), log)
    return min(2 * len(list(initial)), len(log))  # All are launched, and then all become ready.


def _shown(log: Sequence[Event], part: range) -> Iterator[int]:
    """Some events are covered by another's entry.

    An initial node's boot is covered by its launch, a requeued ask by the end of the ask that it replaces, and an
    action by the note of its outcome.
    """
    start = opening(log)
    for index, event in zip(part, log[part.start : part.stop], strict=True):
        if isinstance(event, ChildClusterEvent | NodeIsPod) or (isinstance(event, AsksSubmitted) and event.requeued):
            continue
        if isinstance(event, ActionTaken) and index + 1 < len(log) and outcome_of(event, log[index + 1]):
            continue
        if index >= start or not isinstance(event, NodeReady):
            yield index


def _without_covered_workloads(log: Sequence[Event], instant: list[int]) -> Iterator[int]:
    """A workload that is admitted at once does not wait, and one whose pods are preempted has their entry."""
    events = [log[index] for index in instant]
    admitted = {event.workload for event in events if isinstance(event, WorkloadAdmitted)}
    preemptions = {event.cause for event in events if isinstance(event, AskPreempted)}
    for index, event in zip(instant, events, strict=True):
        match event:
            case WorkloadQueued() if event.workload in admitted:
                pass
            case WorkloadEvicted() if event.cause in preemptions:
                pass
            case _ if not isinstance(event, AsksHeld):
                yield index


def _action_at(log: Sequence[Event], index: int) -> Action | None:
    """The action that an event is, or whose outcome it notes."""
    event = log[index]
    if isinstance(event, Noted) and index and outcome_of(log[index - 1], event):
        event = log[index - 1]
    return event.action if isinstance(event, ActionTaken) else None
