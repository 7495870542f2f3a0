"""The answers about pods that wait for admission, and about those that have been admitted and are still pending."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import groupby
from operator import attrgetter

from ...notation.phrases import verb
from ...run import Run
from ...simulation.events import AskEnded, AsksHeld, WorkloadEvicted
from ...simulation.reasons import JobReason
from ...simulation.reasons.no_node import HeldByAdmission
from ...simulation.state import JobState
from .outlook import ends_of_waits, exact_time, pending_changes, position_after, time_span
from .replay import Replay

_MOST_WORKLOADS = 50
"""Only this many of the workloads that are asked about are looked at closely: those that have waited longest."""


class AdmissionAnswers:
    """For some jobs at one moment. Without admission there are none."""

    def __init__(self, replay: Replay, jobs: Collection[JobState]) -> None:
        self._admission, self._held = replay.admission, replay.held(jobs)
        self._created = Counter({job: replay.pending[job] - len(job.uncreated) for job in jobs})
        self._longest = sorted(self._held, key=lambda each: next(iter(each.job.uncreated)).id)[:_MOST_WORKLOADS]

    def circumstances(self) -> Iterator[JobReason]:
        if self._admission:
            yield from self._admission.circumstances(self._longest)
            yield from self._admission.admitted_but_pending(+self._created)

    def no_node(self) -> Iterator[JobReason]:
        return (each._replace(reason=HeldByAdmission()) for each in self._held)

    def no_preemption(self) -> Iterator[JobReason]:
        yield from self._admission.why_no_preemption(self._longest) if self._admission else ()


def when_admitted(run: Run, time: int, jobs: Collection[str], pending: int) -> str:
    """A sentence with a space after it, or nothing if none of the jobs' pods waits for admission at that time."""
    position, held, admitted_at = position_after(run, time), set[int](), list[int]()
    for event in run.events[:position]:
        if isinstance(event, AsksHeld) and event.job in jobs:
            (held.update if event.held else held.difference_update)(event.asks)
        elif isinstance(event, AskEnded):
            held.discard(event.ask)
    if not (count := len(held)):
        return ""
    for event in run.events[position:]:
        if isinstance(event, AsksHeld) and not event.held:
            admitted_at += [event.time] * len(held.intersection(event.asks))
            held.difference_update(event.asks)
    system, them = run.scenario.admission.policy.title, verb(count, "it", "them")
    holds = f"{system} has not admitted {them if count == pending else f'{count:,} of them'}"
    if not admitted_at:
        return f"{holds}, and does not do so in this run. "
    some = f"admits {len(admitted_at):,} of those" if held else "does so"
    return f"{holds} yet, and {some} {time_span(admitted_at)}. "


def after_eviction(run: Run, time: int, jobs: Collection[str], pending: int) -> str:
    """A sentence with a space before it, or nothing unless an eviction ends some of the pending pods' waits."""
    later = run.events[position_after(run, time) :]
    ended_at = {event.time for event in ends_of_waits(later, jobs) if isinstance(event, AskEnded)}
    evictions = (each for each in later if isinstance(each, WorkloadEvicted) and each.time in ended_at)
    if not (eviction := next((each for each in evictions if any(job in jobs for job in each.jobs)), None)):
        return ""
    evicts = (
        f" {run.scenario.admission.policy.title} evicts workload {eviction.workload} at {exact_time(eviction.time)}"
    )
    for moment, instant in groupby(later, attrgetter("time")):
        pending += sum(change for job, change in pending_changes(instant) if job in jobs)
        if not pending and moment >= eviction.time:
            sequel = f", and the first time after that when no pod is pending is {exact_time(moment)}"
            return f"{evicts}{sequel if moment > eviction.time else ''}."
    return f"{evicts}, and pods are pending from then until the run ends."
