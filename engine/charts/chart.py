"""What the charts share: their layout, their legend, and how amounts, times and names are shown."""

import html
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..analysis.timelines import thin
from ..notation.durations import TICKS_PER_SECOND
from ..run import Run

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Plot = dict[str, Any]
"""A Plotly figure as plain data."""

SPANS = 700
"""A timeline is thinned to this many spans, about one for each pixel."""

# Grey with some transparency reads on a light page and on a dark one, so one figure serves both.
GREY = "#868e99"
GRID = "rgba(134,142,153,0.18)"
BASE_LAYOUT = {"paper_bgcolor": "rgba(0,0,0,0)", "plot_bgcolor": "rgba(0,0,0,0)", "font": {"size": 12, "color": GREY}}
_TIME_UNITS = ((86400, "d"), (3600, "h"), (60, "m"))
_MARGIN = {"l": 62, "r": 18, "t": 8, "b": 8, "autoexpand": False}
_SHORTEST_AXIS_SECONDS = 1.0
_GAP = "#d55e00"
_NARROWEST_LABELLED_GAP = 0.03


@dataclass(frozen=True)
class Unit:
    """How a resource's amounts are shown."""

    title: str
    """For a heading: "GPU use"."""
    name: str
    """For an axis, or after a number: "300 GPUs"."""
    size: int = 1


_UNITS = {"gpu": Unit("GPU", "GPUs"), "cpu": Unit("CPU", "cores"), "memory": Unit("Memory", "GiB", 2**30)}


def unit_of(resource: str) -> Unit:
    return _UNITS.get(resource) or Unit(resource, resource)


@dataclass(frozen=True)
class Key:
    """One line of a chart's legend. Each of its traces has the line's number and the trace's role in its `meta`."""

    label: str
    colour: str
    members: Sequence[str] = ()
    """The pools or queues that it adds up."""
    claimant: "Key | None" = None
    """For preemptions: the queue that the room was taken for."""
    positions: Sequence[int] = ()
    """For preemptions: where each is in the log. For a reason to wait: where its count changes."""
    counts: Sequence[int] = ()
    """For a reason to wait: its asks from each of those positions on."""
    reason: str = ""
    """For preemptions under admission: the system's own word for why."""
    subject: tuple[str, str] | None = None
    """For tasks and pods, whose members are jobs: the kind and name of what a click asks why about."""


@dataclass(frozen=True)
class Chart:
    traces: list[dict[str, Any]]
    """Plotly's, except that one which was thinned has the whole timeline of each of its arrays under "detail"."""
    layout: dict[str, Any]
    """Time is in seconds. The player writes the tick labels, since they change with the zoom."""
    keys: list[Key] = field(default_factory=list)
    empty: bool = False

    @property
    def plot(self) -> Plot:
        traces = [{name: value for name, value in trace.items() if name != "detail"} for trace in self.traces]
        return {"data": traces, "layout": self.layout}

    @cached_property
    def figure(self) -> "Figure":
        """The player does without it, since Plotly takes longer to check a figure than it takes to make one."""
        from plotly.graph_objects import Figure

        return Figure(self.plot)


def draw(traces: list[dict[str, Any]], keys: list[Key], *, seconds: float, unit: str, top: float, whole: bool) -> Chart:
    """`top` is the highest value to leave room for, and `whole` says that fractions make no sense."""
    layout = _layout(seconds)
    layout["yaxis"] |= {
        "range": [0, float(top or 1) * 1.08],
        "title": {"text": plain(shortened(unit, 18)), "font": {"size": 11}},
        "gridcolor": GRID,
        "nticks": 5,
        "ticklabelstandoff": 5,
        "tickformat": "~s" if top >= 10_000 else ",~r",
        **({"dtick": 1} if whole and top < 5 else {}),
    }
    return Chart(traces, layout, keys)


