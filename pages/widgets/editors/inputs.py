"""Inputs that show the current scenario, change it, and keep a refused value beside its message."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from engine.api.editing import Address, Edit
from engine.api.forms import Input

from ..callbacks import when_edited
from ..refusals import take_refusal
from ..text import escape_markdown
from .session import attempt, current_draft, identity, keep, located, refusal_text

_MOST_LINES = 10
_LINE_PIXELS = 26


def _refused_edit(one: Input) -> Edit | None:
    edit = current_draft().refused.get(one.address)
    return edit if edit and edit.label.startswith(one.label) else None


def grid(inputs: Sequence[Input], columns: int | Sequence[float]) -> None:
    """Inputs in rows, each row with its messages below it. `columns` is their number, or their widths."""
    length = columns if isinstance(columns, int) else len(columns)
    for start in range(0, len(inputs), length):
        row = inputs[start : start + length]
        with st.container(gap="xsmall"):
            for column, one in zip(st.columns(columns, gap="xsmall", vertical_alignment="bottom"), row, strict=False):
                with column:
                    draw_input(one)
            show_messages(row)


def show_messages(inputs: Sequence[Input]) -> None:
    for one in inputs:
        if one.apply and (text := take_refusal(str(one.address))):
            st.error(text, icon=":material/error:")
        if edit := _refused_edit(one):
            kept = f" Still using {escape_markdown(one.value)}." if one.kind == "text" and one.value else ""
            st.error(refusal_text(one.address, edit) + kept, icon=":material/error:")


def draw_input(one: Input) -> None:
    refusal = _refused_edit(one)
    shown = refusal.typed if refusal else one.value
    name = f"input {tuple(identity(one.address))} {one.kind}"
    key = widget_key(name, shown)

    def changed(address: Address) -> None:
        if key not in st.session_state:
            return
        typed = st.session_state[key]
        if apply := one.apply:
            attempt(str(address), lambda draft: apply(draft, address, typed))
        else:
            keep(current_draft().edited(address, Edit(one.full_label, typed, one.read)))
        typed_into(name, key, typed)

    common: dict[str, Any] = {
        "label": escape_markdown(one.label) if one.labelled else one.label,
        "key": key,
        "help": escape_markdown(one.help) or None,
        "on_change": when_edited(located(changed, one.address)),
        "label_visibility": "visible" if one.labelled else "collapsed",
    }
    match one.kind:
        case "text":
            icon = ":material/error:" if refusal else None
            st.text_input(value=shown, placeholder=one.placeholder, icon=icon, autocomplete="off", **common)
        case "lines":
            height: Any = "content" if shown.count("\n") < _MOST_LINES else _MOST_LINES * _LINE_PIXELS
            st.text_area(value=shown, placeholder=one.placeholder, height=height, **common)
        case "toggle":
            st.toggle(value=shown, **common)
        case "choices":
            st.multiselect(
                options=list(dict.fromkeys([*one.options, *shown])),
                default=shown,
                placeholder=one.placeholder or None,
                accept_new_options=one.open_ended,
                **common,
            )
        case "choice":
            options = list(one.options) if shown is None or shown in one.options else [*one.options, shown]
            st.selectbox(
                options=options,
                index=None if shown is None else options.index(shown),
                format_func=lambda option: one.options.get(option, option),
                placeholder=one.placeholder,
                accept_new_options=one.open_ended,
                **common,
            )


def widget_key(name: str, value: object) -> str:
    """A key that changes when the widget holds something else than this value, which makes Streamlit start it afresh.

    So it follows a change from elsewhere, and shows what was understood: `90s` becomes `1m30s`. Writing to the widget's
    state would do too, but a browser that misses the update sends the old value as an edit.
    """
    known: dict[str, tuple[int, object]] = st.session_state.setdefault("widget-values", {})
    version, held = known.get(name, (0, value))
    known[name] = (version + (held != value), value)
    return f"{name} {known[name][0]}"


def typed_into(name: str, key: str, typed: object) -> None:
    """Record what the widget holds. If the value is spelt just so, the widget is not replaced and keeps its focus."""
    known = st.session_state["widget-values"]
    if key == f"{name} {known[name][0]}":
        known[name] = (known[name][0], typed)
