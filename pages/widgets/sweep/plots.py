"""The sweep's charts. Streamlit's own would flicker as results come in, and takes no click on a heat map."""

from typing import Any

import streamlit as st

from ..assets import read_asset

_plots = st.components.v2.component("scalescope_sweep_plots", js=read_asset("sweep/plots.js"), isolate_styles=False)


def show_plots(charts: dict[str, Any]) -> int | None:
    """The `customdata` of the point that was clicked."""
    clicked = _plots(key="sweep-plots", data=list(charts.items()), on_point_change=lambda: None).get("point")
    return clicked["number"] if clicked else None
