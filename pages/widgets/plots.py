"""Draws a Plotly figure of the engine's outside the player."""

from typing import Any

import streamlit as st


def show_plot(plot: dict[str, Any], key: str) -> None:
    config = {"displayModeBar": False, "showTips": False}
    st.plotly_chart(plot, theme=None, config=config, key=key, height=plot["layout"]["height"])
