"""The recording that a browser session has open."""

import sys
from typing import NoReturn
from urllib.parse import urlsplit

import streamlit as st

from engine.api.links import is_loopback
from engine.api.recordings import OpenRecording, served_recording

from ..navigation import PAGES
from ..playhead import Cue, Playhead
from ..sharing.save import is_private

_CHOSEN, _CUE = "chosen-recording", "recording-cue"


def commands_recording() -> OpenRecording | None:
    """Streamlit's own settings can let other sites' pages connect, so the origin is checked here as well."""
    origin = urlsplit(st.context.headers.get("Origin", "//localhost")).hostname
    return served_recording(sys.argv, is_private() and is_loopback(origin or ""))


def open_recording() -> OpenRecording | None:
    """The one that the visitor chose, or else the one that the command named."""
    chosen: OpenRecording | None = st.session_state.get(_CHOSEN)
    return chosen or commands_recording()


def choose_recording(recording: OpenRecording | None, time: int | None = None) -> None:
    """`None` goes back to the command's. With no time, it opens at its end."""
    st.session_state[_CHOSEN] = recording
    st.session_state[_CUE] = None if time is None else Cue(Playhead(time, None))


def recording_cue() -> Cue | None:
    cue: Cue | None = st.session_state.get(_CUE)
    return cue


def go_to_recording(recording: OpenRecording, time: int | None = None) -> NoReturn:
    choose_recording(recording, time)
    st.switch_page(PAGES["Live"])
