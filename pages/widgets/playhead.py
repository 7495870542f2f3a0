"""Where a visitor's playhead was last paused, and how a page moves it."""

from dataclasses import dataclass, field
from uuid import uuid4

import streamlit as st

from .navigation import PAGES
from .state import scenario_origin


@dataclass(frozen=True)
class Playhead:
    time: int = 0
    """In ticks."""
    position: int | None = 0
    """How many events of the log have happened; None for all of those up to the time."""


@dataclass(frozen=True)
class Cue:
    """An order to pause at a playhead. The player obeys each cue once, and otherwise stays where it is."""

    playhead: Playhead = Playhead()
    resets_view: bool = False
    """Forget the zoom, the filter and the picked resource too."""
    token: str = field(default_factory=lambda: uuid4().hex)


@dataclass
class _Place:
    origin: int
    cue: Cue
    playhead: Playhead


def _place() -> _Place:
    place: _Place | None = st.session_state.get("playhead")
    if place is None or place.origin != scenario_origin():
        place = st.session_state["playhead"] = _Place(scenario_origin(), Cue(resets_view=True), Playhead())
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
