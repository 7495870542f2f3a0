"""Timelines that are not played back: several runs on shared axes, or one run's charts for its report."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import pandas as pd

from ..analysis.comparing import Comparison
from ..analysis.splits import Splits
from ..analysis.timelines import NODE_STATES, Timelines
from ..notation.durations import TICKS_PER_SECOND
from ..registry import Feature
from ..run import Run
from ..scenario.model.queues import lineage
from .chart import (
    BASE_LAYOUT,
    GREY,
    GRID,
    Chart,
    Plot,
    gap_shapes,
    plain,
    shortened,
    side_by_side,
    thinned,
    time_unit,
    translucent,
    unit_of,
)
from .layers import pods_chart, tasks_chart
from .nodes import nodes_chart
from .preemptions import preemptions_chart
from .queues import flavors_to_pick, pending_chart, use_chart
from .splits import cost_bars, wait_bars

RUN_COLOURS = {"A": "#7d8896", "B": "#2f7fd8", "C": "#e07b00", "D": "#b455c9"}
"""The baseline is grey and wide, so that a run that follows it exactly still shows both."""

_LINES = {"A": (4.0, "solid"), "B": (1.7, "solid"), "C": (1.7, "6px,3px"), "D": (2.0, "2px,3px")}
_LAYERS = ("Pending Ray tasks", "Running Ray tasks", "Ray workers that have joined")
_ROW_PIXELS = 160
_GAP_PIXELS = 56
_HOVER = {"bgcolor": "#27303d", "bordercolor": "#27303d", "font": {"color": "#f2f4f7", "size": 12}, "namelength": -1}


class Line(NamedTuple):
    seconds: list[float]
    values: list[float]


class Picked(NamedTuple):
    """What the shared timelines show. With `queue`, use and pending asks are that queue's alone.

    With `flavor`, use is that flavor's alone, and a run that has no such flavor has no line there.
    """

    resource: str
    queue: str | None = None
    flavor: str | None = None
    has_layers: bool = False
    """Whether any of the runs has Ray clusters inside Kubernetes."""


def shared_lines(timelines: Timelines, picked: Picked) -> list[Line | None]:
    """One run's line for each row of `shared_timelines`, thinned to the screen."""
    resource, queue, flavor, has_layers = picked
    queues = [path for path in timelines.queues if queue is None or queue in lineage(path)]
    has_use = not flavor or flavor in timelines.flavors(resource)
    use = timelines.use(queues, resource, flavor) / unit_of(resource).size if has_use else None
    layers, pending = _layers(timelines, queues) if has_layers else [], timelines.pending(queues)
    if has_layers:
        pending *= timelines.scenario.has(Feature.PODS)  # Ray on machines of its own has no pods.
    lines = [*layers, _nodes(timelines), use, pending, _cost(timelines)]
    shown = (None if line is None else thinned(line) for line in lines)
    return [None if line is None else Line(line.index.tolist(), line.tolist()) for line in shown]


def shared_timelines(comparison: Comparison, picked: Picked, lines: Sequence[Sequence[Line | None]]) -> Plot:
    """A row for each figure and a line for each run. `lines` are each run's `shared_lines`."""
    resource, queue, flavor, has_layers = picked
    unit, whose = unit_of(resource), f" of {comparison.groups.named(queue)}" if queue else ""
    use = f"{unit.title} use{whose}{f' in flavor {flavor}' if flavor else ''} ({unit.name})"
    layers = [f"{title}{whose}" for title in _LAYERS] if has_layers else []
    pending = f"Pending {'pod' if has_layers else comparison.ask_noun}s{whose}"
    titles = [*layers, "Nodes, up or booting", use, pending, "Cost so far"]
    seconds = max(entry.figures["duration"] for entry in comparison.entries)
    size, _ = time_unit(seconds)
    traces: list[dict[str, Any]] = []
    for entry, own in zip(comparison.entries, lines, strict=True):
        width, dash = _LINES[entry.letter] if comparison.others else _LINES["B"]
        colour = translucent(RUN_COLOURS[entry.letter], 0.6 if width > 3 else 1)
        for row, line in enumerate(own, 1):
            if line is None:
                continue
            is_cost = row == len(titles)
            traces.append(
                {
                    "type": "scatter",
                    "mode": "lines",
                    "x": [round(time / size, 6) for time in line.seconds],
                    "y": line.values,
                    "xaxis": f"x{row}",
                    "yaxis": f"y{row}",
                    "name": plain(shortened(entry.label, 49)),
                    "legendgroup": entry.letter,
                    "showlegend": row == 1 and bool(comparison.others),
                    "line": {"shape": "linear" if is_cost else "hv", "color": colour, "width": width, "dash": dash},
                    "hovertemplate": f"{entry.letter}: %{{y}} at %{{x}}<extra></extra>",
                }
            )
    layout = stacked_rows(titles, traces, seconds, counts=[*range(1, len(layers) + 2), len(layers) + 3])
    layout[f"yaxis{len(titles)}"] |= {"tickformat": "$,~r", "hoverformat": "$,.2f"}
    return {"data": traces, "layout": layout}


