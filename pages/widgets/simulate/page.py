"""Lays out the Simulate page."""

import re
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.api.runs import LongRun, RecordedRun, Recording, pairing_note
from engine.api.scenarios import Scenario

from ..assets import add_styles
from ..compare.pin_button import pin_button
from ..player import load_plotly, show_player
from ..playhead import current_cue, current_playhead, note_playhead
from ..refusals import show_refusal
from ..runs import run_so_far, show_progress
from ..splits import splits_button
from ..stand_in_mark import mark_stand_ins
from ..state import current_scenario
from ..sweep.session import show_opened_run
from ..text import escape_markdown
from .acts import open_acts
from .sliders import show_sliders
from .why import serve_questions

_OPENING = re.compile(r"(.{,120}[.?!]|.*?[.?!])(?=\s|$)", re.DOTALL)
"""The sentences that fit a line, or else the first."""


def show_simulation() -> None:
    add_styles("simulate/page.css")
    scenario = current_scenario()
    buttons = _show_heading(scenario)
    # What comes and goes has containers of its own, so that the player keeps its place on the page.
    with st.container(key="progress"):
        recorded = run_so_far(scenario)
        if isinstance(recorded, LongRun):
            with st.spinner("Simulating"):
                recorded.wait_for_charts()
    with st.container(key="notices", gap="xsmall"):
        _show_notices(recorded)
    if recording := recorded.recording:
        _play(recorded, recording)
        with buttons:
            splits_button(recorded)
        with st.container(key="unseen-player"):
            load_plotly()
            serve_questions(recorded, recording.digest, recorded.is_finished)


def _show_heading(scenario: Scenario) -> DeltaGenerator:
    """Returns the place for the buttons beside it."""
    with st.container(key="heading", horizontal=True, vertical_alignment="center", gap="small"):
        with st.container(key="question", gap=None):
            st.subheader(escape_markdown(scenario.question or scenario.name), anchor=False)
            if scenario.description:
                _show_description(scenario.description)
        show_sliders(scenario)
        with (buttons := st.container(key="run-buttons", width=150, gap="xxsmall")):
            pin_button()
    return buttons


def _show_description(text: str) -> None:
    """In a small window, page.css folds away all but its opening."""
    end = opening.end() if (opening := _OPENING.match(text)) else len(text)
    fold = '<details><summary aria-label="More or less of the description"></summary></details>'
    rest = f'<span class="rest">{escape(text[end:])}</span> {fold}' if text[end:].strip() else ""
    st.html(f'<div class="description">{escape(text[:end])}{rest}</div>')


def _show_notices(recorded: RecordedRun) -> None:
    show_progress(recorded)
    show_refusal("slider")
    show_opened_run()
    mark_stand_ins(recorded.scenario)
    if recorded.idle_faults:
        st.info(" ".join(map(escape_markdown, recorded.idle_faults)), icon=":material/bug_report:")
    if note := pairing_note(recorded.scenario):
        st.info(escape_markdown(note), icon=":material/info:")
    if recorded.stop_notice:
        st.warning(escape_markdown(recorded.stop_notice), icon=":material/warning:")


@st.fragment
def _play(recorded: RecordedRun, recording: Recording) -> None:
    playhead, act_request = show_player(recording, current_cue())
    if playhead:
        note_playhead(playhead)
    if act_request and not recorded.is_finished:
        st.toast("You can act once the run is finished.")
    elif act_request:
        open_acts(recorded, current_playhead().time, str(act_request["cluster"]))
