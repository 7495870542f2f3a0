"""What admission adds to the charts: bands for what is borrowed, and for what is admitted but on no node."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ..analysis.timelines import thin
from .chart import SPANS, Key, hatched, side_by_side, steps, translucent


def quota_bands(
    use: pd.Series, admitted: pd.Series, nominal: pd.Series, number: int, key: Key
) -> Iterator[dict[str, Any]]:
    """Each is drawn only if it ever has any height."""
    frame = side_by_side([use, admitted, nominal.fillna(0)]).set_axis(["use", "admitted", "nominal"], axis=1)
    if (borrowed := (frame["admitted"] - frame["nominal"]).clip(lower=0).round(4)).any():
        fill = {"fillcolor": translucent(key.colour, 0.3)}
        yield from _band(frame["admitted"] - borrowed, borrowed, borrowed, number, key, "borrowed", fill)
    if (idle := (frame["admitted"] - frame["use"]).clip(lower=0).round(4)).any():
        yield from _band(frame["use"], idle, frame["admitted"], number, key, "admitted", hatched(key.colour))


def unplaced_band(pending: pd.Series, held: pd.Series, number: int, key: Key) -> Iterator[dict[str, Any]]:
    """Of the pending pods, those that admission holds are filled in, and those that it has let through are hatched."""
    frame = side_by_side([pending, held])
    unplaced = frame[0] - frame[1]
    yield from _band(
        frame[1] * 0, frame[1], frame[1], number, key, "held", {"fillcolor": translucent(key.colour, 0.14)}
    )
    yield from _band(frame[1], unplaced, unplaced, number, key, "unplaced", hatched(key.colour))


def _band(
    base: pd.Series, height: pd.Series, values: pd.Series, number: int, key: Key, role: str, fill: dict[str, Any]
) -> Iterator[dict[str, Any]]:
    """Plotly fills from one trace to the next, so the first is the band's lower edge. The legend shows `values`."""
    frame = thin(pd.concat([base, height, values], axis=1, ignore_index=True), SPANS)
    unseen = {"line": {"width": 0, "color": key.colour}, "hoverinfo": "skip", "legendgroup": f"{number} {role}"}
    yield steps(frame[0], number, "edge", key.label, showlegend=False, **unseen)
    name = f"{key.label}, {'admitted but on no node' if role in ('admitted', 'unplaced') else role}"
    shown = steps(frame[2], number, role, name)["y"]
    yield steps((frame[0] + frame[1]).round(4), number, role, name, fill="tonexty", customdata=shown, **unseen, **fill)
