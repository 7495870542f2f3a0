"""The three questions about pending asks."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, partial
from operator import attrgetter
from typing import cast

from ...notation.durations import TICKS_PER_SECOND
from ...registry import Feature
from ...scenario.model.queues import lineage
from ...simulation.cluster import Cluster
from ...simulation.events import AskPlaced, AsksSubmitted, NodeLaunched
from ...simulation.policies import NodeTally
from ...simulation.reasons import JobReason, Question, Reason
from ...simulation.reasons.not_created import Gated, OtherScheduler, Stuck
from ...simulation.reasons.pending import (
    Blocker,
    Fragmented,
    HalfStarted,
    HalfStartedJob,
    LackOfRoom,
    NeverFits,
    NoRoom,
    PassedOver,
    QueueMax,
    SchedulerDown,
)
from ...simulation.rendezvous import size_of
from ...simulation.state import Application, Ask, JobState
from ..wording import Wording
from .admission import AdmissionAnswers
from .answer import Answer, answers_for_asks, at_most
from .no_node import NoNode
from .replay import Replay

_MOST_JOBS = 50
"""Only this many of the jobs that are asked about are checked: those that have waited longest."""


def why_pending(replay: Replay, jobs: Collection[JobState]) -> list[JobReason]:
    """In the order of their ranks."""
    unplaced = {job: asks for job in jobs if (asks := sum(not ask.node for ask in job.asks))}
    held = [*replay.scheduler.why_pending(unplaced), *_not_scheduling(replay, jobs)]
    if back_at := replay.scheduler_back_at:
        held += [JobReason(job, asks, SchedulerDown(back_at / TICKS_PER_SECOND)) for job, asks in unplaced.items()]
    return sorted(at_most(replay.pending, held), key=lambda each: cast(Blocker, each.reason).rank)


def _not_scheduling(replay: Replay, jobs: Collection[JobState]) -> Iterator[JobReason]:
    yield from replay.not_created(jobs)
    for job in jobs if replay.cluster.scenario.has(Feature.PODS) else ():
        if gates := job.spec.scheduling_gates:
            yield JobReason(job, sum(not ask.node for ask in job.asks), Gated(gates))
        if scheduler := job.spec.other_scheduler:
            yield JobReason(job, sum(not ask.node for ask in job.asks), OtherScheduler(scheduler))
        if job.is_stuck:
            yield JobReason(job, sum(ask.starting for ask in job.asks), Stuck(job.spec.name, job.spec.stuck or ""))


def explain_asks(replay: Replay, jobs: Collection[JobState], words: Wording) -> Iterator[Answer]:
    pending, admission = why_pending(replay, jobs), AdmissionAnswers(replay, jobs)
    further = [*_ruled_out(replay, pending), *_passed_over(replay, pending), *_half_started(replay, pending)]
    yield from answers_for_asks(Question.PENDING, [*pending, *further, *admission.circumstances()], words)
    yield from answers_for_asks(Question.NO_NODE, [*admission.no_node(), *NoNode(replay).of(pending)], words)
    yield from answers_for_asks(Question.NO_PREEMPTION, admission.no_preemption(), words)
    if not replay.scheduler_back_at:
        no_preemption = at_most(replay.pending, replay.scheduler.why_no_preemption(jobs, replay.now))
        yield from answers_for_asks(Question.NO_PREEMPTION, no_preemption, words)


def _ruled_out(replay: Replay, pending: Sequence[JobReason]) -> Iterable[JobReason]:
    if not isinstance(replay.scheduler, NodeTally) or replay.scheduler_back_at:
        return ()
    jobs = dict.fromkeys(each.job for each in pending if isinstance(each.reason, LackOfRoom | NeverFits))
    longest = sorted(jobs, key=lambda job: next((ask.id for ask in job.asks if ask.node is None), 0))[:_MOST_JOBS]
    return at_most(replay.pending, replay.scheduler.why_ruled_out(dict.fromkeys(longest)))


def _passed_over(replay: Replay, pending: Sequence[JobReason]) -> Iterator[JobReason]:
    """Whether smaller asks that came later keep starting ahead of a job's. It reads the log, for any scheduler."""
    obstacles: dict[JobState, list[Reason]] = {}
    for each in pending:
        if isinstance(each.reason, NoRoom | Fragmented | QueueMax):
            obstacles.setdefault(each.job, []).append(each.reason)
    if not obstacles:
        return
    events = replay.events
    placed = sorted((each for each in events if isinstance(each, AskPlaced)), key=attrgetter("ask"))
    submissions = [each for each in events if isinstance(each, AsksSubmitted) and each.asks]
    pool_of = {each.node: each.pool for each in events if isinstance(each, NodeLaunched)}
    oldest = {job: min(ask.id for ask in job.asks if ask.node is None) for job in obstacles}
    for job in sorted(obstacles, key=oldest.__getitem__)[:_MOST_JOBS]:
        takes_its_room = cache(partial(_takes_room, replay.cluster, job, obstacles[job]))
        later = placed[bisect_right(placed, oldest[job], key=attrgetter("ask")) :]
        passers = [each for each in later if not each.placeholder and takes_its_room(each.job, pool_of[each.node])]
        if len(times := {each.time for each in passers}) > 1:
            arrival = submissions[bisect_right(submissions, oldest[job], key=lambda each: each.asks.start) - 1]
            counts = tuple(Counter(each.job for each in passers).most_common())
            short = tuple(dict.fromkeys(name for reason in obstacles[job] for name in _short_of(reason)))
            reason = PassedOver(arrival.time / TICKS_PER_SECOND, counts, max(times) / TICKS_PER_SECOND, short)
            yield JobReason(job, replay.pending[job], reason)


