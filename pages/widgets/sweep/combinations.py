"""A sweep's combinations as charts and a table, from which a run can be opened."""

import time
from typing import Any

import streamlit as st

from engine.api.notation import ScenarioError
from engine.api.reports import Figure, SweepView, TypicalRun, figures_of, sweep_downloads, wait_choices

from ..assets import read_asset
from ..downloads import download_button
from ..navigation import PAGES
from ..state import open_scenario, scenario_origin, set_scenario
from ..text import list_bullets, list_problems
from .session import Sweep
from .target_form import WHOLE_RUN

_PAUSE_FACTOR = 4
"""A large sweep is slow to draw. While it runs, drawing pauses for this many times as long as it took."""

# Streamlit's own charts would flicker as results come in, and take no click on a heat map.
_plots = st.components.v2.component("scalescope_sweep_plots", js=read_asset("sweep/plots.js"), isolate_styles=False)


def show_combinations(sweep: Sweep) -> None:
    results, view = sweep.results, _view(sweep, _pick_wait(sweep))
    if results.valid:
        clicked = _plots(key="sweep-plots", data=list(view.charts.items()), on_point_change=lambda: None).get("point")
        _open_combination(sweep, clicked and clicked["number"], view.wait)
    with st.container(key="sweep-remarks"):
        st.markdown(list_bullets(view.notes))
    _open_combination(sweep, _show_table(view), view.wait)
    with st.container(horizontal=True):
        for name, (label, content) in sweep_downloads(results, view.wait).items():
            download_button(label, name, content, key=f"sweep-{name}")
        # The charts' points and the table's buttons cannot be reached by keyboard.
        runs = {each.number: results.plan.in_words(each.settings) for each in view.combinations if not each.reason}
        options: dict[str, Any] = {"placeholder": "Open a run…", "label_visibility": "collapsed", "width": 380}
        picked = st.selectbox("Open a run", runs, None, runs.__getitem__, key=f"sweep-run-{sweep.id}", **options)
        _open_combination(sweep, picked, view.wait)


def _pick_wait(sweep: Sweep) -> Figure:
    results, (usual, queues) = sweep.results, wait_choices(sweep.results)
    queues = [WHOLE_RUN, *queues]
    kept: dict[str, Any] = {"label_visibility": "collapsed", "persist_state": "session", "width": 210}
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("**Cost against**", width="content")
        first, _, second = st.container(width=210), st.markdown("of", width="content"), st.container(width=210)
        position = queues.index(usual.queue or WHOLE_RUN)
        whose = second.selectbox("Queue shown", queues, position, key=f"sweep-whose-{sweep.id}", **kept)
        known = figures_of(results, None if whose == WHOLE_RUN else whose)
        position = list(known).index(usual.title) if usual.title in known else 0
        title = first.selectbox("Figure shown", known, position, key=f"sweep-shown-{sweep.id}", **kept)
        st.space("stretch")
        which = "a typical run of it" if len(results.plan.seeds) > 1 else "its run"
        st.caption(f"Click a point to open {which}.", width="content")
    return known[title]


def _view(sweep: Sweep, wait: Figure) -> SweepView:
    results, started = sweep.results, time.monotonic()
    view: SweepView | None
    view, good_until = st.session_state.get("sweep-view", (None, 0))
    is_fresh = view and (view.results is results or (sweep.is_running and started < good_until))
    if not (view and is_fresh and view.wait == wait and view.results.plan is results.plan):
        view, now = SweepView.of(results, wait), time.monotonic()
        st.session_state["sweep-view"] = view, now + _PAUSE_FACTOR * (now - started)
    return view


def _show_table(view: SweepView) -> int | None:
    """Returns the number of the combination whose button was clicked."""

    def note_click() -> None:
        # Rows come in meanwhile, so the click is read against the table that was on the screen.
        st.session_state["sweep-clicked"] = view.combinations[st.session_state["sweep-row"].row].number

    button = st.column_config.ButtonColumn(type="tertiary", on_click=note_click, key="sweep-row", width=60)
    styled = view.table.style.format(view.formats, na_rep="")
    st.dataframe(styled, hide_index=True, placeholder="", column_config={"Run": button})
    listed = sum(each is not view.results.current for each in view.combinations)
    if left_out := len(view.results.combinations) - listed:
        st.caption(f"The best {listed} are listed. The CSV has the other {left_out:,}.")
    clicked: int | None = st.session_state.pop("sweep-clicked", None)
    return clicked


def _open_combination(sweep: Sweep, number: int | None, wait: Figure) -> None:
    combination = None if number is None else sweep.results.combination(number, sweep.results.plan.seeds)
    if combination and not combination.reason:
        open_run(sweep, TypicalRun.of(sweep.results, combination, wait))


def open_run(sweep: Sweep, run: TypicalRun) -> None:
    """On the Simulate page."""
    try:
        scenario = run.scenario()
    except ScenarioError as error:  # A stored sweep can hold settings that this release refuses.
        st.toast(f"That run cannot be opened. {list_problems(error.problems)}", icon=":material/error:")
        return
    plan = sweep.results.plan
    settings = plan.in_words(plan.unread.without(run.combination.settings))
    sweep.opened = scenario, f"This is the sweep's run with {settings}. {run.describe()}"
    if sweep.origin == scenario_origin():
        set_scenario(scenario)
    else:
        open_scenario(scenario, sweep.originals)
    st.switch_page(PAGES["Simulate"])
