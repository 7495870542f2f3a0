"""Findings on workloads that wait in vain: for admission, behind a blocked head, or for nodes once admitted."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from operator import attrgetter

from ....analysis.answers.replay import Replay
from ....analysis.findings.finding import Finding, clock
from ....analysis.wording import Wording, wording_for
from ....analysis.wording.phrases import were
from ....notation.durations import ticks
from ....notation.phrases import counted, listed, verb
from ....simulation.events import Noted, WorkloadEvicted
from ....simulation.reasons import JobReason, Reason
from ..causes import PodsReadyTimeout, PreemptionLoop
from ..queue_tree import cluster_queues
from ..reasons.pending import BehindHead, ExceedsQuota, NeverAdmitted, NoFlavorMatches
from ..settings import KueueQueueSettings
from .history import AdmissionHistory, Span, merged

_MOST_STALLS = 20
"""Only this many of the times in which a StrictFIFO queue admitted nothing are looked into: the longest."""
_LONGEST_BOOT = ticks(600)
_SHORTEST_STALL = ticks(2)
"""A head that waits only for Kueue's requeue delay of a second blocks nothing."""


def stuck_in_queues(history: AdmissionHistory) -> Iterator[Finding]:
    """It replays the run, so as to ask Kueue's own checks, but only if the log shows something to ask about."""
    run, stalls = history.run, _stalls(history)
    admitted = {job for events in history.admissions.values() for event in events for job in event.jobs}
    never = [job for job, pods in history.held.items() if pods and job not in admitted]
    if not (stalls or never):
        return
    replay, words, blocked = Replay(run), wording_for(run.scenario), dict[str, tuple[int, Finding]]()
    for time, queue, (start, end) in sorted(stalls):
        replay.play_to(time)
        held = replay.not_created([job for job in replay.pending if job.spec.queue == queue])
        fitting = [each for each in held if isinstance(each.reason, BehindHead) and each.reason.would_fit]
        if fitting and end - start > blocked.get(queue, (0,))[0]:
            blocked[queue] = end - start, _blocked_head(fitting, time, (start, end), words)
    if never:
        replay.play_to(run.end)
        yield from _never_admitted(history, replay.not_created([replay.cluster.jobs[job] for job in never]))
    yield from (finding for _, finding in sorted(blocked.values(), key=lambda each: -each[0]))


def _stalls(history: AdmissionHistory) -> list[tuple[int, str, Span]]:
    """The spans in which a StrictFIFO queue had work waiting and admitted none, each with its last eventful moment."""
    run, waits = history.run, defaultdict[str, list[Span]](list)
    queues = cluster_queues(run.scenario).items()
    strict = {path for path, queue in queues if KueueQueueSettings.of(queue).queueing_strategy == "StrictFIFO"}
    for job, spans in history.waits.items():
        if (path := history.jobs[job].queue) in strict:
            waits[path] += spans
    stalls: list[tuple[str, Span]] = []
    for path, spans in waits.items():
        times = [event.time for event in history.admissions[path]]
        for start, end in merged(spans):
            between = times[bisect_right(times, start) : bisect_right(times, end - 1)]
            stalls += [(path, span) for span in pairwise([start, *between, end]) if span[1] - span[0] > _SHORTEST_STALL]
    longest = sorted(stalls, key=lambda each: each[1][0] - each[1][1])[:_MOST_STALLS]
    last = (bisect_right(run.events, end - 1, key=attrgetter("time")) - 1 for _, (_, end) in longest)
    return [(run.events[index].time, *stall) for index, stall in zip(last, longest, strict=True)]


def _blocked_head(fitting: list[JobReason], time: int, stall: Span, words: Wording) -> Finding:
    reason, jobs = fitting[0].reason, list(dict.fromkeys(each.job.spec.name for each in fitting))
    assert isinstance(reason, BehindHead)
    cause = f" As for {reason.head}: {words.sentences(reason.head_waits_for)}" if reason.head_waits_for else ""
    text = (
        f"The queue is StrictFIFO, and admitted nothing from {clock(stall[0])} to {clock(stall[1])}. At {clock(time)}, "
        f"{verb(len(jobs), 'job', 'each of the jobs')} {listed(jobs)} would have fitted the unused quota.{cause}"
    )
    title = f"Workload {reason.head} blocked the head of the line in {reason.queue}"
    return Finding("blocked_head", title, text, time, job=jobs[0], queue=reason.queue)


