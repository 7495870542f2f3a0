"""Where a browser session's playhead last came to rest, and how the page moves it."""

from dataclasses import dataclass

import streamlit as st

from ..navigation import PAGES
from ..player import Cue, Playhead
from ..state import scenario_origin


@dataclass
class _Place:
    origin: int
    cue: Cue
    playhead: Playhead


def _place() -> _Place:
    place: _Place | None = st.session_state.get("playhead")
    if place is None or place.origin != scenario_origin():
        place = st.session_state["playhead"] = _Place(scenario_origin(), Cue(afresh=True), Playhead())
    return place


def current_playhead() -> Playhead:
    return _place().playhead


def current_cue() -> Cue:
    """The latest order to the player. Opening another scenario gives one that rewinds."""
    return _place().cue


def note_playhead(playhead: Playhead) -> None:
    """Keep what the player reports."""
    _place().playhead = playhead


def move_playhead(playhead: Playhead) -> None:
    place = _place()
    place.cue, place.playhead = Cue(playhead), playhead


def go_to_simulate(time: int) -> None:
    """At 0s it stands before the first decision, and at any other time after the last of that instant."""
    move_playhead(Playhead(time, None if time else 0))
    st.switch_page(PAGES["Simulate"])
