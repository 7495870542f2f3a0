"""Adding to, removing from and finding a way round the scenario's lists."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import pandas as pd
import streamlit as st

from engine.scenario.edits import Address
from engine.scenario.model import Scenario

from ..refusals import show_refusal
from .inputs import Input, draw, show_messages, widget_key
from .session import attempt

_ROW_PIXELS = 33
_ROWS_SHOWN = 6


def add(address: Address, starter: Callable[[Scenario], Mapping[str, object]]) -> None:
    """Add an entry and choose it. `show_refusal(str(address))` says why not."""
    if attempt(str(address), lambda draft: draft.added(address, starter(draft.scenario))):
        st.session_state[f"chosen {address}"] = math.inf


def add_button(
    label: str, address: Address, starter: Callable[[Scenario], Mapping[str, object]], **options: Any
) -> None:
    options = {"icon": ":material/add:", **options}
    st.button(label, key=f"{label} {address}", on_click=add, args=(address, starter), **options)


def remove_button(label: str, address: Address, **options: Any) -> None:
    """`show_refusal(str(address))` says why the entry has to stay."""

    def remove() -> None:
        attempt(str(address), lambda draft: draft.removed(address))

    st.button(label, key=f"remove {address}", icon=":material/delete:", on_click=remove, **options)


def entry_rows(address: Address, entries: Sequence[Sequence[Input]], widths: Sequence[float]) -> None:
    """A short list with a row of inputs for each entry. Only the first row shows its labels."""
    with st.container(gap="xsmall"):
        for index, inputs in enumerate(entries):
            with st.container(gap="xsmall"):
                *cells, last = st.columns([*widths, sum(widths) / 9], gap="xsmall", vertical_alignment="bottom")
                for cell, one in zip(cells, inputs, strict=True):
                    with cell:
                        draw(replace(one, labelled=index == 0))
                with last:
                    remove_button("Remove", (*address, index), type="tertiary")
                show_messages(inputs)
                show_refusal(str((*address, index)))


def table_height(length: int, most: int) -> int | Literal["content"]:
    """Half a row more shows that there is something to scroll to."""
    return "content" if length <= most else round(_ROW_PIXELS * (most + 1.6))


def chosen(address: Address, length: int) -> int:
    """The position of the entry that is open for editing."""
    position = st.session_state[f"chosen {address}"] = min(st.session_state.get(f"chosen {address}", 0), length - 1)
    return int(position)


def table(address: Address, rows: Sequence[Mapping[str, object]]) -> None:
    """Every entry, in a grid that draws only the rows in view. A click on a row opens it."""
    key = f"table {address}"

    def clicked() -> None:
        for row, _ in st.session_state[key]["selection"]["cells"]:
            st.session_state[f"chosen {address}"] = row

    frame = pd.DataFrame(rows)
    position = chosen(address, len(rows))
    frame.insert(0, " ", ["▶" if row == position else "" for row in range(len(rows))])
    st.dataframe(
        frame,
        key=key,
        hide_index=True,
        height=table_height(len(rows), _ROWS_SHOWN),
        column_config={" ": st.column_config.TextColumn(width=30, pinned=True)},
        on_select=clicked,
        selection_mode="single-cell",
    )


def picker(label: str, address: Address, names: Sequence[str]) -> int:
    """The same choice as a click on the table, for the keyboard and for finding an entry by name."""
    position = chosen(address, len(names))
    key = widget_key(f"picker {address}", (position, names[position]))

    def picked() -> None:
        st.session_state[f"chosen {address}"] = st.session_state[key]

    st.selectbox(label, range(len(names)), position, names.__getitem__, key=key, on_change=picked, width=340)
    return position


def page_of(address: Address, names: Sequence[str], size: int) -> list[int]:
    """The positions to show, of a list whose entries all have their inputs on the page. It turns to a new entry."""
    earlier = set(st.session_state.get(f"names {address}", names))
    st.session_state[f"names {address}"] = names
    if len(names) <= size:
        return list(range(len(names)))
    new = [position for position, name in enumerate(names) if name not in earlier]
    turns, first_page = st.session_state.get(f"turns {address}", (0, 1))
    if new:
        turns, first_page = st.session_state[f"turns {address}"] = turns + 1, new[0] // size + 1
    with st.container(horizontal=True, vertical_alignment="center"):
        hint = "Find by name"
        wanted = st.text_input(
            hint, key=f"find {address} {turns}", type="search", placeholder=hint, label_visibility="collapsed"
        )
        found = [position for position, name in enumerate(names) if wanted.strip().lower() in name.lower()]
        pages = max(math.ceil(len(found) / size), 1)
        page = st.pagination(
            pages, default=1 if wanted else min(first_page, pages), key=f"page {address} {turns} {pages}"
        )
    if not found:
        st.caption("No name matches.")
    return found[(page - 1) * size : page * size]
