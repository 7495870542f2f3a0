"""The dialog for acting at the playhead."""

from collections.abc import Callable
from functools import cache
from uuid import uuid4

import streamlit as st

from engine.api.acting import Moment, act, extended_duration, moment_of
from engine.api.editing import in_words
from engine.api.notation import ScenarioError, format_duration, format_tick
from engine.api.questions import Question
from engine.api.runs import RecordedRun

from ..playhead import Playhead, move_playhead
from ..state import set_scenario
from ..text import list_problems
from .act_fields import Fields
from .act_forms import forms_for


def open_acts(recorded: RecordedRun, playhead: int, cluster_in_focus: str) -> None:
    time = min(playhead, recorded.end)
    question = Question(recorded, moment_of, time, cluster_in_focus)
    st.dialog(f"Act at {format_tick(time)}", width="medium")(_show_acts)(cache(question.answer), uuid4().hex)


def _show_acts(read_moment: Callable[[], Moment], opening: str) -> None:
    """`opening` keeps what was typed into an earlier dialog, for another moment, out of this one."""
    try:
        with st.spinner("Reading the run up to this moment"):
            now = read_moment()
    except ScenarioError as error:
        st.error(list_problems(error.problems))
        return
    forms, run, time = forms_for(now.scenario), now.run, now.time
    name = st.segmented_control("Act", forms, default=next(iter(forms)), required=True, label_visibility="collapsed")
    fields = Fields(f"act-{opening}")
    with st.container(key="act-form"):
        addition = forms[name](now, fields)
    if isinstance(addition, str):
        st.info(addition)
        return
    longer = extended_duration(run, time)
    st.caption(
        "The past stays as it was, and the run continues from here. Your action becomes part of the scenario, and Undo "
        "takes it back."
        + (f" The run is at its end, so it will be extended to {format_duration(longer)}." if longer else "")
    )
    # Refusals stand below the button, so that it does not move away from a click when one goes.
    if not st.button("Apply", key="act", type="primary"):
        return
    if fields.problems:
        st.error(list_problems(fields.problems))
        return
    try:
        set_scenario(act(run, time, *addition))
    except ScenarioError as error:
        st.error(list_problems([in_words(run.scenario, problem) for problem in error.problems]))
    else:
        move_playhead(Playhead(time + 1, None))
        st.rerun()
