"""Inputs that show the current scenario, change it, and keep a refused value beside its message."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import streamlit as st

from engine.scenario.editing.drafts import Draft, Edit, as_typed
from engine.scenario.editing.edits import Address

from ..callbacks import when_edited
from ..refusals import take_refusal
from ..text import escape_markdown
from .session import attempt, current_draft, identity, keep, located, refusal_text


@dataclass(frozen=True)
class Input:
    address: Address
    label: str
    value: Any
    kind: Literal["text", "lines", "choice", "choices", "switch"] = "text"
    help: str = ""
    placeholder: str = ""
    options: Mapping[str, str] = field(default_factory=dict)
    """Each choice, and the words that stand for it."""
    open_ended: bool = False
    read: Callable[[Any], object] = as_typed
    subject: str = ""
    """What the label leaves to the page around it. Messages add it: Max nodes *of gpu*."""
    labelled: bool = True
    apply: Callable[[Draft, Address, Any], Draft] | None = None
    """For a choice that reads or sets other values. If it is refused, the input goes back to what it was."""

    @property
    def full_label(self) -> str:
        return f"{self.label} of {self.subject}" if self.subject else self.label

    @property
    def refusal(self) -> Edit | None:
        edit = current_draft().refused.get(self.address)
        return edit if edit and edit.label.startswith(self.label) else None


def grid(inputs: Sequence[Input], columns: int | Sequence[float]) -> None:
    """Inputs in rows, each row with its messages below it. `columns` is their number, or their widths."""
    length = columns if isinstance(columns, int) else len(columns)
    for start in range(0, len(inputs), length):
        row = inputs[start : start + length]
        with st.container(gap="xsmall"):
            for column, one in zip(st.columns(columns, gap="xsmall", vertical_alignment="bottom"), row, strict=False):
                with column:
                    draw(one)
            show_messages(row)


def show_messages(inputs: Sequence[Input]) -> None:
    for one in inputs:
        if one.apply and (text := take_refusal(str(one.address))):
            st.error(text, icon=":material/error:")
        if edit := one.refusal:
            kept = f" Still using {escape_markdown(one.value)}." if one.kind == "text" and one.value else ""
            st.error(refusal_text(one.address, edit) + kept, icon=":material/error:")


def draw(one: Input) -> None:
    refusal = one.refusal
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
        "help": one.help or None,
        "on_change": when_edited(located(changed, one.address)),
        "label_visibility": "visible" if one.labelled else "collapsed",
    }
    match one.kind:
        case "text":
            icon = ":material/error:" if refusal else None
            st.text_input(value=shown, placeholder=one.placeholder, icon=icon, autocomplete="off", **common)
        case "lines":
            st.text_area(value=shown, placeholder=one.placeholder, height="content", **common)
        case "switch":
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
    """Note what the widget holds. If that is the value as it is spelt, the widget stays and keeps its focus."""
    known = st.session_state["widget-values"]
    if key == f"{name} {known[name][0]}":
        known[name] = (known[name][0], typed)
