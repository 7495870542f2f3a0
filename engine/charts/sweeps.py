"""A sweep's charts: a line for one setting, a heat map for two, and cost against wait for any number.

They are Plotly figures as plain data, since they are built again and again while results come in. Each point's
`customdata` is its combination's number.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ..analysis.sweeps.grid import spell_value
from ..analysis.sweeps.results import Combination, SweepResults
from ..analysis.sweeps.tables import (
    DOES_LESS,
    ON_FRONT,
    RECOMMENDED,
    change_text,
    heading,
    setting_cells,
    spread_text,
    undone_text,
)
from ..analysis.sweeps.targets import COST
from ..analysis.sweeps.typical_run import TypicalRun
from ..notation.durations import parse_duration
from ..notation.quantities import parse_quantity
from ..scenario.model.figures import Figure
from .chart import BASE_LAYOUT, GREY, GRID, Plot, plain, shortened, time_unit, translucent

_Numbers = Sequence[float]

_BLUE, _GREEN, _ORANGE, _VIOLET = "#2f86d1", "#009e73", "#e07b00", "#9a6fe8"
_INK = "#10151c"
_HEAT = [[0, "#eef6fd"], [1, "#4f9de0"]]
"""Light enough throughout for dark text."""
_LESS = {"symbol": "x", "size": 9, "color": _ORANGE}
_WINNER = {"symbol": "star", "size": 17, "color": _GREEN}
_CURRENT = {"symbol": "diamond-open", "size": 14, "color": _VIOLET, "line": {"width": 2}}
_NOT_RUN = {"symbol": "circle-open", "size": 9, "color": GREY}
_SYMBOLS = {RECOMMENDED: "\u2605 ", DOES_LESS: "\u2716 "}
_MOST_TICKS = 12
_MOST_BARS = 30
_MOST_CELLS = 10_000
_MOST_LABELLED_SIDE = 8


def sweep_charts(results: SweepResults, wait: Figure, tags: dict[int, list[str]]) -> dict[str, Plot]:
    """The charts by their titles. `tags` are from `tables.tag_combinations`."""
    drawing, paths = _Drawing(results, wait, tags), results.dimensions
    figures, charts = dict.fromkeys((COST, wait)), {}
    if len(paths) == 1:
        charts = {heading(figure): drawing.line(paths[0], figure) for figure in figures}
    elif len(paths) == 2 and math.prod(len(results.plan.values[path]) for path in paths) <= _MOST_CELLS:
        charts = {heading(figure): drawing.heat_map(paths[0], paths[1], figure) for figure in figures}
    return charts | {f"{heading(wait)} against cost": drawing.front()}


class _Setting:
    """A setting's values along an axis: evenly spaced, and in order of size if they have sizes."""

    def __init__(self, results: SweepResults, path: str) -> None:
        self.path, self.label, values = path, results.plan.labels[path], results.plan.values[path]
        measures: tuple[Callable[[object], float], ...] = (lambda value: float(str(value)), parse_duration)
        for measure in (*measures, parse_quantity):
            with suppress(ValueError):
                values = sorted(values, key=measure)
                break
        self.places = {spell_value(value): place for place, value in enumerate(values)}

    def place(self, combination: Combination) -> int:
        return self.places[spell_value(combination.settings[self.path])]

    def axis(self) -> Plot:
        ticks = list(self.places.items())[:: math.ceil(len(self.places) / _MOST_TICKS)]
        return _axis(self.label) | {
            "range": [-0.5, len(self.places) - 0.5],
            "tickvals": [place for _, place in ticks],
            "ticktext": [plain(shortened(text, 24)) for text, _ in ticks],
            "showgrid": False,
            "ticks": "",
        }


@dataclass(frozen=True)
class _Scale:
    """The unit that a figure is drawn in."""

    size: float
    ticks: Plot

    def means(self, figure: Figure, combinations: Sequence[Combination]) -> list[float]:
        return [each.mean(figure) / self.size for each in combinations]

    def bars(self, figure: Figure, combinations: Sequence[Combination], colour: str) -> Plot:
        """Error bars, from the lowest value over the seeds to the highest."""
        return {
            "array": [(max(each.values(figure)) - each.mean(figure)) / self.size for each in combinations],
            "arrayminus": [(each.mean(figure) - min(each.values(figure))) / self.size for each in combinations],
            "color": translucent(colour, 0.45),
            "thickness": 1.5,
            "width": 0,
        }


