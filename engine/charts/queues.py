"""Each queue's use against its limits, and its pending asks."""

from typing import Any, Literal

import pandas as pd

from ..analysis.timelines import Timelines
from ..registry import Feature
from ..scenario.model.pool_machines import machines
from ..scenario.model.queues import ROOT, lineage
from ..scenario.model.scenario import Scenario
from .admission import quota_bands, unplaced_band
from .chart import GREY, Chart, Key, draw, draw_empty, hatched, side_by_side, steps, translucent, unit_of
from .palette import queue_colours

_Limit = Literal["guaranteed", "max"]

_MOST_QUEUES = 16
_FEW_QUEUES = 5
_LIMITS: dict[_Limit, tuple[float, float, float]] = {
    "guaranteed": (7, 4, 1.3),
    "max": (1.5, 3.5, 1.3),
}
"""The dash, gap and width of each limit's line."""
_FURTHEST = 3
"""A limit or capacity beyond this many times the highest use is cut off, or it would flatten the other lines."""


def first_resource(scenario: Scenario) -> str:
    """The resource to show until another is picked. One that jobs request comes before one that is only offered."""
    requested = [job.resources for job in scenario.jobs_with_children()]
    offered = [machine.resources for pool in scenario.pools for machine in machines(scenario, pool)]
    names = ("gpu", "cpu", *scenario.resource_names())
    found = (name for amounts in (requested, offered) for name in names if any(each.get(name) for each in amounts))
    return next(found, "cpu")


def flavors_to_pick(timelines: Timelines, resource: str) -> list[str]:
    """With a single flavor there is nothing to narrow down."""
    return flavors if len(flavors := timelines.flavors(resource)) > 1 else []


def use_chart(timelines: Timelines, resource: str, flavor: str | None = None) -> Chart:
    scenario, seconds, unit = timelines.scenario, timelines.run.duration, unit_of(resource)
    if not scenario.jobs:
        return draw_empty(_no_jobs(timelines), seconds=seconds)
    if not timelines.ask_sizes(resource).any():
        return draw_empty(f"No job requests {resource}.", seconds=seconds)
    keys = _keys(timelines)
    keys += _limited_parents(timelines, resource, keys)
    uses = [timelines.use(key.members, resource, flavor) / unit.size for key in keys]
    admits = scenario.has(Feature.ADMISSION)
    admitted = [timelines.admitted(key.members, resource, flavor) / unit.size for key in keys if admits]
    reported = {
        number: side_by_side([uses[number], phantom / unit.size]).sum(axis=1).round(4)
        for number, key in enumerate(keys)
        if (phantom := timelines.phantom(key.label, resource)).any()
    }
    capacity = timelines.capacity(resource, flavor) / unit.size
    limits = {
        (number, which): limit / unit.size
        for number, key in enumerate(keys)
        for which in _LIMITS
        if key.label in timelines.queues
        if (limit := timelines.limit(key.label, which, resource, flavor)).notna().any()
    }
    if not flavor and not any(line.any() for line in (capacity, *uses, *admitted)):
        return draw_empty(f"No node offers {resource}, so nothing that requests it can run.", seconds=seconds)
    peak = max(use.max() for use in [*uses, *admitted, *reported.values()]) or capacity.max()
    marks = [capacity.max(), *(value for limit in limits.values() for value in limit)]
    top = max([peak, *(mark for mark in marks if mark <= peak * _FURTHEST)])
    nominal = {number: limit for (number, which), limit in limits.items() if which == "guaranteed"}
    room: dict[str, Any] = {
        "line": {"width": 1, "color": translucent(GREY, 0.45)},
        "fill": "tozeroy",
        "fillcolor": translucent(GREY, 0.13),
    }
    traces = [
        steps(capacity, len(keys), "capacity", "capacity", **room),
        *(_reported_line(line, number, keys[number]) for number, line in reported.items()),
        *quota_bands(keys, uses, admitted, nominal),
        *_limit_lines(limits, keys, {"guaranteed": scenario.quotas.assured_noun, "max": "limit"} if admits else {}),
        *_lines(uses, keys, "use", filled=len(keys) == 1 and not admits),
    ]
    keys.append(Key("capacity", translucent(GREY, 0.3)))
    return draw(traces, keys, seconds=seconds, unit=unit.name, top=top, whole=False)


