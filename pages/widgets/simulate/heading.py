"""What stands above the player: the scenario's question, its sliders, and notices on the run."""

import streamlit as st

from engine.scenario.checks.notes import pairing_note
from engine.scenario.model.scenario import Scenario

from ..compare.pin_button import pin_button
from ..files.stand_in_mark import mark_stand_ins
from ..refusals import show_refusal
from ..sweep.opened import show_opened_run
from ..text import escape_markdown
from .long_runs import LongRun, show_progress
from .runs import RecordedRun
from .sliders import show_sliders


def show_heading(scenario: Scenario) -> None:
    with st.container(key="heading", horizontal=True, vertical_alignment="center", gap="small"):
        with st.container(key="question", gap=None):
            st.subheader(escape_markdown(scenario.question or scenario.name), anchor=False)
            if scenario.description:
                st.caption(escape_markdown(scenario.description))
        show_sliders(scenario)
        pin_button()


def show_notices(recorded: RecordedRun) -> None:
    if isinstance(recorded, LongRun) and not recorded.is_finished:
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
