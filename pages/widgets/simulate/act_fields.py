"""The inputs of the Act dialog's forms.

Numbers are typed as text. Streamlit's number input puts its last value in place of one that it does not accept.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from engine.api.notation import Problem, format_duration, format_quantity, parse_duration, parse_typed_quantity, quote

from ..text import escape_markdown

_Value = TypeVar("_Value")


@dataclass
class Fields:
    """`owner` names what a field's default depends on, such as a pool. With another owner, the field is reset."""

    prefix: str
    problems: list[Problem] = field(default_factory=list)
    """What is wrong with the typed values. A field that is empty or cannot be read gives None."""

    def text(self, label: str, default: str) -> str:
        return st.text_input(label, default, key=f"{self.prefix}-{label}").strip()

    def whole_number(self, label: str, default: int | None, least: int, owner: str = "", **options: Any) -> int | None:
        return self._read(label, owner, default, partial(_whole_number, least=least), str, **options)

    def duration(self, label: str, default: str, owner: str = "", **options: Any) -> float | None:
        return self._read(label, owner, parse_duration(default), parse_duration, format_duration, **options)

    def runtime(self, label: str, default: str, **options: Any) -> str | None:
        return self._read(label, "", default, _runtime, str, **options)

    def amounts(
        self, what: str, resources: Iterable[str], default: Mapping[str, float], owner: str, placeholder: str
    ) -> dict[str, float]:
        """A field for each resource; those left empty are left out."""
        with st.container(horizontal=True):
            read = {
                name: self._read(
                    f"{name} {what}",
                    owner,
                    default.get(name),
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
        default: _Value | None,
        parse: Callable[[str], _Value],
        format_value: Callable[[_Value], object],
        **options: Any,
    ) -> _Value | None:
        """A field may be left empty if it has a placeholder, which says what that means."""
        key, default_text = f"{self.prefix}-{owner}-{label}", "" if default is None else str(format_value(default))

        def show_as_understood() -> None:
            with suppress(ValueError):
                st.session_state[key] = str(format_value(parse(st.session_state[key].strip())))

        st.session_state.setdefault(key, default_text)
        text = st.text_input(escape_markdown(label), key=key, on_change=show_as_understood, **options).strip()
        if text == default_text:
            return default
        if not text and options.get("placeholder"):
            return None
        try:
            return parse(text)
        except ValueError as error:
            self.problems.append(Problem(label, str(error) if text else "It is empty. Give it a value."))
            return None


def _whole_number(text: str, least: int) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) < 20 and int(text) >= least):
        raise ValueError(f"{quote(text)} cannot be used here. Use a whole number, {least} or more.")
    return int(text)


def _runtime(text: str) -> str:
    try:
        return "forever" if text.lower() == "forever" else format_duration(parse_duration(text))
    except ValueError as error:
        raise ValueError(f"{error} For work that never ends, write forever.") from None