def pending_chart(timelines: Timelines) -> Chart:
    seconds = timelines.run.duration
    if not timelines.scenario.jobs:
        return draw_empty(_no_jobs(timelines), seconds=seconds)
    keys = _keys(timelines)
    pending = [timelines.pending(key.members) for key in keys]
    if not (top := max(line.max() for line in pending)):
        why = "had to wait" if any(timelines.asks_by_queue().values()) else "arrives during the run"
        return draw_empty(f"No {timelines.scenario.placement.ask_noun} {why}.", seconds=seconds)
    admits = timelines.scenario.has(Feature.ADMISSION)
    traces = [
        trace
        for number, key in enumerate(keys if admits else ())
        for trace in unplaced_band(pending[number], timelines.held(key.members), number, key)
    ]
    traces += _lines(pending, keys, "pending", filled=len(keys) <= _FEW_QUEUES and not admits)
    return draw(traces, keys, seconds=seconds, unit=f"{timelines.scenario.placement.ask_noun}s", top=top, whole=True)


def _no_jobs(timelines: Timelines) -> str:
    if timelines.run.is_observed:
        return "No pod has been recorded."
    return "There are no jobs. Add one on the Workload page, or press Act."


def _keys(timelines: Timelines) -> list[Key]:
    """The queues that have jobs, in the tree's order. If there are very many, the quieter ones are added together."""
    asks, colours = timelines.asks_by_queue(), queue_colours(timelines.scenario)
    ranked = sorted(asks, key=lambda path: -asks[path])
    others = ranked[_MOST_QUEUES - 1 :] if len(ranked) > _MOST_QUEUES else []
    shown = asks.keys() - others
    keys = [Key(timelines.groups.label(path), colour, [path]) for path, colour in colours.items() if path in shown]
    return [*keys, Key(f"{len(others):,} other {timelines.groups.noun}s", GREY, others)] if others else keys


def _limited_parents(timelines: Timelines, resource: str, keys: list[Key]) -> list[Key]:
    """A parent is drawn only when it has a limit of its own for its children to run into."""
    shown, colours = [key.label for key in keys if key.label in timelines.queues], queue_colours(timelines.scenario)
    parents = dict.fromkeys(parent for path in shown for parent in lineage(path)[1:] if parent not in (*shown, ROOT))
    return [
        Key(parent, colours[parent], [path for path in timelines.queues if parent in lineage(path)])
        for parent in parents
        if any(timelines.limit(parent, which, resource).notna().any() for which in _LIMITS)
    ]


def _lines(lines: list[pd.Series], keys: list[Key], role: str, *, filled: bool) -> list[dict[str, Any]]:
    """The tallest comes first, so that it covers no other."""
    return [
        steps(
            lines[number],
            number,
            role,
            keys[number].label,
            line={"color": keys[number].colour, "width": 2.2 if len(keys) <= _FEW_QUEUES else 1.2},
            fill="tozeroy" if filled else "none",
            fillcolor=translucent(keys[number].colour, 0.14),
        )
        for number in sorted(range(len(keys)), key=lambda number: (-lines[number].max(), -len(keys[number].members)))
    ]


def _reported_line(line: pd.Series, number: int, key: Key) -> dict[str, Any]:
    style = {"line": {"color": key.colour, "width": 1.2}, "fill": "tozeroy", **hatched(key.colour)}
    return steps(line, number, "reported", f"{key.label}, reported", **style)


def _limit_lines(
    limits: dict[tuple[int, _Limit], pd.Series], keys: list[Key], words: dict[str, str]
) -> list[dict[str, Any]]:
    traces = []
    for (number, which), limit in limits.items():
        # Queues with the same limit take turns along the line, so that none hides another.
        alike = [other for (other, kind), line in limits.items() if kind == which and line.equals(limit)]
        dash, gap, width = _LIMITS[which]
        before, after = alike.index(number), len(alike) - alike.index(number) - 1
        pattern = (0, before * (dash + gap), dash, gap + after * (dash + gap))
        line = {"color": keys[number].colour, "width": width, "dash": ",".join(f"{part}px" for part in pattern)}
        name = f"{keys[number].label}, {words.get(which, which)}"
        held = _held_to_gaps(limit)
        traces.append(steps(held, number, which, name, at=held.index, line=line))
    return traces


def _held_to_gaps(limit: pd.Series) -> pd.Series:
    """Plotly draws no step towards a gap, so a limit that is removed needs a last point of its own."""
    before = limit.shift()
    held: pd.Series = pd.concat([before[limit.isna() & before.notna()], limit])
    return held.sort_index(kind="stable")
