"""The player's scripts and styles."""

from ..charts.player import player_script, player_styles

__all__ = ["player_script", "player_styles"]
