"""Why the pending asks waited, over a whole run, with each ask under one reason."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import cycle, groupby
from operator import attrgetter, itemgetter
from typing import Literal, NamedTuple

from ...run import ChildRun, Run
from ...simulation.events import AsksSubmitted, ChildClusterEvent, Event
from ...simulation.reasons import Question, Reason
from ...simulation.reasons.layers import HeadNotUp, StartingUp, WorkersPending
from ...simulation.reasons.pending import LackOfRoom, NextInLine
from ...simulation.state import JobState
from .answer import at_most
from .asks import why_pending
from .no_node import NoNode, Progress, progress_of
from .outlook import pending_changes, stops_being_pending
from .replay import ChildReplay, Replay

SPANS = 1500
"""A run with more than twice as many instants is read at two in each of so many equal spans."""
_FEWEST_SPANS, _MOST_JOB_READINGS = 150, 150_000
"""A reading takes time for each job, so a run with many jobs has fewer spans."""


class Wait(NamedTuple):
    question: Question
    code: str
    of: Literal["", "tasks", "workers"] = ""
    """For a child cluster's tasks: whether the reason is their own, or that of the pods that they wait for."""


NEXT_IN_LINE = Wait(Question.PENDING, NextInLine.code)
"""Inside an instant, for the asks that arrive and stop being pending in it."""
UNREAD = Wait(Question.PENDING, "unread")
"""For a job that has begun to wait since the last reading of a long run."""

Reading = dict[str, Counter[Wait]]
"""The pending asks of each job."""


def read_waits(run: Run) -> dict[int, Reading]:
    """By tick, from 0 to the end.

    An ask counts under its first reason by rank. If that is a lack of room and there is an autoscaler, it counts under
    the reason that no node has come. A run's reading includes its child clusters' tasks, and a child's has only those.
    """
    replay, found = Replay(run.parent if isinstance(run, ChildRun) else run), dict[int, Reading]()
    inside = [replay.children[run.child.name]] if isinstance(run, ChildRun) else replay.children.values()
    for time, pending in _moments(run).items():
        found[time] = {}
        if pending:
            replay.play_to(time)
            own = _waits(replay)
            found[time] = {} if isinstance(run, ChildRun) else dict(own)
            for child in inside:
                found[time] |= _waits(child, own) if child.pending else {}
    return found


def totals(reading: Reading) -> Counter[Wait]:
    total = Counter[Wait]()
    for waits in reading.values():
        total.update(waits)
    return total


def waits_by_position(run: Run, readings: Mapping[int, Reading]) -> dict[Wait, dict[int, int]]:
    """Each reason's asks at each position of the log where their number changes. They add up to the asks pending.

    From one reading to the next, a job's asks keep their reasons, and those that arrive join them.
    For a child cluster the positions are its parent's, since the reasons change with the parent's events too.
    """
    steps: dict[Wait, dict[int, int]] = {}
    now, total, position = dict[str, Counter[Wait]](), Counter[Wait](), 0

    def add(job: str, wait: Wait, asks: int) -> None:
        if asks:
            now.setdefault(job, Counter())[wait] += asks
            total[wait] += asks
            steps.setdefault(wait, {})[position] = total[wait]

    for time, group in groupby(_in_whole_log(run), attrgetter("time")):
        instant, reading = list(group), readings.get(time)
        leaving = {(event.job, event.ask) for event in instant if stops_being_pending(event)}
        newest = {event.job: event.asks.start for event in reversed(instant) if isinstance(event, AsksSubmitted)}
        for event in instant:
            position += 1
            if isinstance(event, AsksSubmitted) and not event.placeholder:
                passing = sum((event.job, ask) in leaving for ask in event.asks)
                known = (reading or {}).get(event.job) or +now.get(event.job, Counter())
                joined = next((each for each in reversed(known) if each != NEXT_IN_LINE), UNREAD)
                add(event.job, joined, len(event.asks) - passing)
                add(event.job, NEXT_IN_LINE, passing)
            elif stops_being_pending(event):
                earlier = (wait for wait, asks in now[event.job].items() if asks and wait != NEXT_IN_LINE)
                add(event.job, NEXT_IN_LINE if event.ask >= newest.get(event.job, math.inf) else next(earlier), -1)
        for job, waits in (reading or {}).items():
            for wait in dict.fromkeys([*now[job], *waits]):
                add(job, wait, waits[wait] - now[job][wait])
    return steps


