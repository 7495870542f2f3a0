"""Lays out the Simulate page."""

import streamlit as st

from engine.charts.recording import Recording

from ..assets import add_styles
from ..player import load_plotly, show_player
from ..state import current_scenario
from .acts import open_acts
from .heading import show_heading, show_notices
from .long_runs import LongRun
from .playhead import current_cue, current_playhead, note_playhead
from .runs import RecordedRun, run_so_far
from .why import serve_questions


def show_simulation() -> None:
    add_styles("simulate/page.css")
    scenario = current_scenario()
    show_heading(scenario)
    # What comes and goes has containers of its own, so that the player keeps its place on the page.
    with st.container(key="progress"):
        recorded = run_so_far(scenario)
    with st.container(key="notices", gap="xsmall"):
        show_notices(recorded)
    if recording := recorded.recording:
        _play(recorded, recording)
        with st.container(key="library"):
            load_plotly()
            serve_questions(recorded, recording.digest)


@st.fragment
def _play(recorded: RecordedRun, recording: Recording) -> None:
    report = show_player(recording, current_cue())
    if report.playhead:
        note_playhead(report.playhead)
    if report.wants_to_act and isinstance(recorded, LongRun) and not recorded.is_finished:
        st.toast("You can act once the run is finished.")
    elif report.wants_to_act:
        open_acts(recorded.run, min(current_playhead().time, recorded.run.end))
