"""A sweep's progress and results."""

import time
from dataclasses import dataclass
from typing import Any

import streamlit as st

from engine.analysis.csv_text import csv_file
from engine.analysis.sweeps.notes import result_notes
from engine.analysis.sweeps.recommendation import recommend
from engine.analysis.sweeps.recommendation_text import RecommendationText, describe_recommendation
from engine.analysis.sweeps.results import SweepResults
from engine.analysis.sweeps.results_file import dump_results
from engine.analysis.sweeps.running import is_finished
from engine.analysis.sweeps.tables import combinations_csv, default_wait, runs_csv, tag_combinations
from engine.analysis.sweeps.targets import WORST_QUEUE
from engine.charts.report.sweeps import sweep_report_html
from engine.charts.sweeps import sweep_charts
from engine.notation.phrases import counted
from engine.scenario.editing.paths import set_flags
from engine.scenario.model.figures import Figure, figures_for
from engine.scenario.model.queues import ROOT

from ..state import current_scenario
from ..text import escape_markdown
from .plots import show_plots
from .session import Sweep
from .table import Listing, listing, show_listing
from .target_form import WHOLE_RUN

_REST = 4
"""A large sweep is slow to draw. While it runs, drawing rests this many times as long as it took."""


@dataclass(frozen=True)
class _View:
    results: SweepResults
    wait: Figure
    charts: dict[str, Any]
    result_notes: list[str]
    listing: Listing
    good_until: float


def show_outcome(sweep: Sweep) -> None:
    sweep.catch_up()
    results = sweep.results
    # What comes and goes has containers of its own, so that the charts keep their place.
    with st.container():
        _progress(sweep)
        if results.plan.scenario != current_scenario():
            name = escape_markdown(results.plan.scenario.name)
            st.caption(f"These results, and what they call current, are for **{name}** as it was when the sweep began.")
    with st.container():
        if recommendation := recommend(results):
            _advice(sweep, describe_recommendation(results, recommendation), recommendation.state)
    if not results.combinations:
        return
    view = _view(sweep, _pick_wait(sweep))
    if results.valid and (clicked := show_plots(view.charts)) is not None:
        sweep.open_point(clicked, view.wait)
    with st.container(key="sweep-remarks"):
        st.markdown("\n".join(f"- {escape_markdown(remark)}" for remark in view.result_notes))
    if (clicked := show_listing(view.listing)) is not None:
        sweep.open_point(clicked, view.wait)
    with st.container(horizontal=True):
        _downloads(results, view.wait)
        _offer_runs(sweep, view.listing, view.wait)


def _progress(sweep: Sweep) -> None:
    results, task = sweep.results, sweep.task
    done, runs = min(len(results.rows), results.plan.runs), results.plan.runs
    if task and task.failure:
        st.error(escape_markdown(task.failure))
    if is_finished(results):
        return
    told = "Confirming on new seeds" if results.is_searched else f"{done:,} of {counted(runs, 'run')}"
    with st.container(horizontal=True, vertical_alignment="center", key="sweep-progress"):
        if task and task.is_active:
            st.progress(done / runs, "Waiting for other work to end" if task.state == "waiting" else told)
            st.button("Cancel", key="sweep-cancel", on_click=task.cancel, icon=":material/stop:")
        else:
            st.progress(done / runs, f"Stopped: {told.lower()}")
            if st.button("Go on", key="sweep-go-on", icon=":material/play_arrow:"):
                sweep.go_on()
                st.rerun()  # The whole page, since only that starts the redrawing of this fragment.
    if sweep.is_from_tab:
        st.caption("The server no longer has this sweep, so these are the runs that this browser tab had stored.")


