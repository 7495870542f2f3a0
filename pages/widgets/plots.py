"""Draws a Plotly figure of the engine's outside the player."""

from typing import Any

from .assets import run_script


def show_plot(plot: dict[str, Any], key: str) -> None:
    """The page must call `load_plotly`. Streamlit's own chart would load a second copy of the library."""
    run_script("plots.js", key, plot, width="stretch")
