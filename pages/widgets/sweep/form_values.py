"""How the form's inputs are remembered: through edits, other pages and reloads, until another scenario is opened."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from engine.api.links import damaged_link, pack

from ..memory import remembered
from ..state import current_scenario, scenario_origin


@dataclass
class _Form:
    defaults: dict[str, Any] = field(default_factory=dict)
    """Of the inputs that have been drawn, by their keys."""
    recalled: dict[str, Any] = field(default_factory=dict)
    """From before a reload, by their keys, until each is drawn."""
    is_touched: bool = False


def _form() -> _Form:
    return remembered("sweep-inputs", _Form)


def _prefix() -> str:
    return f"sweep-{scenario_origin()}-"


def kept_key(name: str, default: object) -> str:
    """The key of a value in the session's state, which is put there if it is missing."""
    form, key = _form(), f"{_prefix()}{name}"
    form.defaults.setdefault(key, default)
    if key in form.recalled and type(value := form.recalled.pop(key)) is type(default):
        st.session_state[key] = value
    st.session_state.setdefault(key, default)
    return key


def kept(name: str, default: object) -> dict[str, Any]:
    """Arguments for an input."""
    return {"key": kept_key(name, default), "persist_state": "session"}


def token() -> str | None:
    form, prefix = _form(), _prefix()
    values = {key: st.session_state.get(key, default) for key, default in form.defaults.items()}
    form.is_touched = form.is_touched or values != form.defaults
    named = {
        key.removeprefix(prefix): value for key, value in (values | form.recalled).items() if key.startswith(prefix)
    }
    return pack({"scenario": current_scenario().name, "values": named}) if form.is_touched else None


def recall(data: Any) -> None:
    match data:
        case {"scenario": name, "values": dict(values)}:
            if name == current_scenario().name:  # Or the tab has gone on to another link.
                form = _form()
                form.recalled, form.is_touched = {f"{_prefix()}{key}": value for key, value in values.items()}, True
        case _:
            raise damaged_link()
