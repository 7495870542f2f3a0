"""Inputs that show the current scenario, change it, and keep a refused value beside its message."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import streamlit as st

from engine.scenario.drafts import Draft, Edit, as_typed
from engine.scenario.edits import Address

from ..refusals import take_refusal
from ..text import escape_markdown
from .session import attempt, current_draft, keep, refusal_text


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
    clears: bool = False
    """Whether it is empty again once it has been used."""
    apply: Callable[[Draft, Any], Draft] | None = None
    """For a choice that sets several values. If they are refused, the input goes back to what it was."""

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
    name = f"input {one.address} {one.label}"
    key = widget_key(name, shown)

    def changed() -> None:
        if apply := one.apply:
            typed_into(name, restart=not attempt(str(one.address), lambda draft: apply(draft, st.session_state[key])))
            return
        keep(current_draft().edited(one.address, Edit(one.full_label, st.session_state[key], one.read)))
        typed_into(name, restart=one.clears)

    common: dict[str, Any] = {
        "label": escape_markdown(one.label) if one.labelled else one.label,
        "key": key,
        "help": one.help or None,
        "on_change": changed,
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
    """A key that changes when the value was changed from elsewhere, which makes Streamlit start the widget afresh.

    Writing to the widget's state would do too, but a browser that misses the update sends the old value as an edit.
    """
    known: dict[str, tuple[int, object]] = st.session_state.setdefault("widget-values", {})
    version, last = known.get(name, (0, value))
    if last is not current_draft() and last != value:
        version += 1
    known[name] = (version, value)
    return f"{name} {version}"


def typed_into(name: str, *, restart: bool = False) -> None:
    """The widget made the latest change itself, so it keeps its focus and its spelling."""
    known = st.session_state["widget-values"]
    known[name] = (known[name][0] + restart, current_draft())
