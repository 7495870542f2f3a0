"""Bars that split waits and bills into their parts. Each has its label and its total above it."""

from collections.abc import Callable, Mapping, Sequence
from textwrap import wrap
from typing import Any, NamedTuple

from ..analysis.splits import COST_WORDS, OWN_STARTUP_WORDS, WAIT_WORDS, CostPart, CostSplit, WaitPart, WaitSplit
from ..scenario.model.figures import FIGURES
from .chart import BASE_LAYOUT, GREY, Plot, plain, shortened

_WAIT_COLOURS = {
    WaitPart.RAY_REACTION: "#7a5cf0",
    WaitPart.QUEUE: "#cc79a7",
    WaitPart.NODE_REACTION: "#b9a8f8",
    WaitPart.BOOT: "#56b4e9",
    WaitPart.STARTUP: "#1f6fb0",
    WaitPart.ROOM: "#e69f00",
    WaitPart.ABANDONED: "#6b7380",
}
_COST_COLOURS = {
    CostPart.WORKING: "#00805d",
    CostPart.IDLE_IN_WORKERS: "#e69f00",
    CostPart.STARTING: "#56b4e9",
    CostPart.SPARE_ROOM: "#aab1bb",
    CostPart.EMPTY_NODES: "#c24e00",
}
_HATCHED = {"color": "rgba(0,0,0,0)", "pattern": {"shape": "/", "size": 7, "fgcolor": _WAIT_COLOURS[WaitPart.STARTUP]}}
_ROW_PIXELS, _LEGEND_PIXELS = 54, 70
_MOST_BARS = 12


class _Segment(NamedTuple):
    words: tuple[str, str]
    marker: dict[str, Any]
    values: list[float]
    """One for each bar."""


def wait_bars(splits: Mapping[str, WaitSplit]) -> Plot:
    """A bar for each label. A pod's own start-up follows its wait, hatched."""
    spell, bars = FIGURES["wait_mean"].spell, splits.values()
    segments = [
        _Segment(WAIT_WORDS[part], {"color": colour}, [each.parts[part] for each in bars])
        for part, colour in _WAIT_COLOURS.items()
    ]
    segments.append(_Segment(OWN_STARTUP_WORDS, _HATCHED, [each.own_startup for each in bars]))
    totals = [f"mean wait {spell(each.total)}" if each.total else "no wait" for each in bars]
    return _bars(dict(zip(splits, totals, strict=True)), segments, spell)


def cost_bars(splits: Mapping[str, CostSplit]) -> Plot:
    """A bar for each label, up to a dozen."""
    spell, shown = FIGURES["cost"].spell, dict(splits)
    if rest := list(shown)[_MOST_BARS:]:
        shown[f"{len(rest):,} more"] = CostSplit.of(*(list(shown.pop(label).parts.values()) for label in rest))
    segments = [
        _Segment(COST_WORDS[part], {"color": colour}, [each.parts[part] for each in shown.values()])
        for part, colour in _COST_COLOURS.items()
    ]
    return _bars({label: spell(each.total) for label, each in shown.items()}, segments, spell)


def _bars(totals: Mapping[str, str], segments: Sequence[_Segment], spell: Callable[[float], str]) -> Plot:
    longest = max(map(sum, zip(*(each.values for each in segments), strict=True)), default=0)
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": title,
            "x": values,
            "y": list(range(len(totals))),
            "width": 0.5,
            "marker": marker,
            "text": [plain(spell(value)) if value else "" for value in values],
            "textposition": "none" if marker is _HATCHED else "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "hovertemplate": f"<b>{title}: %{{text}}</b><br>{'<br>'.join(wrap(explanation, 48))}<extra></extra>",
        }
        for (title, explanation), marker, values in segments
        if any(values)
    ]
    place = {"xref": "paper", "x": 0, "xanchor": "left", "yanchor": "bottom", "showarrow": False}
    layout = {
        "template": {},
        **BASE_LAYOUT,
        "height": len(totals) * _ROW_PIXELS + _LEGEND_PIXELS * bool(traces),
        "margin": {"l": 0, "r": 0, "t": 0, "b": _LEGEND_PIXELS * bool(traces)},
        "barmode": "stack",
        "uniformtext": {"minsize": 12, "mode": "hide"},
        "xaxis": {"visible": False, "fixedrange": True, "range": [0, longest or 1]},
        "yaxis": {"visible": False, "fixedrange": True, "range": [len(totals) - 0.7, -0.7]},
        "annotations": [
            {"text": f"<b>{plain(shortened(label, 44))}</b> \u00b7 {plain(total)}", "y": row - 0.25, **place}
            for row, (label, total) in enumerate(totals.items())
        ],
        "showlegend": True,
        "legend": {"orientation": "h", "x": 0, "y": 0, "yanchor": "top", "traceorder": "normal"}
        | {"itemclick": False, "itemdoubleclick": False},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#27303d", "bordercolor": GREY, "font": {"color": "#f2f4f7"}, "align": "left"},
    }
    return {"data": traces, "layout": layout}
