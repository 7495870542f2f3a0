"""Acting in the middle of a run: the act joins the scenario one tick later, so that the past stays as it was."""

import math
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Literal

from ..run import Run
from ..scenario.actions import SetQueue
from ..scenario.durations import TICKS_PER_SECOND, format_clock
from ..scenario.errors import refuse
from ..scenario.model import Scenario
from ..scenario.queues import Queue
from ..scenario.validation import from_data, to_data
from ..simulation.events import ActionTaken, Event, NodeLaunched, NodeRemoved

_EXTENSION = 0.25


def act(run: Run, playhead: int, section: Literal["jobs", "actions"], entry: Mapping[str, object]) -> Scenario:
    """The scenario with a job or an action added one tick after the playhead. Raises `ScenarioError`.

    At the very end of a run that has a duration, the duration grows, to leave time for the effect.
    """
    if run.stopped_early and playhead >= run.end:
        raise refuse("", f"The run reached its event limit at {format_clock(run.duration)}. Act before then.")
    data = to_data(run.scenario)
    data[section] = [*data.get(section, []), {**entry, "at": (playhead + 1) / TICKS_PER_SECOND}]
    if (duration := extended_duration(run, playhead)) is not None:
        data["duration"] = duration
    return from_data(data)


def extended_duration(run: Run, playhead: int) -> float | None:
    """The duration that an act at the playhead brings: a quarter more, in whole minutes. None if it can stay."""
    if run.scenario.duration is None or playhead < run.end:
        return None
    return run.duration + 60 * max(math.ceil(run.duration * _EXTENSION / 60), 1)


def nodes_up(run: Run, playhead: int) -> list[str]:
    """The pools' nodes that are booting, ready or draining, oldest first."""
    nodes: dict[str, None] = {}
    for event in _past(run, playhead):
        if isinstance(event, NodeLaunched) and event.pool is not None:
            nodes[event.node] = None
        elif isinstance(event, NodeRemoved):
            del nodes[event.node]
    return list(nodes)


def queues_at(run: Run, playhead: int) -> dict[str, Queue]:
    """The queue tree, with the limits that actions have given it by then."""
    tree = run.scenario.queue_tree()
    for event in _past(run, playhead):
        if isinstance(event, ActionTaken) and isinstance(action := event.action, SetQueue):
            tree[action.queue] = action.applied_to(tree[action.queue])
    return tree


def _past(run: Run, playhead: int) -> Iterator[Event]:
    return takewhile(lambda event: event.time <= playhead, run.events)
