"""Whether smaller asks that came later keep starting ahead of a job's. It is read from the log, for any scheduler."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from operator import attrgetter

from ...notation.durations import TICKS_PER_SECOND
from ...scenario.model.queues import lineage
from ...simulation.events import AskPlaced, AsksSubmitted, NodeLaunched
from ...simulation.reasons import JobReason, Reason
from ...simulation.reasons.pending import Fragmented, NoRoom, PassedOver, QueueMax
from ...simulation.state import Cluster, JobState
from .replay import Replay

_MOST_JOBS = 50
"""Only this many of the jobs that are asked about are checked: those that have waited longest."""


def passed_over(replay: Replay, pending: Sequence[JobReason]) -> Iterator[JobReason]:
    """`pending` says why some jobs' asks are pending."""
    obstacles: dict[JobState, list[Reason]] = {}
    for each in pending:
        if isinstance(each.reason, NoRoom | Fragmented | QueueMax):
            obstacles.setdefault(each.job, []).append(each.reason)
    if not obstacles:
        return
    events = replay.simulation.events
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
