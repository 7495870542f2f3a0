"""Why the pending asks waited, over a whole run, with each ask under one reason."""

import math
from collections import Counter
from collections.abc import Mapping
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

from ...run import Run
from ...simulation.events import AsksSubmitted
from ...simulation.reasons import Question
from ...simulation.reasons.pending import LackOfRoom, NextInLine
from ...simulation.state import JobState
from .answer import at_most
from .asks import why_pending
from .no_node import NoNode
from .outlook import pending_changes, stops_being_pending
from .replay import Replay

SPANS = 1500
"""A run with more than twice as many instants is read at two in each of so many equal spans."""
_FEWEST_SPANS, _MOST_JOB_READINGS = 150, 150_000
"""A reading takes time for each job, so a run with many jobs has fewer spans."""


class Wait(NamedTuple):
    question: Question
    code: str


NEXT_IN_LINE = Wait(Question.PENDING, NextInLine.code)
"""Inside an instant, for the asks that arrive and stop being pending in it."""
UNREAD = Wait(Question.PENDING, "unread")
"""For a job that has begun to wait since the last reading of a long run."""

Reading = dict[str, Counter[Wait]]
"""The pending asks of each job."""


def read_waits(run: Run) -> dict[int, Reading]:
    """By tick, from 0 to the end.

    An ask counts under its first reason by rank. If that is a lack of room and there is an autoscaler, it counts under
    the reason that no node has come.
    """
    replay, found = Replay(run), dict[int, Reading]()
    for time, pending in _moments(run).items():
        found[time] = {}
        if pending:
            replay.play_to(time)
            found[time] = _waits(replay)
    return found


def totals(reading: Reading) -> Counter[Wait]:
    total = Counter[Wait]()
    for waits in reading.values():
        total.update(waits)
    return total


def waits_by_position(run: Run, readings: Mapping[int, Reading]) -> dict[Wait, dict[int, int]]:
    """Each reason's asks at each position of the log where their number changes. They add up to the asks pending.

    From one reading to the next, a job's asks keep their reasons, and those that arrive join them.
    """
    steps: dict[Wait, dict[int, int]] = {}
    now, total, position = dict[str, Counter[Wait]](), Counter[Wait](), 0

    def add(job: str, wait: Wait, asks: int) -> None:
        if asks:
            now.setdefault(job, Counter())[wait] += asks
            total[wait] += asks
            steps.setdefault(wait, {})[position] = total[wait]

    for time, group in groupby(run.events, attrgetter("time")):
        instant, reading = list(group), readings.get(time)
        leaving = {event.ask for event in instant if stops_being_pending(event)}
        newest = next((event.asks.start for event in instant if isinstance(event, AsksSubmitted)), math.inf)
        for event in instant:
            position += 1
            if isinstance(event, AsksSubmitted) and not event.placeholder:
                passing = len(leaving.intersection(event.asks))
                known = (reading or {}).get(event.job) or +now.get(event.job, Counter())
                joined = next((each for each in reversed(known) if each != NEXT_IN_LINE), UNREAD)
                add(event.job, joined, len(event.asks) - passing)
                add(event.job, NEXT_IN_LINE, passing)
            elif stops_being_pending(event):
                earlier = (wait for wait, asks in now[event.job].items() if asks and wait != NEXT_IN_LINE)
                add(event.job, NEXT_IN_LINE if event.ask >= newest else next(earlier), -1)
        for job, waits in (reading or {}).items():
            for wait in dict.fromkeys([*now[job], *waits]):
                add(job, wait, waits[wait] - now[job][wait])
    return steps


def _moments(run: Run) -> dict[int, int]:
    """With the asks pending then. In a span they are its last instant, and that at which most were pending."""
    pending, levels = 0, {0: 0}
    for time, instant in groupby(run.events, attrgetter("time")):
        levels[time] = pending = pending + sum(change for _, change in pending_changes(instant))
    levels[run.end] = pending
    count = min(max(_MOST_JOB_READINGS // (len(run.scenario.jobs) + 1), _FEWEST_SPANS), SPANS)
    if len(levels) <= 2 * count:
        return levels
    spans = (list(span) for _, span in groupby(levels.items(), lambda level: level[0] * count // run.end))
    return {0: levels[0]} | dict(level for span in spans for level in (max(span, key=itemgetter(1)), span[-1]))


def _waits(replay: Replay) -> Reading:
    held, waits = why_pending(replay, replay.pending), {job.spec.name: Counter[Wait]() for job in replay.pending}
    lacking = Counter[JobState]()
    scales = replay.simulation.root.node_autoscaler is not None
    for job, asks, reason in at_most(replay.pending, held, for_each_code=False):
        if scales and isinstance(reason, LackOfRoom):
            lacking[job] += asks
        else:
            waits[job.spec.name][Wait(Question.PENDING, reason.code)] += asks
    for job, asks, reason in at_most(lacking, NoNode(replay).of(held) if lacking else (), for_each_code=False):
        waits[job.spec.name][Wait(Question.NO_NODE, reason.code)] += asks
    return waits
