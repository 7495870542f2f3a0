"""The Compare page: runs side by side, and sweeps."""

import streamlit as st

from pages.widgets.compare.page import show_comparison
from pages.widgets.compare.pins import keep_pins, open_link
from pages.widgets.shell import start_page
from pages.widgets.sweep.page import sweep_section

_VIEWS = {"Compare runs": show_comparison, "Sweep and recommend": sweep_section}

open_link()
start_page("Compare")
keep_pins()
first = list(_VIEWS)[st.query_params.get("view") == "sweep"]
for tab, draw in zip(
    st.tabs(list(_VIEWS), default=first, key="compare-view", on_change="rerun"), _VIEWS.values(), strict=True
):
    if tab.open:
        with tab:
            draw()
