"""The Import tab: the files and the report on the left, and on the right whatever there is to do next."""

import streamlit as st

from engine.formats.report import Report
from engine.scenario.stand_ins import standing
from engine.scenario.words import counted

from ..drops import drop_zone, take_over
from ..navigation import PAGES
from ..state import current_scenario
from ..text import escape_markdown, list_problems
from .batch import Batch, add_files, current_batch, drop_batch, run_import
from .columns import column_pickers
from .guide import show_guide
from .stand_in_form import apply_workloads, stand_in_form

_HEADINGS = {
    "Read": ":green[:material/check_circle:] **Read**",
    "Does not add up": ":red[:material/error:] **Does not add up**",
    "Assumed": ":orange[:material/help:] **Assumed**",
    "Ignored": ":gray[:material/visibility_off:] **Ignored**, though it could change the result",
}
_MERGING = "import-merging"


def import_tab() -> None:
    if files := take_over():
        drop_batch()
        add_files(files, merging=False)
    batch = current_batch()
    if batch.is_due:
        with st.spinner("Reading your files", show_time=True):
            run_import(batch)
        st.rerun()  # The top bar was drawn from the scenario before.
    left, right = st.columns([5, 7], gap="medium")
    with left:
        _choose_files(batch)
        if batch.imported and _is_whole(batch):
            _show_report(batch.imported.report)
    with right:
        _next_step(batch)


def _is_whole(batch: Batch) -> bool:
    return not batch.problems and not any(file.needs_columns for file in batch.files.values())


def _choose_files(batch: Batch) -> None:
    def choose() -> None:
        if batch.can_change:
            batch.merging, batch.is_due = st.session_state[_MERGING], True

    def take(files: dict[str, bytes]) -> None:
        add_files(files, st.session_state[_MERGING])

    can_change = batch.can_change
    with st.container(key="drop-zone"):
        drop_zone("Drop in one or more files, in YAML, JSON or CSV", "import", take)
    if can_change:
        st.session_state[_MERGING] = batch.merging
    base = escape_markdown((batch.base if can_change else current_scenario()).name)
    st.radio(
        "What the files become",
        [False, True],
        format_func={False: "Make a new scenario", True: f"Merge into *{base}*"}.__getitem__,
        key=_MERGING,
        on_change=choose,
        horizontal=True,
        label_visibility="collapsed",
    )
    if can_change and batch.files:
        with st.container(key="dropped", horizontal=True, vertical_alignment="center", gap="xxsmall"):
            st.caption("In this import:", width="content")
            for name in batch.files:
                st.button(
                    escape_markdown(name),
                    key=f"remove {name}",
                    icon=":material/close:",
                    icon_position="right",
                    help="Take this file out of the import",
                    on_click=batch.remove,
                    args=(name,),
                )
            if batch.imported:
                st.button("Start another import", type="tertiary", on_click=drop_batch)


def _show_report(report: Report) -> None:
    with st.container(key="import-report", gap="xsmall"):
        for heading, lines in report.sections().items():
            st.markdown("\n".join([_HEADINGS[heading], *(f"- {escape_markdown(line)}" for line in lines)]))


def _next_step(batch: Batch) -> None:
    is_whole = _is_whole(batch) or not batch.can_change
    with st.container():
        if not is_whole and batch.problems:
            heading = "**Nothing was imported**, and your scenario is as it was."
            remedy = "Drop the corrected file in again, or take it out."
            st.error(f"{heading} {remedy}\n\n{list_problems(batch.problems)}", icon=":material/error:")
        has_stand_ins = bool(standing(current_scenario()))
        if is_whole and (batch.imported or has_stand_ins):
            _show_result()
    with st.container():
        for name, file in batch.files.items():
            if file.table and batch.can_change:
                column_pickers(batch, name, file.table)
    if is_whole and has_stand_ins:
        stand_in_form()
    elif not batch.files or batch.problems:
        show_guide()


def _show_result() -> None:
    scenario = current_scenario()
    counts = {"pool": len(scenario.pools), "queue": len(scenario.scheduler.queues), "job": len(scenario.jobs)}
    sizes = ", ".join(counted(number, noun) for noun, number in counts.items() if number)
    with st.container(key="import-result", horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{escape_markdown(scenario.name)}** is open and ready to run.  \n{sizes}", width="stretch")
        if st.button("Simulate", key="simulate", type="primary", icon=":material/play_arrow:") and apply_workloads():
            st.switch_page(PAGES["Simulate"])
