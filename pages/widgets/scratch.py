"""Where a browser session keeps large things that can be made again."""

from typing import Any

import streamlit as st


@st.cache_resource(scope="session", show_spinner=False)
def scratch() -> dict[str, Any]:
    """It goes as soon as the tab disconnects. Streamlit keeps `st.session_state` for minutes more."""
    return {}
