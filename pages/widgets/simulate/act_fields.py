"""The inputs of an act's form.

Numbers are typed as text. Streamlit's number input puts its last value in place of one that it does not accept.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from engine.notation.durations import format_duration, parse_duration
from engine.notation.errors import Problem, quote
from engine.notation.quantities import format_quantity, parse_typed_quantity

from ..text import escape_markdown

_Value = TypeVar("_Value")


@dataclass
class Fields:
    """`owner` names what a field's first value depends on: with another owner, the field starts again."""

    prefix: str
    problems: list[Problem] = field(default_factory=list)
    """What is wrong with the typed values. A field that is empty or cannot be read gives None."""

    def text(self, label: str, first: str) -> str:
        return st.text_input(label, first, key=f"{self.prefix}-{label}").strip()

    def whole(self, label: str, first: int | None, least: int, owner: str = "", **options: Any) -> int | None:
        return self._read(label, owner, first, partial(_whole, least=least), str, **options)

    def duration(self, label: str, first: str, owner: str = "", **options: Any) -> float | None:
        return self._read(label, owner, parse_duration(first), parse_duration, format_duration, **options)

    def runtime(self, label: str, first: str, **options: Any) -> str | None:
        return self._read(label, "", first, _runtime, str, **options)

    def amounts(
        self, what: str, resources: Iterable[str], first: Mapping[str, float], owner: str, placeholder: str
    ) -> dict[str, float]:
        """A field for each resource; those left empty are left out."""
        with st.container(horizontal=True):
            read = {
                name: self._read(
                    f"{name} {what}",
                    owner,
                    first.get(name),
                    partial(parse_typed_quantity, resource=name),
                    partial(format_quantity, resource=name),
                    placeholder=placeholder,
                )
                for name in resources
            }
        return {name: amount for name, amount in read.items() if amount is not None}

    def _read(
        self,
        label: str,
        owner: str,
        first: _Value | None,
        parse: Callable[[str], _Value],
        spell: Callable[[_Value], object],
        **options: Any,
    ) -> _Value | None:
        """A field may be left empty if it has a placeholder, which says what that means."""
        key, first_text = f"{self.prefix}-{owner}-{label}", "" if first is None else str(spell(first))

        def show_as_understood() -> None:
            with suppress(ValueError):
                st.session_state[key] = str(spell(parse(st.session_state[key].strip())))

        st.session_state.setdefault(key, first_text)
        text = st.text_input(escape_markdown(label), key=key, on_change=show_as_understood, **options).strip()
        if text == first_text:
            return first
        if not text and options.get("placeholder"):
            return None
        try:
            return parse(text)
        except ValueError as error:
            self.problems.append(Problem(label, str(error) if text else "It is empty. Give it a value."))
            return None


def _whole(text: str, least: int) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) < 20 and int(text) >= least):
        raise ValueError(f"{quote(text)} cannot be used here. Use a whole number, {least} or more.")
    return int(text)


def _runtime(text: str) -> str:
    try:
        return "forever" if text.lower() == "forever" else format_duration(parse_duration(text))
    except ValueError as error:
        raise ValueError(f"{error} For an ask that never ends, write forever.") from None
