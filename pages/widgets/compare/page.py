"""Lays out the comparison."""

from functools import partial

import streamlit as st

from engine.api.comparing import RUNS, link_data, on_one_workload
from engine.api.comparisons import (
    Comparison,
    ComparisonView,
    Measured,
    Picked,
    Table,
    compared_cost_bars,
    compared_wait_bars,
    cost_table,
    csv_file,
    figure_tables,
    findings_table,
    jobs_with_waits,
    lines_of,
    measure,
    settings_table,
    shared_timelines,
    shares_table,
    wait_table,
)
from engine.api.questions import Question
from engine.api.reports import TABLE_STYLES, part
from engine.api.scenarios import download_stem, dump_scenario

from .. import pins
from ..assets import add_styles
from ..downloads import download_button
from ..memory import tab_cache
from ..plots import show_plot
from ..questions import answer_or_progress, awaited_answer
from ..refusals import show_refusal
from ..runs import run_so_far, show_progress
from ..sharing.link import show_link
from ..splits import NO_COST, NO_WAIT, pick_job, show_bars
from ..stand_in_mark import mark_stand_ins
from ..state import current_scenario
from ..text import escape_markdown, list_problems
from .cards import play, show_cards, unpin_button
from .changing import back_to_baseline, change_a_setting, compare_with_other_systems

_MOST_DIFFERENCES_ABOVE = 12
"""A longer table of settings, as after a switch of system, would push the results off the screen."""


def show_comparison() -> None:
    st.html(TABLE_STYLES)
    add_styles("compare/page.css")
    toolbar = st.container(key="compare-toolbar", horizontal=True, vertical_alignment="bottom", gap="xsmall")
    with toolbar:
        if pins.pinned():
            change_a_setting()
            back_to_baseline()
        else:
            st.subheader(escape_markdown(current_scenario().name), anchor=False, width="content")
        compare_with_other_systems()
    with st.container(key="compare-notices", gap="xsmall"):
        _link_refusal()
        show_refusal("setting")
        _no_room()
        runs = pins.compared_runs()
        view = _view_of(runs)
    comparison = view.comparison
    with toolbar:
        st.space("stretch")
        _share_and_download(view)
    show_cards(runs, comparison)
    with st.container(key="caveats", gap="xsmall"):
        st.caption("  \n".join(map(escape_markdown, comparison.backtests())))
        mark_stand_ins(*(entry.scenario for entry in comparison.entries))
        if notes := comparison.notes():
            st.warning("  \n".join(map(escape_markdown, notes)), icon=":material/balance:")
    above = st.container(key="differences", gap="xsmall")
    _results(view)
    if comparison.others and (differences := settings_table(comparison)).rows:
        with above if len(differences.rows) <= _MOST_DIFFERENCES_ABOVE else st.container(gap="xsmall"):
            _table(differences)
    _findings(runs, comparison)


def _view_of(pinned: list[pins.ComparedRun]) -> ComparisonView:
    scenarios, runs, measured = on_one_workload([each.scenario for each in pinned]), [], list[Measured]()
    for number, scenario in enumerate(scenarios):
        # One after another, so that a comparison does not take all of the server's workers.
        runs.append(run_so_far(scenario, keep=scenarios))
        which = f"run {number + 1} of {len(scenarios)}" if scenarios[1:] else "the run"
        if show_progress(runs[-1]):
            _show_awaited(pinned[number], which)
            st.stop()
        measured.append(awaited_answer(Question(runs[-1], measure), f"measure-{number}", f"Measuring {which}"))
    view: ComparisonView | None = tab_cache().get("comparison")
    if view is None or (view.pins, view.runs, view.measured) != (pinned, runs, measured):
        view = tab_cache()["comparison"] = ComparisonView(pinned, runs, measured)
    return view


def _show_awaited(run: pins.ComparedRun, which: str) -> None:
    """The runs have no cards yet, so a pinned one that is cancelled or has failed is unpinned here."""
    with st.container(horizontal=True, vertical_alignment="center"):
        name = escape_markdown(run.name or run.scenario.name)
        st.caption(f"The comparison waits for {which}: {name}", width="content")
        if run.id != pins.NOT_PINNED:
            unpin_button(run)


def _no_room() -> None:
    if not (pins.has_room() or pins.pin_of(current_scenario())):
        st.info(
            "The open scenario is not shown, because four pinned runs are the most that fit. Unpin one to compare "
            "it. **Play** replaces it, and **Undo** then brings it back.",
            icon=":material/keep:",
        )


def _link_refusal() -> None:
    if problems := pins.link_problems():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.error(
                f"**The comparison's link was not opened.**\n\n{list_problems(problems)}", icon=":material/link_off:"
            )
            st.button("Dismiss", key="dismiss-runs", on_click=pins.dismiss_link_problems)