@dataclass(frozen=True)
class _Drawing:
    results: SweepResults
    wait: Figure
    tags: dict[int, list[str]]

    def line(self, path: str, figure: Figure) -> Plot:
        setting, scale = _Setting(self.results, path), self._scale(figure)

        def trace(name: str, combinations: list[Combination], marker: Plot) -> Plot:
            places = list(map(setting.place, combinations))
            return self._marks(name, combinations, marker, places, scale.means(figure, combinations))

        combinations = sorted(self.results.valid, key=setting.place)
        bars = scale.bars(figure, combinations, _BLUE)
        several = len(self.results.plan.seeds) > 1
        traces = [
            trace("Mean, with range", combinations, {"size": 8, "color": _BLUE})
            | {"mode": "lines+markers", "error_y": bars, "showlegend": several},
            trace("Does less work", self._tagged(DOES_LESS), _LESS | {"size": 12}),
            trace("Recommended", self._tagged(RECOMMENDED), _WINNER),
        ]
        if current := self.results.current:
            level = {"x": [-0.5, len(setting.places) - 0.5], "y": scale.means(figure, [current] * 2)}
            style = {"mode": "lines", "line": {"color": _VIOLET, "dash": "dot", "width": 1.5}, "hoverinfo": "skip"}
            traces.append({"type": "scatter", "name": "Current", **level, **style})
        return _plot(traces, setting.axis(), _value_axis(figure, scale), self._bounds(figure, scale, "y"))

    def heat_map(self, across: str, up: str, figure: Figure) -> Plot:
        columns, rows, scale = _Setting(self.results, across), _Setting(self.results, up), self._scale(figure)
        if len(columns.places) > len(rows.places):  # A cell's text needs width more than height.
            columns, rows = rows, columns
        cells = {(rows.place(each), columns.place(each)): each for each in self.results.combinations}

        def grid(read: Callable[[Combination], object], empty: object = None) -> list[list[object]]:
            return [
                [read(cells[y, x]) if (y, x) in cells else empty for x in columns.places.values()]
                for y in rows.places.values()
            ]

        is_labelled = len(columns.places) <= _MOST_LABELLED_SIDE and len(rows.places) <= 2 * _MOST_LABELLED_SIDE
        heat = {
            "type": "heatmap",
            "z": grid(lambda each: None if each.reason else each.mean(figure) / scale.size),
            "text": grid(lambda each: self._cell_text(each, figure, is_labelled), ""),
            "texttemplate": "%{text}",
            "textfont": {"size": 11, "color": _INK},
            "hovertext": grid(self._hover, ""),
            "hoverinfo": "text",
            "hoverongaps": False,
            "customdata": grid(lambda each: None if each.reason else each.number),
            "colorscale": _HEAT,
            "showscale": not is_labelled,
            "colorbar": {"thickness": 10, "outlinewidth": 0, **scale.ticks},
            "xgap": 2 if is_labelled else 0,
            "ygap": 2 if is_labelled else 0,
        }
        refused = [each for each in self.results.combinations if each.reason]
        places = list(map(columns.place, refused)), list(map(rows.place, refused))
        gaps = self._marks("Not run", refused, _NOT_RUN, *places) | {"customdata": None}
        legend_only = {"type": "scatter", "mode": "markers", "x": [None], "y": [None]}
        keys = [
            legend_only | {"name": name, "marker": marker | {"color": GREY}}
            for name, tag, marker in (("Does less work", DOES_LESS, _LESS), ("Recommended", RECOMMENDED, _WINNER))
            if self._tagged(tag)
        ]
        return _plot([heat, gaps, *keys], columns.axis(), rows.axis(), [])

    def front(self) -> Plot:
        results, wait = self.results, self.wait
        across, up = self._scale(COST), self._scale(wait)

        def trace(name: str, combinations: list[Combination], marker: Plot, *, bars: bool = True) -> Plot:
            x, y = across.means(COST, combinations), up.means(wait, combinations)
            drawn = self._marks(name, combinations, marker, x, y)
            if bars and len(combinations) <= _MOST_BARS:
                drawn["error_x"] = across.bars(COST, combinations, marker["color"])
                drawn["error_y"] = up.bars(wait, combinations, marker["color"])
            return drawn

        others = [each for each in results.valid if not {ON_FRONT, DOES_LESS} & {*self.tags[each.number]}]
        traces = [
            trace("Others", others, {"size": 7, "color": GREY, "opacity": 0.7}),
            trace("Does less work", self._tagged(DOES_LESS), _LESS),
            trace("Current", [results.current] if results.current else [], _CURRENT, bars=False),
            trace(ON_FRONT, results.front(wait), {"size": 10, "color": _BLUE}) | {"mode": "lines+markers"},
            trace("Recommended", self._tagged(RECOMMENDED), _WINNER, bars=False),
        ]
        bounds = self._bounds(COST, across, "x") + self._bounds(wait, up, "y")
        return _plot(traces, _axis("Cost") | across.ticks, _value_axis(wait, up), bounds)

    def _scale(self, figure: Figure) -> _Scale:
        top = max((each.mean(figure) for each in self.results.valid), default=0)
        if figure.unit == "seconds":
            size, suffix = time_unit(top)
            return _Scale(size, {"ticksuffix": suffix})
        if figure.unit == "share":
            return _Scale(0.01, {"ticksuffix": "%"})
        if figure.resource == "memory":
            return _Scale(2**30, {"ticksuffix": "Gi"})
        return _Scale(1, {"tickprefix": "$" if figure.unit == "dollars" else "", "tickformat": ",~r"})

    def _tagged(self, tag: str) -> list[Combination]:
        return [each for each in self.results.valid if tag in self.tags[each.number]]

    def _marks(self, name: str, combinations: list[Combination], marker: Plot, x: _Numbers, y: _Numbers) -> Plot:
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "marker": marker,
            "x": x,
            "y": y,
            "customdata": [each.number for each in combinations],
            "hovertext": list(map(self._hover, combinations)),
            "hoverinfo": "text",
            "cliponaxis": False,
        }

    def _cell_text(self, combination: Combination, figure: Figure, is_labelled: bool) -> str:
        if combination.reason:
            return ""
        value = figure.spell(mean := combination.mean(figure))
        if figure.unit == "dollars" and mean >= 100:
            value = f"${mean:,.0f}"
        symbols = "".join(symbol for tag, symbol in _SYMBOLS.items() if tag in self.tags[combination.number])
        return plain(symbols + value if is_labelled else symbols)

    def _hover(self, combination: Combination) -> str:
        plan, current = self.results.plan, self.results.current
        cells = zip(plan.labels.values(), setting_cells(plan, combination), strict=True)
        lines = [f"{label} = {cell}" for label, cell in cells if combination.settings]
        for figure in () if combination.reason else dict.fromkeys((COST, self.wait)):
            lines.append(f"{heading(figure)}: {spread_text(combination, figure)}")
            if current and combination is not current:
                lines.append(f"    change from the current settings: {change_text(combination, current, figure)}")
        if not combination.reason:
            lines.append(f"Not done: {undone_text(combination)}")
            if (run := TypicalRun.of(self.results, combination, self.wait)).is_one_of_several:
                lines.append(f"A typical run, {run.brief()}")
        lines.append(", ".join(self.tags.get(combination.number, ["Current settings"])))
        return "<br>".join(plain(shortened(line, 90)) for line in lines if line)

    def _bounds(self, figure: Figure, scale: _Scale, axis: str) -> list[Plot]:
        target, other = self.results.plan.target, "x" if axis == "y" else "y"
        return [
            {"type": "line", f"{other}ref": "paper", f"{other}0": 0, f"{other}1": 1}
            | dict.fromkeys((f"{axis}0", f"{axis}1"), limit / scale.size)
            | {"line": {"color": _GREEN, "dash": "dash", "width": 1.5}, "name": "Target", "showlegend": True}
            for limit in [bound.limit for bound in (target.bounds if target else ()) if bound.figure == figure]
        ]


def _axis(title: str) -> Plot:
    return {
        "type": "linear",
        "title": {"text": plain(shortened(title, 48)), "font": {"size": 12}, "standoff": 8},
        "gridcolor": GRID,
        "zeroline": False,
        "ticklabelstandoff": 4,
        "automargin": True,
    }


def _value_axis(figure: Figure, scale: _Scale) -> Plot:
    return _axis(heading(figure)) | scale.ticks | {"rangemode": "nonnegative"}


def _plot(traces: list[Plot], across: Plot, up: Plot, shapes: list[Plot]) -> Plot:
    layout = {
        "xaxis": across,
        "yaxis": up,
        "shapes": shapes,
        "margin": {"l": 8, "r": 12, "t": 12, "b": 8},
        **BASE_LAYOUT,
        "hovermode": "closest",
        "hoverlabel": {"align": "left", "bgcolor": _INK, "bordercolor": GREY, "font": {"color": "#ffffff"}},
        "showlegend": True,
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "font": {"size": 11}},
    }
    return {"data": [trace for trace in traces if trace.get("x") or "z" in trace], "layout": layout}
