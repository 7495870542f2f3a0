"""The Simulate page, and the entry point of the dashboard."""

import streamlit as st

from pages.widgets.shell import escape_markdown, start_page
from pages.widgets.state import current_scenario

start_page("Simulate")
st.subheader(escape_markdown(current_scenario().question), anchor=False)