def _advice(sweep: Sweep, advice: RecommendationText, state: str) -> None:
    if state == "confirming":
        return
    with st.container(border=True, key=f"sweep-advice-{state}"):
        words, figures = st.columns([2, 3], gap="medium") if advice.table else (st.container(), st.container())
        with words:
            st.caption(escape_markdown(f"Target: {sweep.results.plan.request.target}"))
            st.markdown(f"**{escape_markdown(advice.headline)}**")
            for detail in advice.details:
                st.markdown(escape_markdown(detail))
            if run := advice.run:
                with st.container(horizontal=True):
                    label = f"Open its run on seed {run.seed}" if run.is_one_of_several else "Open on Simulate"
                    if st.button(label, key="sweep-open-best", icon=":material/open_in_new:"):
                        sweep.open_run(run)
                    if flags := set_flags(run.settings()):
                        _as_options(flags, run.describe())
        if advice.table:
            columns = zip(*([escape_markdown(cell) for cell in row] for row in advice.table), strict=True)
            figures.table({title: cells for title, *cells in columns}, border="horizontal", hide_index=True)


def _as_options(flags: str, sentence: str) -> None:
    with st.popover("As options", icon=":material/terminal:", type="tertiary"), st.container(width=520):
        st.code(flags, "sh", wrap_lines=True)
        st.caption(escape_markdown(sentence))


def _pick_wait(sweep: Sweep) -> Figure:
    results, usual = sweep.results, default_wait(sweep.results.plan)
    queues = [WHOLE_RUN, WORST_QUEUE, *(path for path in results.plan.scenario.queue_tree() if path != ROOT)]
    queues += [usual.queue] if usual.queue and usual.queue not in queues else []
    kept: dict[str, Any] = {"label_visibility": "collapsed", "persist_state": "session", "width": 210}
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("**Cost against**", width="content")
        first, _, second = st.container(width=210), st.markdown("of", width="content"), st.container(width=210)
        position = queues.index(usual.queue or WHOLE_RUN)
        whose = second.selectbox("Queue shown", queues, position, key=f"sweep-whose-{sweep.id}", **kept)
        queue = None if whose == WHOLE_RUN else whose
        figures = results.figures(queue) or figures_for(results.plan.scenario.resource_names(), queue)
        known = {each.title: each for each in figures}
        position = list(known).index(usual.title) if usual.title in known else 0
        title = first.selectbox("Figure shown", known, position, key=f"sweep-shown-{sweep.id}", **kept)
        st.space("stretch")
        several = len(results.plan.seeds) > 1
        st.caption(
            "Click a point to open a typical run of it." if several else "Click a point to open its run.",
            width="content",
        )
    return known[title]


def _view(sweep: Sweep, wait: Figure) -> _View:
    results, started = sweep.results, time.monotonic()
    view: _View | None = st.session_state.get("sweep-view")
    is_fresh = view and (view.results is results or (sweep.is_running and started < view.good_until))
    if view and is_fresh and view.wait == wait and view.results.plan is results.plan:
        return view
    tags = tag_combinations(results, wait)
    parts = sweep_charts(results, wait, tags), result_notes(results, wait), listing(results, wait, tags)
    now = time.monotonic()
    view = st.session_state["sweep-view"] = _View(results, wait, *parts, now + _REST * (now - started))
    return view


def _downloads(results: SweepResults, wait: Figure) -> None:
    files = (
        ("Combinations as CSV", lambda: csv_file(combinations_csv(results, wait)), "sweep.csv", "text/csv"),
        ("Every run and figure as CSV", lambda: csv_file(runs_csv(results)), "sweep-runs.csv", "text/csv"),
        ("Download report", lambda: sweep_report_html(results, wait), "sweep.html", "text/html"),
        ("Save the results", lambda: dump_results(results), "sweep.jsonl", "application/jsonl"),
    )
    for label, content, name, kind in files:
        st.download_button(label, content, name, kind, f"sweep-{name}", on_click="ignore", icon=":material/download:")


def _offer_runs(sweep: Sweep, table: Listing, wait: Figure) -> None:
    """The charts' points and the table's buttons take no keys."""
    picked = st.selectbox(
        "Open a run",
        table.runs,
        None,
        table.runs.__getitem__,
        key=f"sweep-run-{sweep.id}",
        placeholder="Open a run…",
        label_visibility="collapsed",
        width=380,
    )
    if picked is not None:
        sweep.open_point(picked, wait)
