"""The layers above the nodes, where Ray runs inside Kubernetes: tasks and pods, stacked by how far along they are."""

from collections.abc import Callable, Mapping
from itertools import count
from typing import Any

import pandas as pd

from ..analysis.answers.chain import qualified
from ..analysis.timelines import Timelines, thin
from ..scenario.model.children import children_of
from ..scenario.model.scenario import Scenario
from .chart import GREY, SPANS, Chart, Key, draw, draw_empty, side_by_side, steps, translucent
from .palette import nth_colour

_MOST_KEYS = 8
_FIRST_SLOT = 2
"""The palette's first colours are left to the queues."""
_OTHER_PODS = "#b3a58f"
_WORDS = {"unstarted": "pending", "held": "held for quota", "starting": "starting up"}


def pod_colours(scenario: Scenario) -> dict[str, str]:
    """For every job. A cluster's first worker group has the colour of the cluster's tasks."""
    children = children_of(scenario).values()
    colours, spare = dict.fromkeys((job.name for job in scenario.jobs), _OTHER_PODS), count(len(children))
    for child in children:
        colours |= dict.fromkeys([child.pods.head, child.pods.submitter], GREY)
        for number, job in enumerate(child.pods.workers.values()):
            colours[job] = nth_colour(_FIRST_SLOT + (next(spare) if number else child.index))
    return colours


def tasks_chart(timelines: Timelines, cluster: str = "") -> Chart:
    """By Ray cluster, or one cluster's by job."""
    children = children_of(timelines.scenario)
    jobs = {name: [job.name for job in child.scenario.jobs_with_children()] for name, child in children.items()}
    if cluster:
        slots, noun = count(_FIRST_SLOT + children[cluster].index), "job"
        keys = [Key(job, nth_colour(next(slots)), [job], subject=("job", job)) for job in jobs[cluster]]
    else:
        slots, noun = count(_FIRST_SLOT), "Ray cluster"
        keys = [Key(name, nth_colour(next(slots)), own, subject=("cluster", name)) for name, own in jobs.items()]
    states: dict[str, Callable[[Key], pd.Series]] = {
        "running": lambda key: timelines.tasks(key.members, "running"),
        "unstarted": lambda key: timelines.tasks(key.members, "pending"),
    }
    return _stacked(timelines, _at_most(keys, noun), states, "tasks", "No task is submitted during the run.")


def pods_chart(timelines: Timelines, cluster: str = "") -> Chart:
    """By worker group. With a cluster, only its own."""
    colours, names = pod_colours(timelines.scenario), [job.name for job in timelines.jobs]
    children = [each for each in children_of(timelines.scenario).values() if cluster in ("", each.name)]
    groups = [
        Key(pool if cluster else name, colours[job], [job], subject=("pool", name))
        for child in children
        for pool, job in child.pods.workers.items()
        for name in [qualified(child.name, pool)]
    ]
    heads = [child.pods.head for child in children]
    submitters = [child.pods.submitter for child in children if child.pods.submitter in names]
    label = ", ".join(
        noun + "s" * (len(jobs) > 1) for noun, jobs in (("head", heads), ("submitter", submitters)) if jobs
    )
    keys = _at_most(groups, "group")
    keys.append(Key(label, GREY, heads + submitters, subject=None if heads[1:] else ("job", heads[0])))
    of_ray = {job for key in keys for job in key.members}
    if not cluster and (others := [name for name in names if name not in of_ray]):
        keys.append(Key("other pods", _OTHER_PODS, others))

    def less(whole: pd.Series, part: pd.Series) -> pd.Series:
        return side_by_side([whole, -part]).sum(axis=1)

    states: dict[str, Callable[[Key], pd.Series]] = {
        "running": lambda key: less(timelines.asks(key.members, "running"), timelines.starting(key.members)),
        "starting": lambda key: timelines.starting(key.members),
        "unstarted": lambda key: less(timelines.asks(key.members, "pending"), timelines.asks(key.members, "held")),
        "held": lambda key: timelines.asks(key.members, "held"),
    }
    return _stacked(timelines, keys, states, "pods", "No pod is created during the run.")


def _at_most(keys: list[Key], noun: str) -> list[Key]:
    if len(keys) <= _MOST_KEYS:
        return keys
    shown, others = keys[: _MOST_KEYS - 1], keys[_MOST_KEYS - 1 :]
    return [*shown, Key(f"{len(others):,} other {noun}s", GREY, [job for key in others for job in key.members])]


def _stacked(
    timelines: Timelines, keys: list[Key], states: Mapping[str, Callable[[Key], pd.Series]], unit: str, if_none: str
) -> Chart:
    """What runs is at the bottom, and what is furthest from running on top."""
    seconds = timelines.run.duration
    lines = {(number, state): read(key) for state, read in states.items() for number, key in enumerate(keys)}
    if not (bands := {band: line for band, line in lines.items() if line.any()}):
        return draw_empty(if_none, seconds=seconds)
    stack = side_by_side(bands.values())
    at = thin(stack, SPANS).index
    traces = [
        steps(
            stack[column], number, state, f"{key.label}, {_WORDS.get(state, state)}", at=at, **_fill(key.colour, state)
        )
        for column, (number, state) in enumerate(bands)
        for key in [keys[number]]
    ]
    return draw(traces, keys, seconds=seconds, unit=unit, top=stack.sum(axis=1).max(), whole=True)


def _fill(colour: str, state: str) -> dict[str, Any]:
    style: dict[str, Any] = {"stackgroup": "layer", "line": {"width": 0, "color": colour}}
    if state in ("running", "starting"):
        return style | {"fillcolor": translucent(colour, 0.8 if state == "running" else 0.35)}
    pattern = {"shape": "." if state == "held" else "/", "size": 5, "solidity": 0.3, "fgcolor": colour, "fgopacity": 1}
    return style | {"fillpattern": pattern | {"bgcolor": translucent(colour, 0.08)}}
