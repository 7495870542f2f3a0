"""A backtest's timelines: the simulated line over the observed area."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .chart import GREY, Plot, time_unit, translucent
from .comparison import RUN_COLOURS, stacked_rows

_ROW_PIXELS = 110
_OBSERVED = {
    "line": {"shape": "hv", "color": RUN_COLOURS["A"], "width": 1},
    "fill": "tozeroy",
    "fillcolor": translucent(RUN_COLOURS["A"], 0.3),
}
_SIMULATED = {"line": {"shape": "hv", "color": RUN_COLOURS["B"], "width": 1.7}}


class Panel(NamedTuple):
    title: str
    seconds: Sequence[float]
    observed: Sequence[float]
    simulated: Sequence[float]
    gaps: Sequence[tuple[float, float]]


def simulated_over_observed(panels: Sequence[Panel], seconds: float, parting: float | None) -> Plot:
    size, _ = time_unit(seconds)
    traces, shapes = list[dict[str, Any]](), list[dict[str, Any]]()

    def mark(row: int, name: str, start: float, stop: float, **style: object) -> None:
        axis = row if row > 1 else ""  # Plotly knows the first row's domain only as "y domain".
        place = {"xref": f"x{axis}", "yref": f"y{axis} domain", "x0": start / size, "x1": stop / size, "y0": 0, "y1": 1}
        legend = {"name": name, "legendgroup": name, "showlegend": all(each["name"] != name for each in shapes)}
        shapes.append(place | legend | style)

    for row, panel in enumerate(panels, 1):
        for name, values, style in (
            ("Observed", panel.observed, _OBSERVED),
            ("Simulated", panel.simulated, _SIMULATED),
        ):
            points = {"x": [round(time / size, 6) for time in panel.seconds], "y": list(values)}
            legend = {"name": name, "legendgroup": name, "showlegend": row == 1}
            axes = {"xaxis": f"x{row}", "yaxis": f"y{row}", "hovertemplate": f"{name}: %{{y}} at %{{x}}<extra></extra>"}
            traces.append({"type": "scatter", "mode": "lines", **points, **legend, **axes, **style})
        for start, stop in panel.gaps:
            mark(row, "Gap, not judged", start, stop, type="rect", fillcolor=translucent(GREY, 0.45), line={"width": 0})
        if parting is not None:
            line = {"color": RUN_COLOURS["C"], "width": 1.5, "dash": "dot"}
            mark(row, "They first part", parting, parting, type="line", line=line)
    layout = stacked_rows([each.title for each in panels], traces, seconds, range(1, len(panels) + 1), _ROW_PIXELS)
    return {"data": traces, "layout": layout | {"shapes": shapes}}
