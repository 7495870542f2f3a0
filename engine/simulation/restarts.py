"""What an ask keeps of its work when it is stopped, and how a stopped application is submitted again."""

from collections import Counter, defaultdict
from dataclasses import replace

from ..notation.durations import TICKS_PER_SECOND, ticks
from .state import Application, Arrival, Ask, JobState


def roll_back(ask: Ask, now: int) -> int | None:
    """Take the ask back to its last checkpoint, so that its runtime is what a successor has to do.

    Returns the ticks of work that are lost, or None if that is simply all its time on the node.
    """
    job, since = ask.job, ask.working_since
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
            left[ask.job].append(ask.runtime)
    again = replace(application, submitted_at=None, arrivals=[], asks={})
    delay = time - min(arrival.time for arrival in application.arrivals)
    for arrival in application.arrivals:
        runtimes = left.get(arrival.job, arrival.runtimes)
        again.arrivals.append(Arrival(arrival.time + delay, arrival.job, again, runtimes))
    return again.arrivals
