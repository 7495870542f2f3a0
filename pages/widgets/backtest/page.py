"""Lays out the backtest's part of the Compare page."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from engine.api.backtests import BacktestRequest, FinishedBacktest, backtest_plot, error_tables, parting_sentence
from engine.api.notation import ScenarioError, format_tick
from engine.api.reports import TABLE_STYLES, part
from engine.api.runs import Task

from ..assets import add_styles
from ..background import follow_task, session_tasks
from ..callbacks import when_clicked
from ..downloads import download_button
from ..live.session import go_to_recording
from ..playhead import go_to_simulate
from ..plots import show_plot
from ..state import open_scenario
from ..text import escape_markdown, list_bullets, list_problems
from .form import current_request, show_form

_STARTED = "backtest-started"


@dataclass(frozen=True)
class _Started:
    request: BacktestRequest
    task: Task


def _start() -> None:
    request = current_request()
    st.session_state[_STARTED] = _Started(request, request.start(session_tasks()))


def backtest_section() -> None:
    st.html(TABLE_STYLES)
    add_styles("compare/page.css")
    st.markdown(
        "**Does the model reproduce your cluster?** A backtest runs what was really submitted through the model, and "
        "compares that with what really happened. `scalescope watch` makes a recording."
    )
    show_form()
    started: _Started | None = st.session_state.get(_STARTED)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Run the backtest", key="backtest-run", type="primary", on_click=when_clicked(_start))
        if started and started.request != current_request():
            st.caption("The inputs have changed since the backtest below. Run it again to use them.")
    with st.container(key="backtest-outcome"):
        if started and started.task.is_active:
            follow_task(started.task, _progress)
        elif started and (finished := FinishedBacktest.of(started.task)):
            _show(finished, started.request)
        elif started and started.task.failure:
            st.error(escape_markdown(started.task.failure))
        elif started:
            st.caption("The backtest was cancelled.")


def _progress(task: Task) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            "Waiting for other work to end" if task.state == "waiting" else "Replaying the work through the model"
        )
        st.button("Cancel", key="backtest-cancel", on_click=task.cancel, icon=":material/stop:")


def _show(finished: FinishedBacktest, request: BacktestRequest) -> None:
    result = finished.result
    (st.warning if result.is_poor else st.success)(escape_markdown(result.sentence))
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.markdown(escape_markdown(parting_sentence(result)), width="content")
        if parting := result.parting:
            see = partial(st.button, type="tertiary", icon=":material/play_arrow:")
            if see(f"See the model at {format_tick(parting.time)}", key="backtest-see-model"):
                _open(finished, parting.time)
            if request.recording and see("See the recording then", key="backtest-see-real"):
                go_to_recording(request.recording, parting.time)
    with st.container(key="side-by-side", horizontal=True, gap="medium"):
        with st.container(gap="xxsmall"):
            show_plot(backtest_plot(result), "backtest-chart")
        with st.container(gap="xsmall"):
            for table in error_tables(result):
                st.markdown(f"#### {table.title}")
                st.html(part("table")(table))
            with st.container(horizontal=True):
                tip = "It remembers this backtest. Tune it, compare it or sweep it from there."
                if st.button("Open the scenario", key="backtest-open", icon=":material/open_in_new:", help=tip):
                    _open(finished, 0)
                download_button("Download the scenario", "backtested.yaml", finished.yaml, key="backtest-download")
            st.caption(list_bullets(result.notes))


def _open(finished: FinishedBacktest, time: int) -> None:
    try:
        open_scenario(finished.scenario())
    except ScenarioError as error:
        st.error(list_problems(error.problems))
    else:
        go_to_simulate(time)