def _unwrapped(run: Run) -> Iterator[Event]:
    """Jobs' names are unique over all clusters, but asks' ids are not."""
    return (event.event if isinstance(event, ChildClusterEvent) else event for event in run.events)


def _in_whole_log(run: Run) -> Iterator[Event]:
    """For a child cluster, a blank event stands for each that is not its own."""
    if not isinstance(run, ChildRun):
        return _unwrapped(run)
    own = dict(zip(run.positions, run.events, strict=True))
    return (own.get(index) or Event(event.time) for index, event in enumerate(run.parent.events))


def _moments(run: Run) -> dict[int, int]:
    """With the asks pending then. In a span they are its last instant, and that at which most were pending."""
    pending, levels = 0, {0: 0}
    for time, instant in groupby(_unwrapped(run), attrgetter("time")):
        levels[time] = pending = pending + sum(change for _, change in pending_changes(instant))
    levels[run.end] = pending
    if isinstance(run, ChildRun):  # What its tasks wait for changes with its parent's events too.
        times, level = sorted({*levels, *(event.time for event in run.parent.events)}), 0
        levels = {time: (level := levels.get(time, level)) for time in times}
    jobs = sum(len(each.scenario.jobs) for each in (run, *run.children.values()))
    count = min(max(_MOST_JOB_READINGS // (jobs + 1), _FEWEST_SPANS), SPANS)
    if len(levels) <= 2 * count:
        return levels
    spans = (list(span) for _, span in groupby(levels.items(), lambda level: level[0] * count // run.end))
    return {0: levels[0]} | dict(level for span in spans for level in (max(span, key=itemgetter(1)), span[-1]))


def _waits(replay: Replay, of_parent: Reading | None = None) -> Reading:
    held, waits = why_pending(replay, replay.pending), {job.spec.name: Counter[Wait]() for job in replay.pending}
    lacking = Counter[JobState]()
    is_child = isinstance(replay, ChildReplay)
    scales = is_child or replay.autoscaler is not None
    for job, asks, reason in at_most(replay.pending, held, for_each_code=False):
        if scales and isinstance(reason, LackOfRoom):
            lacking[job] += asks
        else:
            waits[job.spec.name][Wait(Question.PENDING, reason.code, "tasks" if is_child else "")] += asks
    for job, asks, reason in at_most(lacking, NoNode(replay).of(held) if lacking else (), for_each_code=False):
        if isinstance(replay, ChildReplay):
            waits[job.spec.name].update(_by_pods(replay, reason, asks, of_parent or {}))
        else:
            waits[job.spec.name][Wait(Question.NO_NODE, reason.code)] += asks
    return waits


def _by_pods(replay: ChildReplay, reason: Reason, tasks: int, of_parent: Reading) -> Counter[Wait]:
    """Tasks are shared evenly among the workers that they wait for, and count under what keeps those workers' pods."""
    if not (isinstance(reason, WorkersPending) and replay.operator.head_is_up):
        is_heads = isinstance(reason, WorkersPending)
        return Counter({Wait(Question.PENDING, HeadNotUp.code if is_heads else reason.code, "tasks"): tasks})
    names, shares = set(reason.nodes), Counter[Wait]()
    nodes = [node for node in replay.cluster.nodes() if node.name in names]
    turns = {job: cycle(waits.elements()) for job, waits in of_parent.items() if waits.total()}
    for number, node in enumerate(nodes):
        match progress_of(replay.operator, node):
            case Progress.WITHOUT_POD:
                wait = Wait(Question.PENDING, replay.operator.why_no_pod(node.pool).code, "tasks")
            case Progress.UNPLACED:
                pods = turns.get(replay.child.job_of_pool(node.pool.spec.name))
                wait = next(pods)._replace(of="workers") if pods else Wait(Question.PENDING, reason.code, "tasks")
            case _:
                wait = Wait(Question.PENDING, StartingUp.code, "workers")
        shares[wait] += tasks * (number + 1) // len(nodes) - tasks * number // len(nodes)
    return +shares
