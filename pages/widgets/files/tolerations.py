"""Offers a trace's GPU jobs the tolerations of the GPU pools whose taints shut them out."""

from collections.abc import Callable, Collection, Sequence

import streamlit as st

from ..text import escape_markdown


def ask_tolerations(pools: Sequence[str], tolerated: Collection[str], choose: Callable[[set[str]], None]) -> None:
    """`choose` is given the pools that are ticked."""

    def tick(pool: str) -> None:
        choose({*tolerated, pool} if st.session_state[_key(pool)] else set(tolerated) - {pool})

    for pool in pools:
        st.session_state[_key(pool)] = pool in tolerated
        st.checkbox(
            f"Give the GPU jobs the tolerations of pool **{escape_markdown(pool)}**",
            key=_key(pool),
            on_change=tick,
            args=(pool,),
            help="A trace does not say which taints its jobs tolerated. Without these they cannot run in the pool.",
        )


def _key(pool: str) -> str:
    return f"tolerate {pool}"
