"""The dialog for acting at the playhead."""

from uuid import uuid4

import streamlit as st

from engine.analysis.acting import act, extended_duration
from engine.notation.durations import TICKS_PER_SECOND, format_clock, format_duration
from engine.notation.errors import ScenarioError
from engine.run import Run

from ..editors.problem_places import in_words
from ..player import Playhead
from ..state import set_scenario
from ..text import list_problems
from .act_fields import Fields
from .act_forms import FORMS
from .playhead import move_playhead


def open_acts(run: Run, time: int) -> None:
    st.dialog(f"Act at {format_clock(time / TICKS_PER_SECOND)}", width="medium")(_show_acts)(run, time, uuid4().hex)


def _show_acts(run: Run, time: int, opening: str) -> None:
    """`opening` keeps what was typed into an earlier dialog, for another moment, out of this one."""
    name = st.segmented_control("Act", FORMS, default=next(iter(FORMS)), required=True, label_visibility="collapsed")
    fields = Fields(f"act-{opening}")
    with st.container(key="act-form"):
        addition = FORMS[name](run, time, fields)
    if isinstance(addition, str):
        st.info(addition)
        return
    longer = extended_duration(run, time)
    st.caption(
        "The past stays as it was, and the run goes on from here. The act becomes part of the scenario; Undo takes it "
        "back." + (f" The run is at its end, so it will be extended to {format_duration(longer)}." if longer else "")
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
        st.error(list_problems([in_words(problem) for problem in error.problems]))
    else:
        move_playhead(Playhead(time + 1, None))
        st.rerun()
