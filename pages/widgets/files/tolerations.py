"""Offers a trace's GPU jobs the tolerations of the GPU pools whose taints shut them out."""

import streamlit as st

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
