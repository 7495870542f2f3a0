"""Buttons that add and remove a list's entries, and the tables, pickers and pages that find one."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

import pandas as pd
import streamlit as st

from engine.api.editing import Address, entry_at, removed_with
from engine.api.notation import some_of
from engine.api.scenarios import Scenario

from ..callbacks import REPEATABLE, when_clicked
from ..refusals import show_refusal
from ..state import current_scenario
from ..text import escape_markdown
from .inputs import widget_key
from .session import attempt, current_draft, identity, located

_ROW_PIXELS = 33
_ROWS_SHOWN = 6

_NewEntry = Callable[[Scenario, Address], Mapping[str, object]]


def _add(address: Address, entry: Callable[[Scenario], Mapping[str, object]]) -> None:
    """Add an entry and choose it. `show_refusal(str(address))` says why not."""
    if attempt(str(address), lambda draft: draft.added(address, entry(draft.scenario))):
        st.session_state[f"chosen {address}"] = math.inf


def add_button(
    label: str, address: Address, new_entry: Callable[[Scenario], Mapping[str, object]], **options: Any
) -> None:
    add_button_at(label, address, lambda scenario, _: new_entry(scenario), **options)


def add_button_at(label: str, address: Address, new_entry: _NewEntry, **options: Any) -> None:
    """`new_entry` also takes the address that the list has when the click is carried out."""
    add = when_clicked(located(lambda now: _add(now, lambda scenario: new_entry(scenario, now)), address))
    st.button(label, key=_key(f"{REPEATABLE} {label}", address), icon=":material/add:", on_click=add, **options)


def add_menu(
    label: str,
    address: Address,
    choices: Sequence[str],
    new_entry: Callable[[Scenario, Address, str], Mapping[str, object]],
    **options: Any,
) -> None:
    """`new_entry` takes the list's address and the choice."""
    key = _key(label, address)

    def add(now: Address) -> None:
        if choice := st.session_state.get(key):
            _add(now, lambda scenario: new_entry(scenario, now, choice))

    st.menu_button(
        label, choices, key=key, icon=":material/add:", on_click=when_clicked(located(add, address)), **options
    )


def duplicate_button(address: Address, copy: Callable[[Scenario, Any], Mapping[str, object]]) -> None:
    copy_button(address, lambda scenario, now: copy(scenario, entry_at(scenario, now)))


def copy_button(address: Address, copy: _NewEntry) -> None:
    """`copy` takes the entry's address."""

    def duplicate(now: Address) -> None:
        _add(now[:-1], lambda scenario: copy(scenario, now))

    on_click = when_clicked(located(duplicate, address))
    st.button("Duplicate", key=_key("duplicate", address), icon=":material/content_copy:", on_click=on_click)


def remove_button(label: str, address: Address, **options: Any) -> None:
    """`show_refusal(str(address))` says why the entry has to stay."""
    on_click = when_clicked(located(_remove, address))
    st.button(label, key=_key("remove", address), icon=":material/delete:", on_click=on_click, **options)


def _remove(address: Address) -> None:
    expected = removed_with(current_scenario(), address)
    if attempt(str(address), lambda draft: draft.removed(address)) and expected:
        notice = f"Its figures were also removed from {escape_markdown(some_of(expected))}. **Undo** restores them."
        st.toast(notice, icon=":material/undo:", duration="long")


def _key(purpose: str, address: Address) -> str:
    return f"{purpose} {tuple(identity(address))}"


def table_height(length: int, most: int) -> int | Literal["content"]:
    """Half a row more shows that there is something to scroll to."""
    return "content" if length <= most else round(_ROW_PIXELS * (most + 1.6))


def _chosen(address: Address, length: int) -> int:
    """The position of the entry that is open for editing."""
    position = st.session_state[f"chosen {address}"] = min(st.session_state.get(f"chosen {address}", 0), length - 1)
    return int(position)


def choose(entry: Address) -> None:
    """Open it for editing."""
    st.session_state[f"chosen {entry[:-1]}"] = entry[-1]


def _chooser(address: Address) -> Callable[[int], None]:
    """Opens an entry by the position that it has in this draw."""
    drawn = current_draft().identities

    def choose_position(position: int) -> None:
        if now := current_draft().identities.locate(drawn.of((*address, position))):
            choose(now)

    return choose_position


def table(address: Address, rows: Sequence[Mapping[str, object]]) -> None:
    """Every entry, in a grid that draws only the rows in view. A click on a row opens it."""
    key = f"table {address}"
    open_row = _chooser(address)

    def clicked() -> None:
        for row, _ in st.session_state[key]["selection"]["cells"]:
            open_row(row)

    frame = pd.DataFrame(rows)
    position = _chosen(address, len(rows))
    frame.insert(0, " ", ["▶" if row == position else "" for row in range(len(rows))])
    st.dataframe(
        frame,
        key=key,
        hide_index=True,
        height=table_height(len(rows), _ROWS_SHOWN),
        column_config={" ": st.column_config.TextColumn(width=30, pinned=True)},
        on_select=when_clicked(clicked),
        selection_mode="single-cell",
    )


def picker(label: str, address: Address, names: Sequence[str], first: int = 0) -> int:
    """The same choice as a click on the table, for the keyboard and for finding an entry by name."""
    st.session_state.setdefault(f"chosen {address}", first)
    position = _chosen(address, len(names))
    key = widget_key(f"picker {address}", (position, names[position]))
    open_row = _chooser(address)
    picked = when_clicked(lambda: open_row(st.session_state.get(key, position)))
    st.selectbox(label, range(len(names)), position, names.__getitem__, key=key, on_change=picked, width=340)
    return position


def browse(
    address: Address,
    noun: str,
    rows: Sequence[Mapping[str, object]],
    new_entry: _NewEntry,
    copy: Callable[[Scenario, Any], Mapping[str, object]] | None = None,
) -> int | None:
    """A list of named entries as a table, with its buttons. Returns the position of the entry to edit, if it has any.

    Each row starts with the entry's name.
    """
    if not rows:
        add_button_at(f"Add a {noun}", address, new_entry)
        show_refusal(str(address))
        return None
    table(address, rows)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        index = picker(f"{noun.capitalize()} to edit", address, [str(next(iter(row.values()))) for row in rows])
        if copy:
            duplicate_button((*address, index), copy)
        remove_button("Remove", (*address, index))
        st.space("stretch")
        add_button_at(f"Add a {noun}", address, new_entry)
    show_refusal(str(address))
    show_refusal(str((*address, index)))
    return index


def page_of(address: Address, names: Sequence[str], size: int) -> list[int]:
    """The positions on the open page of a long list. When an entry is added, its page opens."""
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