def draw_empty(reason: str, *, seconds: float) -> Chart:
    layout = _layout(seconds)
    layout["xaxis"]["showgrid"] = False
    layout["yaxis"] |= {"range": [0, 1], "showticklabels": False, "showgrid": False}
    centre = {"xref": "paper", "yref": "paper", "x": 0.5, "y": 0.5}
    layout["annotations"] = [{"text": plain(reason), "showarrow": False, "font": {"size": 14}, **centre}]
    return Chart([], layout, empty=True)


def steps(
    timeline: pd.Series,
    key: int,
    role: str,
    name: str,
    *,
    at: pd.Index | None = None,
    values: pd.Series | None = None,
    **style: Any,
) -> dict[str, Any]:
    """A trace that holds each value until the next. It is thinned to the times `at`, by default its own peaks.

    `values`, at the same times, are for the legend to show in place of the heights.
    """
    whole = {"y": timeline} | ({} if values is None else {"customdata": values})
    at = thinned(timeline).index if at is None else at
    shown = whole if len(at) == len(timeline) else {array: line.loc[at] for array, line in whole.items()}
    last = [_SHORTEST_AXIS_SECONDS] if at[-1] < _SHORTEST_AXIS_SECONDS else []  # Else there would be nothing to draw.
    arrays = {array: [None if math.isnan(each) else each for each in line.tolist()] for array, line in shown.items()}
    return {
        "type": "scatter",
        "mode": "lines",
        "x": at.tolist() + last,
        **{array: each + each[-1:] if last else each for array, each in arrays.items()},
        **({} if shown is whole else {"detail": whole}),
        "name": plain(name),
        "meta": {"key": key, "role": role},
        **style,
        "line": {"shape": "hv", **style.get("line", {})},
    }


def hatched(colour: str) -> dict[str, Any]:
    return {"fillpattern": {"shape": "/", "size": 7, "solidity": 0.15, "fgcolor": colour, "bgcolor": "rgba(0,0,0,0)"}}


def gap_shapes(run: Run, size: int = 1, xref: str = "x", yref: str = "y") -> list[dict[str, Any]]:
    """Veils for the gaps of a recording, on an axis in units of `size` seconds. Gaps a pixel apart share one."""
    spans: list[list[int]] = []
    for start, end in run.gaps:
        if spans and start - spans[-1][1] < run.end / SPANS:
            spans[-1][1] = end
        else:
            spans.append([start, end])
    label = {"textposition": "top center", "font": {"size": 12, "color": _GAP}}
    return [
        {"type": "rect", "xref": xref, "yref": f"{yref} domain", "y0": 0, "y1": 1}
        | {"x0": start / TICKS_PER_SECOND / size, "x1": end / TICKS_PER_SECOND / size}
        | {"fillcolor": translucent(GREY, 0.45), "line": {"width": 1, "color": _GAP, "dash": "dot"}}
        | {"label": label | {"text": "<b>gap</b>" if end - start > run.end * _NARROWEST_LABELLED_GAP else ""}}
        for start, end in spans
    ]


def side_by_side(timelines: Iterable[pd.Series]) -> pd.DataFrame:
    """A column for each, with a row for every time at which any of them changes."""
    return pd.concat(list(timelines), axis=1, ignore_index=True).sort_index().ffill()


def thinned(timeline: pd.Series) -> pd.Series:
    return thin(timeline.to_frame(), SPANS).iloc[:, 0]


def time_unit(seconds: float) -> tuple[int, str]:
    """The size and letter of the one unit for a time axis this long, so that Plotly's ticks stay right in a zoom."""
    return next(((size, letter) for size, letter in _TIME_UNITS if seconds >= 3 * size), (1, "s"))


def plain(text: str) -> str:
    """Plotly reads tags, entities and %{templates} in every label."""
    return html.escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def _layout(seconds: float) -> dict[str, Any]:
    return {
        "template": {},
        "margin": _MARGIN,
        **BASE_LAYOUT,
        "xaxis": {
            "type": "linear",
            "range": [0, max(seconds, _SHORTEST_AXIS_SECONDS)],
            "gridcolor": GRID,
            "zeroline": False,
            "showline": True,
            "linecolor": translucent(GREY, 0.6),
        },
        "yaxis": {"type": "linear", "fixedrange": True, "zeroline": False},
    }


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
