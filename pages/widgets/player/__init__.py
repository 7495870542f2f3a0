"""The player: a component that is sent a whole run once, and moves the playhead in the browser."""

from .component import CHARTS, Cue, Playhead, Report, latest_request, load_plotly, project, relay, show_player
from .recording import Recording, chart_by_reason, record

__all__ = [
    "CHARTS",
    "Cue",
    "Playhead",
    "Recording",
    "Report",
    "chart_by_reason",
    "latest_request",
    "load_plotly",
    "project",
    "record",
    "relay",
    "show_player",
]
