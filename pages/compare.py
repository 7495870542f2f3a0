"""The Compare page: runs side by side, and sweeps."""

import streamlit as st

from pages.widgets.compare.page import show_comparison
from pages.widgets.compare.pins import open_link
from pages.widgets.compare.tab_storage import keep_in_tab
from pages.widgets.shell import start_page
from pages.widgets.sweep.page import sweep_section
from pages.widgets.tabs import show_tabs

_RUNS, _SWEEP = "Compare runs", "Sweep and recommend"

open_link()
start_page("Compare")
if "compare-view" not in st.session_state:  # From then on the address follows the tabs, and must not lead them.
    st.session_state["compare-first-view"] = _SWEEP if st.query_params.get("view") == "sweep" else _RUNS
first = st.session_state["compare-first-view"]
keep_in_tab("sweep" if st.session_state.get("compare-view", first) == _SWEEP else "")
show_tabs({_RUNS: show_comparison, _SWEEP: sweep_section}, "compare-view", default=first)
