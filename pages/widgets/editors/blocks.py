"""Drawing a form that the engine has described as blocks."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from engine.api.forms import (
    AddButton,
    Block,
    Calculator,
    Columns,
    Entries,
    Folded,
    Group,
    Heading,
    MachineTable,
    RemoveButton,
    Row,
    Text,
)

from ..callbacks import when_clicked
from ..refusals import show_refusal
from ..state import current_scenario, scenario_origin
from ..text import escape_markdown
from .inputs import draw_input, grid, show_messages
from .lists import add_button_at, add_menu, remove_button, table_height
from .session import attempt


def draw(blocks: Iterable[Block]) -> None:
    for block in blocks:
        match block:
            case Row():
                grid(block.inputs, block.columns)
            case Heading(title, explanation):
                st.markdown(f"**{escape_markdown(title)}**", help=escape_markdown(explanation) or None)
            case Text():
                _text(block)
            case Group(inner, has_border, is_horizontal):
                with st.container(border=has_border, horizontal=is_horizontal):
                    draw(inner)
            case Columns(columns, widths, has_border):
                for column, inner in zip(st.columns(widths, border=has_border), columns, strict=True):
                    with column:
                        draw(inner)
            case Folded(inner, title, is_open):
                with st.expander(title, expanded=is_open, type="compact"):
                    draw(inner)
            case MachineTable():
                _machine_table(block)
            case Entries():
                _entries(block)
            case AddButton():
                _add_button(block)
            case RemoveButton(label, address):
                remove_button(label, address)
                show_refusal(str(address))
            case Calculator():
                _calculator(block)


def _text(text: Text) -> None:
    slot = st.empty()
    if text.markdown:
        (slot.caption if text.is_caption else slot.markdown)(text.markdown)


def _machine_table(table: MachineTable) -> None:
    rows: list[dict[str, Any]] = [{} for _ in table.rows]
    formats = {"Memory": st.column_config.NumberColumn(format="%.1f Gi")}
    formats["Name"] = st.column_config.TextColumn(width=140)  # Its longer entries are far down the table.
    for row, cells in zip(rows, table.rows, strict=True):
        for name, cell in cells.items():
            if isinstance(cell, Mapping):
                row |= {"CPU": cell.get("cpu", 0), "Memory": cell.get("memory", 0) / 2**30, "GPU": cell.get("gpu", 0)}
            else:
                row[name] = cell
            if isinstance(cell, int | float):
                formats[name] = st.column_config.NumberColumn(format="$%.3f")
    frame = pd.DataFrame(rows).dropna(axis="columns", how="all")
    st.dataframe(frame, hide_index=True, height=table_height(len(rows), table.rows_in_view), column_config=formats)


def _entries(entries: Entries) -> None:
    """Only the first line shows its labels."""
    widths = [*entries.widths, sum(entries.widths) / 9]
    with st.container(gap="xsmall"):
        for index, inputs in enumerate(entries.lines):
            with st.container(gap="xsmall"):
                *cells, last = st.columns(widths, gap="xsmall", vertical_alignment="bottom")
                for cell, one in zip(cells, inputs, strict=True):
                    with cell:
                        draw_input(replace(one, labelled=index == 0))
                with last:
                    remove_button("Remove", (*entries.address, index), type="tertiary")
                show_messages(inputs)
                show_refusal(str((*entries.address, index)))
                draw(entries.below[index] if entries.below else ())


def _add_button(button: AddButton) -> None:
    if button.choices:
        add_menu(button.label, button.address, button.choices, button.new_entry, type="tertiary")
    else:
        options = {"type": "tertiary", "help": escape_markdown(button.help) or None}
        add_button_at(button.label, button.address, lambda now, at: button.new_entry(now, at, ""), **options)
    show_refusal(str(button.address))


def _calculator(calculator: Calculator) -> None:
    label, explanation, start, most, advise = calculator
    key = f"calculator {label} {scenario_origin()} {start}"

    def follow_advice() -> None:
        """Asks again, since the number or the scenario may have been changed just before the click."""
        values = advise(current_scenario(), st.session_state.get(key, start)).values
        attempt(label, lambda draft: draft.changed(values))

    number = st.number_input(label, 1, most, start, key=key, help=escape_markdown(explanation))
    advice = advise(current_scenario(), number)
    st.markdown(advice.markdown)
    if advice.button:
        st.button(escape_markdown(advice.button), key=f"follow {label}", on_click=when_clicked(follow_advice))
        show_refusal(label)
