"""Lays out the comparison."""

from functools import partial

import streamlit as st

from engine.analysis.comparing import Comparison
from engine.analysis.comparing.links import RUNS, link_data
from engine.analysis.comparing.tables import Table, figure_tables, findings_table, settings_table
from engine.analysis.csv_text import csv_file
from engine.charts.chart import unit_of
from engine.charts.comparison import shared_timelines
from engine.charts.report import TABLE_STYLES, part, report_html
from engine.scenario.storing.files import dump_scenario
from engine.scenario.storing.saving import download_stem

from ..assets import add_styles
from ..files.stand_in_mark import mark_stand_ins
from ..refusals import show_refusal
from ..sharing.link import show_link
from ..state import current_scenario
from ..text import escape_markdown, list_problems
from . import pins
from .cards import play, show_cards
from .changing import back_to_baseline, change_a_setting
from .results import Shown, shown_runs

_ALL_QUEUES = "All queues"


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
    with st.container(key="compare-notices", gap="xsmall"):
        _link_refusal()
        show_refusal("setting")
        _no_room()
        shown = shown_runs()
    comparison = shown.comparison
    with toolbar:
        st.space("stretch")
        _take_away(shown)
    show_cards(shown)
    with st.container(key="caveats", gap="xsmall"):
        mark_stand_ins(*(entry.scenario for entry in comparison.entries))
        if notes := comparison.notes():
            st.warning("  \n".join(map(escape_markdown, notes)), icon=":material/balance:")
    with st.container(key="differences", gap="xsmall"):
        if comparison.others and (differences := settings_table(comparison)).rows:
            _table(differences)
    _results(shown)
    _findings(shown)


def _no_room() -> None:
    if not (pins.has_room() or pins.pin_of(current_scenario())):
        st.info(
            "The open scenario is not shown, because four runs are pinned and that is the most. Unpin one to compare "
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


def _take_away(shown: Shown) -> None:
    comparison = shown.comparison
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
    st.download_button(
        "Download report",
        partial(report_html, comparison, shown.timelines),
        f"{stem}-{'comparison' if comparison.others else 'report'}.html",
        "text/html",
        key="report",
        icon=":material/description:",
        help="One HTML file that works offline, with the settings, charts, findings and figures.",
        on_click="ignore",
    )


def _results(shown: Shown) -> None:
    comparison = shown.comparison
    with st.container(key="side-by-side", horizontal=True, gap="medium"):
        with st.container(key="timelines", gap="xxsmall"):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                st.markdown("#### Timelines", width="stretch")
                resource, queue = _filters(comparison)
            plot = shared_timelines(comparison, shown.timelines, resource, queue)
            config = {"displayModeBar": False, "showTips": False}
            st.plotly_chart(plot, theme=None, config=config, key="shared-timelines", height=plot["layout"]["height"])
        whole_run, *by_queue = figure_tables(comparison, resource)
        with st.container(key=f"whole-run-of-{len(shown.runs)}", gap="xxsmall"):
            _table(whole_run)
    for table in by_queue:
        with st.container(gap="xxsmall"):
            _table(table)


def _filters(comparison: Comparison) -> tuple[str, str | None]:
    resources = sorted(comparison.resources, key=lambda name: name != comparison.main_resource()) or ["cpu"]
    resource = st.selectbox(
        "Resource", resources, format_func=lambda name: unit_of(name).title, label_visibility="collapsed", width=120
    )
    queue = st.selectbox("Queue", [_ALL_QUEUES, *comparison.queues()], label_visibility="collapsed", width=190)
    return resource, None if queue == _ALL_QUEUES else queue


def _heading(table: Table) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"#### {table.title}", width="stretch")
        if table.rows:
            st.download_button(
                "CSV",
                lambda: csv_file(table.csv()),
                f"{table.key}.csv",
                "text/csv",
                key=f"csv-{table.key}",
                icon=":material/download:",
                type="tertiary",
                on_click="ignore",
            )


def _table(table: Table) -> None:
    _heading(table)
    st.html(part("table")(table))


def _findings(shown: Shown) -> None:
    comparison = shown.comparison
    with st.container(key="compared-findings", gap="xxsmall"):
        _heading(findings_table(comparison))
        for column, run, entry in zip(st.columns(len(shown.runs)), shown.runs, comparison.entries, strict=True):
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
