"""The player: a component that is sent a whole run once, and moves the playhead in the browser."""

from .component import Cue, Playhead, Report, load_plotly, show_player
from .recording import Recording, record

__all__ = ["Cue", "Playhead", "Recording", "Report", "load_plotly", "record", "show_player"]
