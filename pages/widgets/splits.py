"""Where the time and the money went: the bars and the job picker, which the Simulate and Compare pages share."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from engine.api.questions import Question
from engine.api.runs import RecordedRun
from engine.api.splits import cost_bars, cost_notes, splits_of, wait_bars, wait_notes

from .background import session_tasks
from .plots import show_plot
from .questions import answer_or_progress
from .text import escape_markdown

NO_WAIT, NO_COST = "Nothing had to wait.", "No node cost anything."
_MOST_JOBS = 5_000
_TASK = "splits"
_AWAITED = "splits-awaited"
"""The run whose answer the dialog waits for. When it comes, the page is drawn again and opens the dialog anew."""


@st.fragment
def splits_button(recorded: RecordedRun) -> None:
    """Nothing is read from the log until it is pressed."""
    help_text = "See what the waits and the bill are made of."
    is_pressed = st.button("Time and money", key="splits", icon=":material/bar_chart:", help=help_text)
    if is_pressed or st.session_state.get(_AWAITED) is recorded:
        st.dialog("Where the time and the money went", width="large", on_dismiss=_give_up)(_show_splits)(recorded)


def _give_up() -> None:
    if st.session_state.pop(_AWAITED, None):
        session_tasks().drop(_TASK)


def _show_splits(recorded: RecordedRun) -> None:
    if not recorded.is_finished:
        st.caption("This is worked out once the run is finished.")
        return
    st.session_state[_AWAITED] = recorded
    if (splits := answer_or_progress(Question(recorded, splits_of), _TASK, "Reading the run")) is None:
        return
    del st.session_state[_AWAITED]
    time, money = st.columns(2, gap="large")
    with time:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("**Where the time went**", width="stretch")
            job = pick_job(splits.jobs(), "split-job")
        show_bars(wait_bars({job or "All jobs": splits.wait_of(job) or splits.wait}), "wait-bars", NO_WAIT)
        st.caption(escape_markdown(wait_notes([splits])))
    with money:
        with st.container(height=40, border=False, vertical_alignment="center"):
            st.markdown("**Where the money went**")
        show_bars(cost_bars({"All nodes": splits.cost, **splits.shares()}), "cost-bars", NO_COST)
        st.caption(escape_markdown(cost_notes([splits])))


def pick_job(jobs: Sequence[str], key: str) -> str | None:
    """None stands for all of them."""
    return st.selectbox(
        "Job", jobs[:_MOST_JOBS], index=None, placeholder="All jobs", key=key, label_visibility="collapsed", width=220
    )


def show_bars(plot: dict[str, Any], key: str, if_empty: str) -> None:
    if not plot["data"]:
        st.markdown(if_empty)
        return
    show_plot(plot, key)
