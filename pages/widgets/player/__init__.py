"""The player: a component that is sent a whole run once, and moves the playhead in the browser."""

from .component import Cue, Playhead, latest_request, load_plotly, project, relay, show_player

__all__ = ["Cue", "Playhead", "latest_request", "load_plotly", "project", "relay", "show_player"]