def stacked_rows(
    titles: Sequence[str],
    traces: Sequence[dict[str, Any]],
    seconds: float,
    counts: Collection[int],
    row_pixels: int = _ROW_PIXELS,
) -> dict[str, Any]:
    """A layout with a row for each title on one time axis. Rows are numbered from 1, and `counts` have no fractions."""
    size, letter = time_unit(seconds)
    height = len(titles) * (row_pixels + _GAP_PIXELS) - _GAP_PIXELS // 2
    layout: dict[str, Any] = _frame(height + 60) | {"annotations": [], "hovermode": "closest"}
    for row, title in enumerate(titles, 1):
        top = 1 - ((row - 1) * (row_pixels + _GAP_PIXELS) + _GAP_PIXELS // 2) / height
        highest = max(max(trace["y"]) for trace in traces if trace["yaxis"] == f"y{row}")
        shared = {"matches": "x"} if row > 1 else {}
        layout[f"xaxis{row}"] = _time_axis(seconds, size, letter) | {"anchor": f"y{row}"} | shared
        layout[f"yaxis{row}"] = {
            "anchor": f"x{row}",
            "domain": [max(top - row_pixels / height, 0), top],
            "range": [-(highest or 1) * 0.02, (highest or 1) * 1.06],
            "fixedrange": True,
            "nticks": 5,
            "dtick": 1 if highest < 4 and row in counts else None,
            "tickformat": ",~r",
            "hoverformat": ",.5~r",
            "gridcolor": GRID,
            "zerolinecolor": translucent(GREY, 0.5),
        }
        place = {"xref": "paper", "yref": "paper", "x": 0, "y": top, "xanchor": "left", "yanchor": "bottom"}
        layout["annotations"].append(
            {"text": f"<b>{plain(title)}</b>", "showarrow": False, "font": {"size": 13}, **place}
        )
    return layout


def compared_wait_bars(comparison: Comparison, job: str | None = None) -> Plot:
    """Runs that never had the job are left out."""
    splits = _by_run(comparison, job or "All jobs")
    return wait_bars({label: wait for label, each in splits.items() if (wait := each.wait_of(job))})


def compared_cost_bars(comparison: Comparison) -> Plot:
    return cost_bars({label: each.cost for label, each in _by_run(comparison, "All nodes").items()})


def _by_run(comparison: Comparison, if_alone: str) -> dict[str, Splits]:
    return {entry.label if comparison.others else if_alone: entry.result.splits for entry in comparison.entries}


def run_charts(timelines: Timelines, resource: str) -> dict[str, Plot]:
    """The Simulate page's charts by title, each with a legend and a time axis of its own."""
    layers = {"Ray tasks": tasks_chart, "Pods": pods_chart} if timelines.run.has_layers else {}
    charts = {
        **{title: make(timelines) for title, make in layers.items()},
        "Nodes": nodes_chart(timelines),
        f"{unit_of(resource).title} use by {timelines.groups.noun}": use_chart(timelines, resource),
        **{
            f"{unit_of(resource).title} use in flavor {flavor}": use_chart(timelines, resource, flavor)
            for flavor in flavors_to_pick(timelines, resource)
        },
        f"Pending {timelines.scenario.placement.ask_noun}s": pending_chart(timelines),
        "Preemptions": preemptions_chart(timelines),
    }
    return {title: with_own_axes(chart, timelines.run) for title, chart in charts.items()}


def with_own_axes(chart: Chart, run: Run) -> Plot:
    """One of the player's charts, with the legend and the time axis that the player would draw."""
    size, letter = time_unit(run.duration)
    plot: Plot = chart.figure.to_plotly_json()
    for trace in plot["data"]:
        trace["x"] = [time and round(time / size, 6) for time in trace["x"]]
    plot["layout"] |= _frame(70 if chart.empty else 250)
    plot["layout"]["xaxis"] = _time_axis(run.duration, size, letter) | {"visible": not chart.empty}
    plot["layout"]["shapes"] = [] if chart.empty else gap_shapes(run, size)
    return plot


def _layers(timelines: Timelines, queues: list[str]) -> list[pd.Series]:
    """A line for each of `_LAYERS`. A Ray cluster inside Kubernetes is in the queue of its head."""
    if not timelines.scenario.has(Feature.PODS):
        jobs = [job.name for job in timelines.jobs if timelines.groups.of(job) in queues]
        return [timelines.asks(jobs, "pending"), timelines.asks(jobs, "running"), _nodes(timelines, ["ready"])]
    pods = {job.name for job in timelines.jobs if timelines.groups.of(job) in queues}
    inside = [timelines.children[name] for name, view in timelines.run.children.items() if view.child.pods.head in pods]
    jobs = [job.name for each in inside for job in each.jobs]
    workers = side_by_side([timelines.nodes([], "ready"), *(_nodes(each, ["ready"]) for each in inside)]).sum(axis=1)
    return [timelines.tasks(jobs, "pending"), timelines.tasks(jobs, "running"), workers]


def _nodes(timelines: Timelines, states: Sequence[str] = NODE_STATES) -> pd.Series:
    pools = [pool.name for pool in timelines.scenario.pools]
    return side_by_side(timelines.nodes(pools, state) for state in states).sum(axis=1)


def _cost(timelines: Timelines) -> pd.Series:
    knots = timelines.changes.cost.drop_duplicates("time")
    return pd.Series(knots["value"].round(4).to_numpy(), index=knots["time"].to_numpy() / TICKS_PER_SECOND)


def _time_axis(seconds: float, size: int, letter: str) -> dict[str, Any]:
    return {
        "type": "linear",
        "range": [0, max(seconds, 1) / size],
        "ticksuffix": letter,
        "hoverformat": ".2~f",
        "gridcolor": GRID,
        "zeroline": False,
        "showspikes": True,
        "spikemode": "across",
        "spikethickness": 1,
        "spikedash": "solid",
        "spikecolor": GREY,
    }


def _frame(height: int) -> dict[str, Any]:
    return {
        "template": {},
        "height": height,
        "margin": {"l": 62, "r": 18, "t": 8, "b": 28},
        **BASE_LAYOUT,
        "hoverlabel": _HOVER,
        "showlegend": True,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
    }
