"""Where the time and the money went: the bars and the job picker, which the Simulate and Compare pages share."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from engine.api.runs import RecordedRun
from engine.api.splits import Splits, cost_bars, cost_notes, wait_bars, wait_notes

from .memory import tab_cache
from .plots import show_plot
from .text import escape_markdown

NO_WAIT, NO_COST = "Nothing had to wait.", "No node cost anything."
_MOST_JOBS = 5_000


@st.fragment
def splits_button(recorded: RecordedRun) -> None:
    """Nothing is read from the log until it is pressed."""
    help_text = "See what the waits and the bill are made of."
    if st.button("Time and money", key="splits", icon=":material/bar_chart:", help=help_text):
        _show_splits(recorded)


@st.dialog("Where the time and the money went", width="large")
def _show_splits(recorded: RecordedRun) -> None:
    if not recorded.is_finished:
        st.caption("This is worked out once the run is finished.")
        return
    splits = _splits_of(recorded)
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


def _splits_of(recorded: RecordedRun) -> Splits:
    known: Splits
    scenario, known = tab_cache().get("splits", (None, None))
    if scenario != recorded.scenario:
        with st.spinner("Reading the run"):
            known = Splits(recorded.run)
            tab_cache()["splits"] = recorded.scenario, known
    return known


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
