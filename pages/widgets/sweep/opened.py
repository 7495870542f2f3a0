"""What the Simulate page says of a run that was opened from a sweep."""

import streamlit as st

from ..state import current_scenario
from ..text import escape_markdown
from .session import current_sweep


def show_opened_run() -> None:
    """Which seed it is and how it differs from the sweep's mean, until the scenario is changed."""
    sweep = current_sweep()
    if sweep and sweep.opened and sweep.opened[0] == current_scenario():
        with st.container(key="sweep-opened-run"):
            st.caption(escape_markdown(f"{sweep.opened[1]} The sweep is still on the Compare page."))
