"""Why the pending asks waited, over a whole run, with each ask under one reason."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

from ...run import Run
from ...simulation.reasons import Held, Question
from ...simulation.state import JobState
from .asks import why_pending
from .no_node import LACK_OF_ROOM, NoNode
from .outlook import pending_changes
from .replay import Replay

SPANS = 150
"""A run with more than twice as many instants is read at two in each of so many equal spans."""


class Wait(NamedTuple):
    question: Question
    code: str


def waits_over_time(run: Run) -> dict[int, Counter[Wait]]:
    """By tick, from 0 to the end.

    An ask counts under its weightiest reason. If that is a lack of room and there is an autoscaler, it counts under
    the reason that no node has come.
    """
    replay, found = Replay(run), {}
    for time, pending in _moments(run).items():
        found[time] = Counter[Wait]()
        if pending:
            replay.play_to(time)
            found[time] = _waits(replay)
    return found


def _moments(run: Run) -> dict[int, int]:
    """With the asks pending then. In a span they are its last instant, and that at which most were pending."""
    pending, levels = 0, {0: 0}
    for time, instant in groupby(run.events, attrgetter("time")):
        levels[time] = pending = pending + sum(change for _, change in pending_changes(instant))
    levels[run.end] = pending
    if len(levels) <= 2 * SPANS:
        return levels
    spans = (list(span) for _, span in groupby(levels.items(), lambda level: level[0] * SPANS // run.end))
    return {0: levels[0]} | dict(level for span in spans for level in (max(span, key=itemgetter(1)), span[-1]))


def _waits(replay: Replay) -> Counter[Wait]:
    held, waits = why_pending(replay, replay.pending), Counter[Wait]()
    lacking = Counter[JobState]()
    scales = replay.simulation.autoscaler is not None
    for job, asks, reason in _once_each(replay.pending, held):
        if scales and reason.code in LACK_OF_ROOM:
            lacking[job] += asks
        else:
            waits[Wait(Question.PENDING, reason.code)] += asks
    for _, asks, reason in _once_each(lacking, NoNode(replay).of(held) if lacking else ()):
        waits[Wait(Question.NO_NODE, reason.code)] += asks
    return waits


def _once_each(asks: Mapping[JobState, int], held: Iterable[Held]) -> Iterator[Held]:
    """Earlier reasons take a job's asks first."""
    left = Counter(asks)
    for job, count, reason in held:
        if count := min(count, left[job]):
            left[job] -= count
            yield Held(job, count, reason)