def _takes_room(cluster: Cluster, job: JobState, obstacles: list[Reason], passer: str, pool: str | None) -> bool:
    """Whether an ask of the passer, on a node of that pool, takes some of what the job lacks and needs less of it."""
    other = cluster.jobs[passer].spec
    if other is job.spec:
        return False
    together = job.spec.count if _starts_whole(cluster, job) else 1
    for reason in obstacles:
        if isinstance(reason, QueueMax):
            short = [limit.resource for limit in reason.limits if limit.queue in lineage(other.queue)]
        elif any(pool == (None if each.is_head else each.spec.name) for each in job.shape.pools):
            short = _short_of(reason)
        else:
            continue
        if any(0 < other.resources.get(name, 0) < job.spec.resources.get(name, 0) * together for name in short):
            return True
    return False


def _starts_whole(cluster: Cluster, job: JobState) -> bool:
    """A gang is not among these: it holds on to whatever room its placeholders get."""
    return bool(job.spec.placement_group) and cluster.scenario.reads(type(job.spec).model_fields["placement_group"])


def _short_of(reason: Reason) -> list[str]:
    match reason:
        case QueueMax():
            return [limit.resource for limit in reason.limits]
        case Fragmented():
            pairs = zip(reason.asked, reason.most_on_one, strict=True)
            return [name for (name, needs), (_, has) in pairs if has < needs] or [name for name, _ in reason.asked]
        case NoRoom():
            return [name for name, _ in reason.asked]
    return []


def _half_started(replay: Replay, pending: Sequence[JobReason]) -> Iterator[JobReason]:
    """Whether room that a job needs is held by an application that cannot work until all its asks run."""
    idle: dict[Application, list[Ask]] = {}
    for node in replay.cluster.nodes():
        for ask in node.asks:
            if ask.job.spec.stops_as_a_whole and ask.working_since is None and not ask.placeholder:
                idle.setdefault(ask.application, []).append(ask)
    holders: dict[JobState, dict[HalfStartedJob, None]] = {}
    for each in pending:
        for application, ranks in idle.items():
            if each.job.listed in application.jobs or _is_in_the_way(ranks, each):
                holder = HalfStartedJob(application.name, ranks[0].job.spec.name, len(ranks), size_of(application))
                holders.setdefault(each.job, {})[holder] = None
    return (JobReason(job, replay.pending[job], HalfStarted(tuple(found))) for job, found in holders.items())


def _is_in_the_way(ranks: Sequence[Ask], held: JobReason) -> bool:
    match held.reason:
        case QueueMax(limits=limits):
            return any(
                limit.queue in lineage(rank.job.spec.queue) and rank.job.spec.resources.get(limit.resource)
                for limit in limits
                for rank in ranks
            )
        case NoRoom(asked=asked) | Fragmented(asked=asked):
            usable = (rank for rank in ranks if rank.node and rank.node.pool in held.job.shape.pools)
            return any(rank.job.spec.resources.get(name) for rank in usable for name, _ in asked)
    return False
