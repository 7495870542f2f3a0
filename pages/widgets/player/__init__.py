"""The player: a component that is sent a whole run once, and moves the playhead in the browser."""

from .component import CHARTS, Cue, Playhead, Report, load_plotly, project, show_player
from .recording import Recording, record

__all__ = ["CHARTS", "Cue", "Playhead", "Recording", "Report", "load_plotly", "project", "record", "show_player"]
