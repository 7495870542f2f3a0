"""What jobs that stop as a whole add to an answer: room that is held without working, and restarts."""

from collections.abc import Collection, Iterator, Sequence

from ...run import Run
from ...scenario.model.queues import lineage
from ...simulation.causes import ApplicationStopped
from ...simulation.events import Noted
from ...simulation.reasons import JobReason
from ...simulation.reasons.pending import Fragmented, HalfStarted, HalfStartedJob, NoRoom, QueueMax
from ...simulation.rendezvous import size_of
from ...simulation.state import Application, Ask, JobState
from ..wording import Wording
from .outlook import exact_time, position_after
from .replay import Replay


def half_started(replay: Replay, pending: Sequence[JobReason]) -> Iterator[JobReason]:
    """`pending` says why some jobs' asks are pending."""
    idle: dict[Application, list[Ask]] = {}
    for node in replay.cluster.nodes():
        for ask in node.asks:
            if ask.job.spec.stops_as_a_whole and ask.working_since is None and not ask.placeholder:
                idle.setdefault(ask.application, []).append(ask)
    holders: dict[JobState, dict[HalfStartedJob, None]] = {}
    for each in pending:
        for application, ranks in idle.items():
            if each.job in application.jobs or _is_in_the_way(ranks, each):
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


def restarts_so_far(run: Run, time: int, jobs: Collection[JobState], words: Wording) -> str:
    """A sentence with a space before it, or nothing if none of the jobs' applications has stopped."""
    applications = {job.spec.application for job in jobs} - {None}
    names = {job.spec.name for job in jobs} | {job.name for job in run.scenario.jobs if job.application in applications}
    stops = [
        event
        for event in run.events[: position_after(run, time)]
        if isinstance(event, Noted) and isinstance(event.cause, ApplicationStopped) and event.cause.job in names
    ]
    if not stops:
        return ""
    when = exact_time(stops[-1].time)
    count = f"once, at {when}" if len(stops) == 1 else f"{len(stops):,} times, most recently at {when}"
    return f" Its work has been stopped {count}. {words.describe(stops[-1].cause)}."
