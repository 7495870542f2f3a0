"""A sweep's progress and its recommendation."""

import streamlit as st

from engine.api.notation import counted
from engine.api.reports import RecommendationText, backtest_sentence, recommendation_of, set_flags

from ..state import current_scenario
from ..text import escape_markdown
from .combinations import open_run, show_combinations
from .session import Sweep


def show_outcome(sweep: Sweep) -> None:
    sweep.catch_up()
    results = sweep.results
    # What comes and goes has containers of its own, so that the charts keep their place.
    with st.container():
        _progress(sweep)
        if results.plan.scenario != current_scenario():
            name = escape_markdown(results.plan.scenario.name)
            st.caption(f"These results and their current settings are for **{name}** as it was when the sweep began.")
    with st.container():
        if recommendation := recommendation_of(results):
            _show_recommendation(sweep, *recommendation)
    if results.combinations:
        show_combinations(sweep)


def _progress(sweep: Sweep) -> None:
    results, task = sweep.results, sweep.task
    done, runs = min(len(results.rows), results.plan.runs), results.plan.runs
    if task and task.failure:
        st.error(escape_markdown(task.failure))
    if sweep.is_finished:
        return
    status = "Confirming on new seeds" if results.is_searched else f"{done:,} of {counted(runs, 'run')}"
    with st.container(horizontal=True, vertical_alignment="center", key="sweep-progress"):
        if task and task.is_active:
            st.progress(done / runs, "Waiting for other work to end" if task.state == "waiting" else status)
            st.button("Cancel", key="sweep-cancel", on_click=task.cancel, icon=":material/stop:")
        else:
            st.progress(done / runs, f"Stopped: {status.lower()}")
            if st.button("Go on", key="sweep-go-on", icon=":material/play_arrow:"):
                sweep.run_the_rest()
                st.rerun()  # The whole page, since only that starts the redrawing of this fragment.
    if sweep.is_from_tab:
        st.caption("The server no longer has this sweep, so these are the runs that this browser tab had stored.")


def _show_recommendation(sweep: Sweep, state: str, advice: RecommendationText) -> None:
    with st.container(border=True, key=f"sweep-advice-{state}"):
        words, figures = st.columns([2, 3], gap="medium") if advice.table else (st.container(), st.container())
        with words:
            st.caption(escape_markdown(f"Target: {sweep.results.plan.request.target}"))
            st.markdown(f"**{escape_markdown(advice.headline)}**")
            for detail in advice.details:
                st.markdown(escape_markdown(detail))
            st.caption(escape_markdown(backtest_sentence(sweep.results.plan.scenario)))
            if run := advice.run:
                with st.container(horizontal=True):
                    label = f"Open its run on seed {run.seed}" if run.is_one_of_several else "Open on Simulate"
                    if st.button(label, key="sweep-open-best", icon=":material/open_in_new:"):
                        open_run(sweep, run)
                    if flags := set_flags(run.settings()):
                        _as_options(flags, run.describe())
        if advice.table:
            columns = zip(*([escape_markdown(cell) for cell in row] for row in advice.table), strict=True)
            figures.table({title: cells for title, *cells in columns}, border="horizontal", hide_index=True)


def _as_options(flags: str, sentence: str) -> None:
    with st.popover("As options", icon=":material/terminal:", type="tertiary"), st.container(width=520):
        st.code(flags, "sh", wrap_lines=True)
        st.caption(escape_markdown(sentence))
