"""The Compare page: runs side by side, and sweeps."""

import streamlit as st

from pages.widgets.compare.page import show_comparison
from pages.widgets.compare.pins import keep_pins, open_link
from pages.widgets.shell import start_page
from pages.widgets.sweep.page import sweep_section
from pages.widgets.tabs import show_tabs

_VIEWS = {"Compare runs": show_comparison, "Sweep and recommend": sweep_section}

open_link()
start_page("Compare")
keep_pins()
show_tabs(_VIEWS, "compare-view", default=list(_VIEWS)[st.query_params.get("view") == "sweep"])
