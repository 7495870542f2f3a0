"""The Compare page: runs side by side, sweeps, and backtests."""

import streamlit as st

from pages.widgets.compare.page import show_comparison
from pages.widgets.compare.tab_storage import keep_in_tab
from pages.widgets.pins import open_link
from pages.widgets.player import load_plotly
from pages.widgets.shell import start_page
from pages.widgets.sweep.page import sweep_section
from pages.widgets.tabs import show_tabs

_TABS = {"": "Compare runs", "sweep": "Sweep and recommend", "backtest": "Backtest"}
"""By the `view` of the address."""


def _backtest_section() -> None:
    from pages.widgets.backtest.page import backtest_section  # It loads every importer, which the other tabs do not.

    backtest_section()


open_link()
start_page("Compare")
if "compare-view" not in st.session_state:  # From then on the address follows the tabs, and must not lead them.
    st.session_state["compare-first-view"] = _TABS.get(st.query_params.get("view", ""), _TABS[""])
first = st.session_state["compare-first-view"]
keep_in_tab(next((view for view, tab in _TABS.items() if tab == st.session_state.get("compare-view", first)), ""))
sections = show_comparison, sweep_section, _backtest_section
show_tabs(dict(zip(_TABS.values(), sections, strict=True)), "compare-view", default=first)
with st.container(key="unseen-plotly"):
    load_plotly()
