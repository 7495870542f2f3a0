"""The table of a sweep's combinations."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from engine.analysis.sweeps.results import Combination, SweepResults
from engine.analysis.sweeps.tables import (
    change_text,
    combinations_to_show,
    heading,
    range_text,
    setting_cells,
    undone_text,
)
from engine.analysis.sweeps.targets import COST
from engine.analysis.sweeps.typical_run import TypicalRun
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


def listing(results: SweepResults, wait: Figure, tags: dict[int, list[str]]) -> Listing:
    current, labels = results.current, results.plan.labels
    figures = {heading(figure): figure for figure in (COST, wait)}

    def row(combination: Combination) -> dict[str, object]:
        cells: dict[str, object] = {_OPEN: None if combination.reason else "Open"}
        cells |= zip(labels.values(), setting_cells(results.plan, combination), strict=True)
        if not combination.reason:
            cells |= {title: combination.mean(figure) for title, figure in figures.items()}
            cells["Not done"] = undone_text(combination)
        cells["Note"] = ", ".join(tags.get(combination.number, ["current settings"]))
        for figure in () if combination.reason else figures.values():
            if current and combination is not current:
                cells[f"{figure.title} against current"] = change_text(combination, current, figure)
            if span := range_text(combination, figure):
                cells[f"{figure.title} over the seeds"] = span
        if not combination.reason and (run := TypicalRun.of(results, combination, wait)).is_one_of_several:
            cells["The run that opens"] = run.brief()
        return cells

    shown = combinations_to_show(results, tags, _MOST_ROWS)
    combinations = [current, *shown] if current else shown
    cells = pd.DataFrame([row(each) for each in combinations])
    first = list(dict.fromkeys([_OPEN, *labels.values(), *figures, "Not done", "Note"]))
    cells = cells.reindex(columns=[*first, *sorted(set(cells.columns) - set(first))])
    runs = {each.number: results.plan.in_words(each.settings) for each in combinations if not each.reason}
    return Listing(cells, figures, [each.number for each in combinations], runs, len(results.combinations) - len(shown))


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
