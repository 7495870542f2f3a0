"""The recording that a browser session has open."""

import sys
from collections.abc import Mapping
from typing import NoReturn
from urllib.parse import urlsplit
from uuid import uuid4

import streamlit as st

from engine.api.links import is_loopback
from engine.api.recordings import OpenRecording, is_recording, served_recording

from ..navigation import PAGES
from ..privacy import is_private

_CHOSEN, _CUE, _LEAVING, _ARRIVED = "chosen-recording", "recording-cue", "recording-dropped", "arrived"


def commands_recording() -> OpenRecording | None:
    """Streamlit's own settings can let other sites' pages connect, so the origin is checked here as well."""
    origin = urlsplit(st.context.headers.get("Origin", "//localhost")).hostname
    return served_recording(sys.argv, is_private() and is_loopback(origin or ""))


def open_recording() -> OpenRecording | None:
    """The one that the visitor chose, or else the one that the command named."""
    chosen: OpenRecording | None = st.session_state.get(_CHOSEN)
    return chosen or commands_recording()


def choose_recording(recording: OpenRecording | None, time: int | None = None) -> None:
    """`None` goes back to the command's. With no time, a live cluster is followed and any other is at 0s."""
    st.session_state[_CHOSEN] = recording
    st.session_state[_CUE] = {"time": time, "token": uuid4().hex}


def recording_cue() -> object:
    return st.session_state.get(_CUE)


def take_recording(files: Mapping[str, bytes]) -> bool:
    """For any place where files are dropped. A recording among them is opened at the page's next start."""
    name = next((name for name, content in files.items() if is_recording(content)), None)
    if name is not None:
        choose_recording(OpenRecording.of(name, files[name]))
        st.session_state[_LEAVING] = True
        if len(files) > 1:
            st.toast("A recording is opened alone. Click **What if, from here**, and then add the other files.")
    return name is not None


def lead_to_recording(page: str) -> None:
    """After such a drop, and when a plain address is first opened on a server that was started on a recording."""
    is_arrival = page == "Simulate" and _ARRIVED not in st.session_state and not st.query_params
    st.session_state[_ARRIVED] = True
    if st.session_state.pop(_LEAVING, False) or (is_arrival and commands_recording()):
        st.switch_page(PAGES["Live"])


def go_to_recording(recording: OpenRecording, time: int | None = None) -> NoReturn:
    choose_recording(recording, time)
    st.switch_page(PAGES["Live"])
