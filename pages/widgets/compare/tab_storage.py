"""Keeps the pins, the sweep and its form in the browser tab's storage, so that a reload brings them back."""

from contextlib import suppress

import streamlit as st

from engine.api.links import unpack_from_tab
from engine.api.notation import ScenarioError

from .. import pins
from ..assets import run_script
from ..callbacks import when_edited
from ..sweep import form_values, reloading

_KEY, _RECEIVED = "tab-keeper", "tab-keeper-received"
_KEPT = {
    "pins": (pins.token, pins.recall),
    "sweep-form": (form_values.token, form_values.recall),
    "sweep": (reloading.token, reloading.recall),
}
"""A token is None until the session has something of its own, or has recalled what the tab had."""


def keep_in_tab(view: str | None = None) -> None:
    """Call it once on any page that shows or changes them. `view` goes into the Compare page's address."""
    tokens = {name: token() for name, (token, _) in _KEPT.items()}
    data = {"tokens": tokens, "view": view, "received": _RECEIVED in st.session_state}
    run_script("compare/tab_storage.js", _KEY, data, on_recalled_change=_answered)


def _answered() -> None:
    when_edited(_recall, st.session_state[_KEY].get("recalled"))()


def _recall(stored: object) -> None:
    if isinstance(stored, dict):
        st.session_state[_RECEIVED] = True
    for name, (token, recall) in _KEPT.items():
        if isinstance(stored, dict) and name in stored and token() is None:
            with suppress(ScenarioError):
                recall(unpack_from_tab(str(stored[name])))
