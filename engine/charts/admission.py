"""What admission adds to the charts: bands for what is borrowed, and for what is admitted but on no node."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from ..analysis.timelines import thin
from .chart import SPANS, Key, hatched, side_by_side, steps, translucent


def quota_bands(
    keys: list[Key], uses: list[pd.Series], admitted: list[pd.Series], nominal: Mapping[int, pd.Series]
) -> Iterator[dict[str, Any]]:
    """A kind of band is left out if no queue ever has it. A cohort has its values, but no band over its members'."""
    frames = [side_by_side([uses[at], each, nominal.get(at, each).fillna(0)]) for at, each in enumerate(admitted)]
    borrowed, idle = ([(frame[1] - frame[lower]).clip(lower=0).round(4) for frame in frames] for lower in (2, 0))
    is_borrowing, is_idling = (any(line.any() for line in lines) for lines in (borrowed, idle))
    for number, (key, frame) in enumerate(zip(keys, frames, strict=False)):
        is_leaf = list(key.members) == [key.label]
        if is_borrowing and number in nominal:
            beyond, fill = borrowed[number], {"fillcolor": translucent(key.colour, 0.3)}
            yield from _band(frame[1] - beyond, beyond * is_leaf, beyond, number, key, "borrowed", fill)
        if is_idling:
            yield from _band(frame[0], idle[number] * is_leaf, frame[1], number, key, "admitted", hatched(key.colour))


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
    at = thin(pd.concat([base, height, values], axis=1, ignore_index=True), SPANS).index
    unseen: dict[str, Any] = {"line": {"width": 0, "color": key.colour}, "hoverinfo": "skip"}
    unseen |= {"legendgroup": f"{number} {role}", "at": at}
    yield steps(base, number, "edge", key.label, showlegend=False, **unseen)
    name = f"{key.label}, {'admitted but on no node' if role in ('admitted', 'unplaced') else role}"
    fill = fill | {"showlegend": bool(height.any())}
    yield steps((base + height).round(4), number, role, name, fill="tonexty", values=values, **unseen, **fill)
