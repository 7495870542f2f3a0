"""What an ask keeps of its work when it is stopped, and how a whole application stops and starts again."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace

from msgspec import structs

from ..notation.durations import TICKS_PER_SECOND, ticks
from .causes import ApplicationStopped, RendezvousTimedOut
from .clock import Agenda
from .events import Noted, Outcome
from .log import ClusterLog
from .state import Application, Arrival, Ask, JobState


def roll_back(ask: Ask, now: int) -> int | None:
    """Take the ask back to its last checkpoint, so that its runtime is what a successor has to do.

    Returns the ticks of work that are lost, or None if that is simply all its time on the node.
    """
    job, since = ask.job.listed, ask.working_since
    if ask.placeholder or not ask.node:
        return None
    ask.working_since = None
    elapsed = saved = 0 if since is None else now - since
    every = job.spec.checkpoint_every
    saved -= elapsed % ticks(every) if every else elapsed
    if ask.runtime is not None:  # One that has completed is covered by the first checkpoint after its end.
        elapsed, saved = min(elapsed, ask.runtime), min(saved, ask.runtime)
        ask.runtime -= saved
    if saved:
        ask.application.checkpointed, job.wasted_attempts = True, 0
    else:
        job.wasted_attempts += 1
    return elapsed - saved if every or job.spec.stops_as_a_whole or ask.ended else None


def roll_back_finished(application: Application, now: int) -> tuple[tuple[str, float], ...]:
    """Returns the seconds that each job's completed asks lose."""
    lost = Counter[str]()
    for ask in application.asks or ():
        if ask.ended and ask.working_since is not None:
            lost[ask.job.spec.name] += roll_back(ask, now) or 0
    return tuple((job, time / TICKS_PER_SECOND) for job, time in lost.items())


def resubmit(application: Application, time: int) -> list[Arrival]:
    """The arrivals of a new application whose jobs arrive as far apart as before. Roll its asks back first."""
    left: dict[JobState, list[int | None]] = defaultdict(list)
    for ask in application.asks or ():
        if ask.job.spec.checkpoint_every:
            left[ask.job.listed].append(ask.runtime)
    again = replace(application, submitted_at=None, arrivals=[], asks={})
    delay = time - min(arrival.time for arrival in application.arrivals)
    for arrival in application.arrivals:
        runtimes = left.get(arrival.job, arrival.runtimes)
        again.arrivals.append(Arrival(arrival.time + delay, arrival.job, again, runtimes))
    return again.arrivals


def stop_application(
    application: Application, cause: ApplicationStopped, agenda: Agenda, log: ClusterLog, end: Callable[..., None]
) -> None:
    """`end` ends one ask."""
    now = agenda.clock.now
    end_application(application, live_asks(application), cause, now, log, end)
    backoff = ticks(cause.backoff) if isinstance(cause, RendezvousTimedOut) else 0
    for arrival in resubmit(application, now + backoff) if cause.restarts else ():
        agenda.at(arrival.time).arrivals.append(arrival)
    application.stopped, application.restarts, application.asks = True, cause.restarts, None


def end_application(
    application: Application,
    live: list[Ask],
    cause: ApplicationStopped,
    now: int,
    log: ClusterLog,
    end: Callable[..., None],
) -> None:
    """Log what it loses, and end its live asks."""
    finished = roll_back_finished(application, now)
    losses = {ask: roll_back(ask, now) for ask in live}
    log.record(Noted(now, structs.replace(cause, finished=finished, checkpointed=application.checkpointed)))
    for ask, lost in losses.items():
        if cause.restarts:
            end(ask, Outcome.RESTARTED, lost=lost)
        else:  # Unlike a cancellation that was asked for, this one wastes the work.
            end(ask, Outcome.CANCELLED, lost=now - ask.started_at if lost is None and ask.node else lost)


def live_asks(application: Application) -> list[Ask]:
    jobs = (variant for job in application.jobs for variant in job.with_variants())
    return [ask for job in jobs for ask in (*job.asks, *job.uncreated) if ask.application is application]
