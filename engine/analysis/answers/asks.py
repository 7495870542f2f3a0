"""The three questions about pending asks."""

from collections.abc import Collection, Iterator

from ...notation.durations import TICKS_PER_SECOND
from ...simulation.reasons import Held, Question
from ...simulation.reasons.pending import SchedulerDown
from ...simulation.state import JobState
from .answer import Answer, answers_for_asks, at_most
from .no_node import NoNode
from .passing import passed_over
from .replay import Replay
from .restarts import half_started

WEIGHTIEST_FIRST = (
    "never_fits",
    "scheduler_down",
    "max_applications",
    "victim_leaving",
    "phantom_usage",
    "queue_max",
    "node_reserved",
    "fragmented",
    "no_room",
    "gang_incomplete",
)
"""The codes that say why an ask is pending. Each would keep it waiting even if those after it were cured."""


def why_pending(replay: Replay, jobs: Collection[JobState]) -> list[Held]:
    """The weightiest first."""
    held = list(replay.scheduler.why_pending(jobs))
    if back_at := replay.scheduler_back_at:
        held += [Held(job, replay.pending[job], SchedulerDown(back_at / TICKS_PER_SECOND)) for job in jobs]
    return sorted(at_most(replay.pending, held), key=lambda each: WEIGHTIEST_FIRST.index(each.reason.code))


def explain_asks(replay: Replay, jobs: Collection[JobState]) -> Iterator[Answer]:
    pending = why_pending(replay, jobs)
    yield from answers_for_asks(
        Question.PENDING, [*pending, *passed_over(replay, pending), *half_started(replay, pending)]
    )
    yield from answers_for_asks(Question.NO_NODE, NoNode(replay).of(pending))
    if not replay.scheduler_back_at:
        no_preemption = at_most(replay.pending, replay.scheduler.why_no_preemption(jobs, replay.now))
        yield from answers_for_asks(Question.NO_PREEMPTION, no_preemption)
