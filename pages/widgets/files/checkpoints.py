"""Asks how often a trace's jobs on several nodes checkpoint."""

from contextlib import suppress

import streamlit as st

from engine.notation.durations import format_duration
from engine.notation.errors import ScenarioError
from engine.tables.checkpoints import parse_interval

from ..callbacks import when_edited
from ..text import escape_markdown
from .batch import Batch, change


def ask_checkpoints(batch: Batch) -> bool:
    """False while the input holds something that was refused."""
    shown = format_duration(batch.checkpoint_every) if batch.checkpoint_every else ""
    key = f"checkpoints {batch.files[0].id} {shown}"
    st.text_input(
        "How often do the jobs on several nodes checkpoint?",
        shown,
        key=key,
        on_change=when_edited(_take, key),
        placeholder="Never. Or type 30m, 1h...",
        help="Such a job stops if it loses one node, and resumes from its last checkpoint.",
        width=380,
    )
    try:
        _interval(key)
    except ScenarioError as error:
        st.error(escape_markdown(str(error)), icon=":material/error:")
        return False
    return True


def _interval(key: str) -> float | None:
    text = st.session_state[key].strip()
    return None if text.lower() in ("", "never") else parse_interval(text)


def _take(key: str) -> None:
    with suppress(ScenarioError, KeyError):  # The input shows its own refusal.
        change(checkpoint_every=_interval(key))
