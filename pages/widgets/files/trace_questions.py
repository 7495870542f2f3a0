"""Asks what a job trace leaves open: which taints its jobs tolerate, and how often they checkpoint."""

from contextlib import suppress

import streamlit as st

from engine.api.files import parse_interval
from engine.api.notation import ScenarioError, format_duration

from ..callbacks import when_edited
from ..text import escape_markdown
from .batch import Batch, change, current_batch


def ask_tolerations(batch: Batch) -> None:
    for pool in batch.imported.tainted_pools if batch.imported else ():
        key, is_tolerated = f"tolerate {pool}", pool in batch.tolerated
        st.session_state[key] = is_tolerated
        st.checkbox(
            f"Give the GPU jobs the tolerations of pool **{escape_markdown(pool)}**",
            key=key,
            on_change=when_edited(_tolerate, pool, key),
            help="A trace does not say which taints its jobs tolerated. Without these they cannot run in the pool.",
        )


def _tolerate(pool: str, key: str) -> None:
    tolerated = current_batch().tolerated
    change(tolerated=tolerated | {pool} if st.session_state.get(key) else tolerated - {pool})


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
