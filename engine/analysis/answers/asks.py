"""The three questions about pending asks."""

from collections.abc import Collection, Iterator
from typing import cast

from ...notation.durations import TICKS_PER_SECOND
from ...simulation.reasons import JobReason, Question
from ...simulation.reasons.pending import Blocker, SchedulerDown
from ...simulation.state import JobState
from ..wording import Wording
from .answer import Answer, answers_for_asks, at_most
from .no_node import NoNode
from .passing import passed_over
from .replay import Replay
from .restarts import half_started


def why_pending(replay: Replay, jobs: Collection[JobState]) -> list[JobReason]:
    """In the order of their ranks."""
    held = list(replay.scheduler.why_pending(jobs))
    if back_at := replay.scheduler_back_at:
        held += [JobReason(job, replay.pending[job], SchedulerDown(back_at / TICKS_PER_SECOND)) for job in jobs]
    return sorted(at_most(replay.pending, held), key=lambda each: cast(Blocker, each.reason).rank)


def explain_asks(replay: Replay, jobs: Collection[JobState], words: Wording) -> Iterator[Answer]:
    pending = why_pending(replay, jobs)
    further = [*passed_over(replay, pending), *half_started(replay, pending)]
    yield from answers_for_asks(Question.PENDING, [*pending, *further], words)
    yield from answers_for_asks(Question.NO_NODE, NoNode(replay).of(pending), words)
    if not replay.scheduler_back_at:
        no_preemption = at_most(replay.pending, replay.scheduler.why_no_preemption(jobs, replay.now))
        yield from answers_for_asks(Question.NO_PREEMPTION, no_preemption, words)