def _share_and_download(view: ComparisonView) -> None:
    comparison = view.comparison
    if comparison.others:
        menu = st.popover("Share comparison", icon=":material/link:", key="share-comparison", on_change="rerun")
        if menu.open:
            files = {
                f"run-{each.letter.lower()}.yaml": partial(dump_scenario, each.scenario) for each in comparison.entries
            }
            with menu, st.container(width=460):
                caption = f"It opens these {len(files)} runs on this page. Nothing is stored on the server."
                show_link("Compare", {RUNS: link_data(pins.pinned(), current_scenario())}, files, "comparison", caption)
    stem = download_stem(comparison.baseline.scenario)
    name = f"{stem}-{'comparison' if comparison.others else 'report'}.html"
    report_help = "One HTML file that works offline, with the settings, charts, findings and figures."
    download_button("Download report", name, view.report, key="report", icon=":material/description:", help=report_help)


def _results(view: ComparisonView) -> None:
    comparison = view.comparison
    with st.container(key="side-by-side", horizontal=True, gap="medium"):
        with st.container(key="timelines", gap="xxsmall"):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                st.markdown("#### Timelines", width="stretch")
                resource, queue, flavor = _filters(view)
            _timelines(view, Picked(resource, queue, flavor, comparison.has_layers))
        whole_run, *by_queue = figure_tables(comparison, resource)
        with st.container(key=f"whole-run-of-{len(comparison.entries)}", gap="xxsmall"):
            _table(whole_run)
    _splits(comparison)
    for table in (table for table in (shares_table(comparison), *by_queue) if table.rows):
        with st.container(gap="xxsmall"):
            _table(table)


def _timelines(view: ComparisonView, picked: Picked) -> None:
    lines = []
    for number, run in enumerate(view.runs):
        if (own := answer_or_progress(Question(run, lines_of, picked), f"lines-{number}", "Drawing the lines")) is None:
            return
        lines.append(own)
    show_plot(shared_timelines(view.comparison, picked, lines), "shared-timelines")


def _splits(comparison: Comparison) -> None:
    with st.container(key=f"splits-of-{len(comparison.entries)}", horizontal=True, gap="medium"):
        with st.container(key="time-split", gap="xxsmall"):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown("#### Where the time went", width="stretch")
                job = pick_job(jobs_with_waits(comparison), "compared-job")
                _csv_button(waits := wait_table(comparison, job))
            show_bars(compared_wait_bars(comparison, job), "compared-waits", NO_WAIT)
            st.html(part("table")(waits))
        with st.container(key="money-split", gap="xxsmall"):
            _heading(costs := cost_table(comparison))
            show_bars(compared_cost_bars(comparison), "compared-costs", NO_COST)
            st.html(part("table")(costs))


def _filters(view: ComparisonView) -> tuple[str, str | None, str | None]:
    comparison, titles = view.comparison, view.resources()
    resource = st.selectbox("Resource", titles, format_func=titles.__getitem__, label_visibility="collapsed", width=120)
    groups = comparison.groups
    paths = {f"All {groups.noun}s": None} | {groups.label(path): path for path in comparison.queues()}
    queue = paths[st.selectbox(groups.noun.capitalize(), paths, label_visibility="collapsed", width=190)]
    flavors = {"All flavors": None} | {name: name for name in view.flavors(resource)}
    flavor = st.selectbox("Flavor", flavors, label_visibility="collapsed", width=130) if len(flavors) > 1 else ""
    return resource, queue, flavors.get(flavor)


def _heading(table: Table) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"#### {table.title}", width="stretch")
        if table.rows:
            _csv_button(table)


def _csv_button(table: Table) -> None:
    download_button("CSV", f"{table.key}.csv", lambda: csv_file(table.csv()), key=f"csv-{table.key}", type="tertiary")


def _table(table: Table) -> None:
    _heading(table)
    st.html(part("table")(table))


def _findings(runs: list[pins.ComparedRun], comparison: Comparison) -> None:
    with st.container(key="compared-findings", gap="xxsmall"):
        _heading(findings_table(comparison))
        for column, run, entry in zip(st.columns(len(runs)), runs, comparison.entries, strict=True):
            with column, st.container(gap="xsmall"):
                if comparison.others:
                    st.html(part("run_name")(entry))
                if not entry.result.findings:
                    st.caption("Nothing stands out in this run.")
                for number, finding in enumerate(entry.result.findings):
                    with st.container(gap=None):
                        st.markdown(f"**{escape_markdown(finding.title)}.** {escape_markdown(finding.text)}")
                        key, label = f"finding-{run.id}-{number}", f"See it at {finding.moment}"
                        if st.button(label, key=key, icon=":material/play_arrow:", type="tertiary"):
                            play(run, entry, finding.time)
