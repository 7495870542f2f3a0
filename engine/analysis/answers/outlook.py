"""What the finished run knows of a moment: when its pending asks start, and when its nodes go."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import TypeGuard

from ...notation.durations import TICKS_PER_SECOND, format_duration
from ...notation.phrases import capitalised, counted, listed, verb
from ...run import Run
from ...simulation.causes import ApplicationStopped, JobFailed
from ...simulation.events import AskEnded, AskPlaced, AsksSubmitted, Event, NodeLaunched, NodeRemoved, Noted, Outcome
from ...simulation.state import JobState
from ..wording import Wording
from ..wording.phrases import are, moments

_FATES = {Outcome.RESTARTED: "replaced"}


def exact_time(time: int) -> str:
    return format_duration(time / TICKS_PER_SECOND)


def position_after(run: Run, time: int) -> int:
    """How many events have happened once that instant is over."""
    return bisect_right(run.events, time, key=attrgetter("time"))


def ends_of_waits(events: Sequence[Event], jobs: Collection[str]) -> list[AskPlaced | AskEnded]:
    """How those of the jobs' asks that were pending before these events start, or end without starting."""
    newest = next((event.asks.start for event in events if isinstance(event, AsksSubmitted)), None)
    return [
        event
        for event in events
        if stops_being_pending(event) and event.job in jobs and (newest is None or event.ask < newest)
    ]


def removals(events: Sequence[Event]) -> dict[str, NodeRemoved]:
    """Of the nodes that were up before these events."""
    new = {event.node for event in events if isinstance(event, NodeLaunched)}
    return {event.node: event for event in events if isinstance(event, NodeRemoved) and event.node not in new}


def when_asks_start(run: Run, time: int, jobs: Collection[str], pending: int, noun: str) -> str:
    left = ends_of_waits(run.events[position_after(run, time) :], jobs)
    starts = [event.time for event in left if isinstance(event, AskPlaced)]
    endings = Counter(_FATES.get(event.outcome, event.outcome.value) for event in left if isinstance(event, AskEnded))
    parts = [f"{_share(len(starts), pending, noun, 'starts', 'start')} {time_span(starts)}"] if starts else []
    parts += [f"{_share(count, pending, noun)} {outcome} before starting" for outcome, count in endings.items()]
    if waiting := pending - len(left):
        parts.append(f"{_share(waiting, pending, noun)} still pending when the run ends at {exact_time(run.end)}")
    return _joined(parts)


def instead_of_pending(run: Run, time: int, jobs: Collection[str]) -> str:
    """What has become of the jobs' asks so far, and when some next have to wait."""
    position, tally = position_after(run, time), Counter[str]()
    for event in run.events[:position]:
        if isinstance(event, AskPlaced | AskEnded) and event.job in jobs and not event.placeholder:
            tally["running"] += 0 if event.stuck else 1 if isinstance(event, AskPlaced) else -(event.node is not None)
            if isinstance(event, AskEnded):
                tally[event.outcome.value] += 1
    parts = [f"{count:,} {_in_state(state, count)}" for state, count in tally.items() if count]
    so_far = f"So far, {listed(parts, len(parts))}." if parts else "None has been submitted yet."
    pending = 0
    for later, instant in groupby(run.events[position:], attrgetter("time")):
        pending += sum(change for job, change in pending_changes(instant) if job in jobs)
        if pending:
            return f"{so_far} The next time that any has to wait is {exact_time(later)}."
    return f"{so_far} None has to wait later in the run."


def restarts_so_far(run: Run, time: int, jobs: Collection[JobState], words: Wording) -> str:
    """A sentence with a space before it, or nothing if none of the jobs' applications has stopped."""
    applications = {job.spec.application for job in jobs} - {None}
    names = {job.spec.name for job in jobs} | {job.name for job in run.scenario.jobs if job.application in applications}
    stops = [
        event
        for event in run.events[: position_after(run, time)]
        if isinstance(event, Noted)
        and isinstance(event.cause, ApplicationStopped | JobFailed)
        and event.cause.job in names
    ]
    if not stops:
        return ""
    when = exact_time(stops[-1].time)
    count = f"once, at {when}" if len(stops) == 1 else f"{len(stops):,} times, most recently at {when}"
    return f" Its work has been stopped {count}. {words.describe(stops[-1].cause)}."


def _in_state(state: str, count: int) -> str:
    if state == "running":
        return f"{are(count)} running"
    return f"{verb(count, 'has', 'have')} {'' if state == 'completed' else 'been '}{state}"


def pending_changes(events: Iterable[Event]) -> Iterator[tuple[str, int]]:
    """By job. Placeholders are not counted as pending."""
    for event in events:
        if isinstance(event, AsksSubmitted):
            if not event.placeholder:
                yield event.job, len(event.asks)
        elif stops_being_pending(event):
            yield event.job, -1


def stops_being_pending(event: Event) -> TypeGuard[AskPlaced | AskEnded]:
    if isinstance(event, AskEnded):
        return (event.node is None or event.stuck) and not event.placeholder
    return isinstance(event, AskPlaced) and not (event.placeholder or event.stuck)


def when_nodes_go(run: Run, removed: dict[str, NodeRemoved], nodes: Collection[str], words: Wording) -> str:
    going = [removed[name] for name in nodes if name in removed]
    times = [each.time for each in going]
    parts = [f"{_share(len(going), len(nodes), 'node')} removed {time_span(times)}"] if going else []
    if len(nodes) == len(going) == 1:
        parts[0] += f", because {words.describe(going[0].cause)}"
    if staying := len(nodes) - len(going):
        parts.append(f"{_share(staying, len(nodes), 'node')} still up when the run ends at {exact_time(run.end)}")
    return _joined(parts)


def _share(count: int, total: int, noun: str, singular: str = "is", plural: str = "are") -> str:
    whole = {1: f"the {noun}", 2: f"both {noun}s"}.get(total, f"all {total:,} {noun}s")
    return f"{counted(count, noun) if count < total else whole} {verb(count, singular, plural)}"


def time_span(times: Sequence[int]) -> str:
    return moments(min(times) / TICKS_PER_SECOND, max(times) / TICKS_PER_SECOND)


def _joined(parts: Sequence[str]) -> str:
    return capitalised(", and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))) + "."
