"""Preemptions as pins: the stem has the colour of the queue that lost, and the head that of the queue that gained."""

from typing import Any

import pandas as pd

from ..analysis.timelines import Timelines
from ..registry import Feature
from ..scenario.model.groups import Groups
from .chart import GREY, Chart, Key, draw, draw_empty, plain
from .palette import queue_colours

_MOST_KEYS = 12
_MOST_PINS = 600
_CROWDED_SPANS = 120


def preemptions_chart(timelines: Timelines) -> Chart:
    victims, seconds = timelines.preemptions(), timelines.run.duration
    if victims.empty:
        return draw_empty(_why_none(timelines), seconds=seconds)
    nobody = "an unknown pod" if timelines.run.is_observed else "its lowered limit"
    shown, keys = _grouped(victims, queue_colours(timelines.scenario), timelines.groups, nobody)
    crowded = sum(rows["time"].nunique() for rows in shown) > _MOST_PINS
    pins = [_pins(rows["time"], seconds / _CROWDED_SPANS if crowded else 0) for rows in shown]
    traces: list[dict[str, Any]] = []
    heights = pd.Series(dtype=float)
    for number, (key, counts) in enumerate(zip(keys, pins, strict=True)):
        # Pins of one instant stand on one another, with the lower heads drawn last.
        heights = heights.add(counts, fill_value=0)
        traces[:0] = _traces(counts, heights[counts.index], number, key, crowded)
    unit = f"{timelines.scenario.placement.ask_noun}s"
    return draw(traces, keys, seconds=seconds, unit=unit, top=heights.max() * 1.05, whole=True)


def _grouped(
    victims: pd.DataFrame, colours: dict[str, str], names: Groups, nobody: str
) -> tuple[list[pd.DataFrame], list[Key]]:
    """The victims of each pair of queues; if there are too many pairs, of each queue that lost."""
    pairs = victims.groupby(["reason", "from", "for"])
    groups = pairs if len(pairs) <= _MOST_KEYS else victims.groupby(["reason", "from"])
    ranked = sorted((rows for _, rows in groups), key=len, reverse=True)
    shown = ranked if len(ranked) <= _MOST_KEYS else ranked[: _MOST_KEYS - 1]
    shown.sort(key=lambda rows: rows["reason"].iloc[0])
    keys = []
    for rows in shown:
        loser, gainers = rows["from"].iloc[0], rows["for"].unique()
        if len(gainers) > 1:
            claimant = Key(f"{len(gainers):,} {names.noun}s", GREY)
        else:
            claimant = Key(names.label(gainers[0]), colours[gainers[0]]) if gainers[0] else Key(nobody, GREY)
        positions, reason = rows["position"].tolist(), rows["reason"].iloc[0]
        keys.append(Key(names.label(loser), colours[loser], claimant=claimant, positions=positions, reason=reason))
    if others := ranked[len(shown) :]:
        shown.append(pd.concat(others).sort_index())
        keys.append(Key(f"{len(others):,} other {names.noun}s", GREY, positions=shown[-1]["position"].tolist()))
    return shown, keys


def _pins(times: pd.Series, span: float) -> pd.Series:
    """The victims of each instant, or of each span at the time when it starts."""
    return times.groupby(times // span * span if span else times).size()


def _traces(pins: pd.Series, heights: pd.Series, number: int, key: Key, crowded: bool) -> list[dict[str, Any]]:
    times, counts, tops = pins.index.tolist(), pins.tolist(), heights.tolist()
    stems = {
        "mode": "lines",
        "x": [x for time in times for x in (time, time, None)],
        "y": [y for count, top in zip(counts, tops, strict=True) for y in (top - count, top, None)],
        "line": {"color": key.colour, "width": 3},
        "meta": {"key": number, "role": "stems"},
        "showlegend": False,
    }
    heads = {
        "mode": "markers",
        "x": times,
        "y": tops,
        "customdata": counts,
        "marker": {"color": (key.claimant or key).colour, "size": 3 if crowded else 9},
        "name": plain(f"{key.label} for {key.claimant.label}" if key.claimant else key.label)
        + (key.reason and f" ({key.reason})"),
        "meta": {"key": number, "role": "victims", "crowded": crowded},
    }
    return [{"type": "scatter", **stems}, {"type": "scatter", **heads}]


def _why_none(timelines: Timelines) -> str:
    scenario, noun = timelines.scenario, timelines.scenario.placement.ask_noun
    if timelines.run.is_observed:
        return "No preemption has been recorded."
    if not scenario.has(Feature.PREEMPTION):
        return f"{scenario.placement.title} never preempts, so a {noun} waits until there is room."
    if scenario.has(Feature.ADMISSION):
        return f"No {noun} was preempted. Ask why about a job that waits to see the reason."
    if not scenario.has(Feature.QUOTAS):
        return f"Nothing was preempted: no pending {noun} could displace one of lower priority."
    limits = (
        timelines.limit(path, "guaranteed", resource)
        for path in timelines.queues
        for resource in scenario.resource_names()
    )
    if not any(limit.notna().any() for limit in limits):
        return "Nothing was preempted, because no queue has a guarantee."
    return "Nothing was preempted: no queue below its guarantee found a victim."
