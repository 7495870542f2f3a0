"""Lays out the Simulate page."""

from pathlib import Path

import streamlit as st

from ..player import load_plotly, show_player
from ..state import current_scenario
from .acts import open_acts
from .heading import show_heading, show_notices
from .playhead import current_cue, current_playhead, note_playhead
from .runs import RecordedRun, recorded_run
from .why import serve_questions


def show_simulation() -> None:
    st.html(Path(__file__).with_name("page.css"))
    scenario = current_scenario()
    show_heading(scenario)
    # What comes and goes has containers of its own, so that the player keeps its place on the page.
    with st.container(key="progress"):
        recorded = recorded_run(scenario)
    with st.container(key="notices", gap="xsmall"):
        show_notices(recorded)
    _play(recorded)
    with st.container(key="library"):
        load_plotly()
        serve_questions(recorded)


@st.fragment
def _play(recorded: RecordedRun) -> None:
    report = show_player(recorded.recording, current_cue())
    if report.playhead:
        note_playhead(report.playhead)
    if report.wants_to_act:
        open_acts(recorded.run, min(current_playhead().time, recorded.run.end))
