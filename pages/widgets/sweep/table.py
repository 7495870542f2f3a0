"""The table of a sweep's combinations."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from engine.analysis.sweeps.points import COST, Point
from engine.analysis.sweeps.results import Results
from engine.analysis.sweeps.single_runs import SingleRun
from engine.analysis.sweeps.tables import change_text, foremost, heading, range_text, setting_cells, undone_text
from engine.scenario.model.figures import Figure

_MOST_ROWS = 300
_OPEN = "Run"


@dataclass(frozen=True)
class Listing:
    cells: pd.DataFrame
    figures: dict[str, Figure]
    """By their columns, which hold numbers so that they sort by size."""
    numbers: list[int]
    runs: dict[int, str]
    """Those that can be opened, in words, by their numbers."""
    left_out: int


def listing(results: Results, wait: Figure, said: dict[int, list[str]]) -> Listing:
    current, labels = results.current, results.plan.labels
    figures = {heading(figure): figure for figure in (COST, wait)}

    def row(point: Point) -> dict[str, object]:
        cells: dict[str, object] = {_OPEN: None if point.reason else "Open"}
        cells |= zip(labels.values(), setting_cells(results.plan, point), strict=True)
        if not point.reason:
            cells |= {title: point.mean(figure) for title, figure in figures.items()}
            cells["Not done"] = undone_text(point)
        cells["Note"] = ", ".join(said.get(point.number, ["current settings"]))
        for figure in () if point.reason else figures.values():
            if current and point is not current:
                cells[f"{figure.title} against current"] = change_text(point, current, figure)
            if span := range_text(point, figure):
                cells[f"{figure.title} over the seeds"] = span
        if not point.reason and (run := SingleRun.of(results, point, wait)).is_one_of_several:
            cells["The run that opens"] = run.brief()
        return cells

    shown = foremost(results, said, _MOST_ROWS)
    points = [current, *shown] if current else shown
    cells = pd.DataFrame([row(point) for point in points])
    first = list(dict.fromkeys([_OPEN, *labels.values(), *figures, "Not done", "Note"]))
    cells = cells.reindex(columns=[*first, *sorted(set(cells.columns) - set(first))])
    runs = {point.number: results.plan.in_words(point.settings) for point in points if not point.reason}
    return Listing(cells, figures, [point.number for point in points], runs, len(results.points) - len(shown))


def show_listing(table: Listing) -> int | None:
    """The number of the combination whose button was clicked."""

    def note_click() -> None:
        # Rows come in meanwhile, so the click is read against the table that was on the screen.
        st.session_state["sweep-clicked"] = table.numbers[st.session_state["sweep-row"].row]

    spellings: dict[str, Any] = {title: figure.spell for title, figure in table.figures.items()}
    styled = table.cells.style.format(spellings, na_rep="")
    button = st.column_config.ButtonColumn(type="tertiary", on_click=note_click, key="sweep-row", width=60)
    st.dataframe(styled, hide_index=True, placeholder="", column_config={_OPEN: button})
    if table.left_out:
        st.caption(f"The best {_MOST_ROWS} are listed. The CSV has the other {table.left_out:,}.")
    clicked: int | None = st.session_state.pop("sweep-clicked", None)
    return clicked
