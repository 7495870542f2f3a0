"""The three questions about pending asks."""

from collections.abc import Iterator, Sequence

from ...scenario.durations import TICKS_PER_SECOND
from ...simulation.reasons import Held, Question, SchedulerDown
from ...simulation.state import JobState
from .answer import Answer, answers_for_asks, at_most
from .no_node import NoNode
from .replay import Replay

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


def why_pending(replay: Replay, job: JobState) -> list[Held]:
    pending, back_at = replay.pending[job.spec.name], replay.simulation.acts.scheduler_back_at
    held = list(replay.scheduler.why_pending(job, replay.now))
    if back_at > replay.now:
        held.append(Held(job, pending, SchedulerDown(back_at / TICKS_PER_SECOND)))
    return sorted(at_most(pending, held), key=lambda each: WEIGHTIEST_FIRST.index(each.reason.code))


def explain_asks(replay: Replay, jobs: Sequence[JobState]) -> Iterator[Answer]:
    pending = {job: why_pending(replay, job) for job in jobs}
    in_order = sorted(
        (each for held in pending.values() for each in held), key=lambda each: WEIGHTIEST_FIRST.index(each.reason.code)
    )
    yield from answers_for_asks(Question.PENDING, in_order)
    no_node = NoNode(replay)
    yield from answers_for_asks(Question.NO_NODE, (each for job in jobs for each in no_node.of(job, pending[job])))
    no_preemption = (
        each
        for job in jobs
        for each in at_most(replay.pending[job.spec.name], replay.scheduler.why_no_preemption(job, replay.now))
    )
    yield from answers_for_asks(Question.NO_PREEMPTION, no_preemption)
