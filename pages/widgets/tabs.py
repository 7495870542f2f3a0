"""Tabs of which only the open one is drawn."""

from collections.abc import Callable, Mapping

import streamlit as st


def show_tabs(tabs: Mapping[str, Callable[[], None]], key: str, default: str | None = None) -> None:
    for tab, draw in zip(st.tabs(list(tabs), default=default, key=key, on_change="rerun"), tabs.values(), strict=True):
        if tab.open:
            with tab:
                draw()