def _never_admitted(history: AdmissionHistory, held: Iterable[JobReason]) -> Iterator[Finding]:
    """Jobs that are kept out for the same reason make one finding."""
    firsts: dict[str, Reason] = {}
    for job, _, reason in held:
        if isinstance(reason, NeverAdmitted | NoFlavorMatches | ExceedsQuota):
            firsts.setdefault(job.spec.name, reason)
    alike, words = defaultdict[Reason, list[str]](list), wording_for(history.run.scenario)
    for name, reason in firsts.items():
        alike[reason].append(name)
    for reason, names in sorted(alike.items(), key=lambda each: -len(each[1])):
        title = f"{verb(len(names), 'Job', 'Jobs')} {listed(names, 3)} can never be admitted"
        since, queue = history.waits[names[0]][-1][0], history.jobs[names[0]].queue
        yield Finding("never_admitted", title, words.sentences(reason), since, job=names[0], queue=queue)


def timed_out(history: AdmissionHistory) -> Iterator[Finding]:
    """By queue: the workloads that held quota until waitForPodsReady evicted them."""
    evictions = defaultdict[str, list[WorkloadEvicted]](list)
    for event in history.run.events:
        if isinstance(event, WorkloadEvicted) and isinstance(event.cause, PodsReadyTimeout):
            evictions[event.queue].append(event)
    for queue, events in sorted(evictions.items(), key=lambda each: -len(each[1])):
        first, names = events[0], [name for name, _ in Counter(each.workload for each in events).most_common()]
        title = (
            f"{verb(len(names), 'Workload', 'Workloads')} {listed(names, 3)} of {queue} {were(len(names))} admitted, "
            "but not all pods became ready"
        )
        text = (
            f"That led to {counted(len(events), 'eviction')}, and until then nobody else could use the quota. At "
            f"{clock(first.time)}, {first.workload} was evicted because "
            f"{wording_for(history.run.scenario).sentences(first.cause)}"
        )
        just_before = max(first.time - ticks(1), 0)
        yield Finding("pods_not_ready", title, text, just_before, job=first.jobs[0], queue=queue)


def left_unplaced(history: AdmissionHistory) -> Iterator[Finding]:
    """By queue: the workloads that hold quota at the end, and whose pods have long waited for nodes."""
    run, tallies = history.run, history.ledger.jobs
    patience = 0 if run.scenario.duration is None else _LONGEST_BOOT
    for queue, events in history.admissions.items():
        latest = {job: event.time for event in events for job in event.jobs}
        unplaced = {
            job: tallies[job].pending - len(tallies[job].held) - tallies[job].stuck for job in latest if job in tallies
        }
        if jobs := [
            job
            for job, pods in unplaced.items()
            if pods > 0 and _unplaced_since(history, job, latest[job]) <= run.end - patience
        ]:
            pods = sum(unplaced[job] for job in jobs)
            title = f"{verb(len(jobs), 'Job', 'Jobs')} {listed(jobs, 3)} of {queue} got quota, but too few nodes"
            text = (
                f"At the end of the run, {counted(pods, 'admitted pod')} {were(pods)} still pending, and nobody else "
                "could use that quota. Kueue does not check that the pods of a workload fit on nodes."
            )
            yield Finding("admitted_unplaced", title, text, run.end, job=jobs[0], queue=queue)


def _unplaced_since(history: AdmissionHistory, job: str, admitted_at: int) -> int:
    return max(admitted_at, next(reversed(history.ledger.jobs[job].unstarted.values()), 0))


def preemption_loops(history: AdmissionHistory) -> Iterator[Finding]:
    notes = (event for event in history.run.events if isinstance(event, Noted))
    if loops := [(note.time, note.cause) for note in notes if isinstance(note.cause, PreemptionLoop)]:
        (time, first), names = loops[0], list(dict.fromkeys(loop.workload for _, loop in loops))
        title = f"{verb(len(names), 'Workload', 'Workloads')} {listed(names, 3)} preempted others again and again"
        text = f"This began at {clock(time)}. {wording_for(history.run.scenario).sentences(first)}"
        yield Finding("preemption_loop", title, text, time, job=first.job, queue=first.queue)
