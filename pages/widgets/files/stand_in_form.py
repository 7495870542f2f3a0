"""Asks for the figures that replace an import's stand-ins."""

from dataclasses import dataclass, field

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.api.notation import ScenarioError
from engine.api.stand_ins import (
    Row,
    StandInGroup,
    accept_group,
    figure_titles,
    stand_in_groups,
    stand_in_rows,
    with_figures,
)

from ..callbacks import when_clicked, when_edited
from ..memory import remembered
from ..navigation import PAGES
from ..stand_in_mark import list_ignored
from ..state import current_scenario, set_scenario
from ..text import escape_markdown

_MOST_ROWS = 12


@dataclass
class _Form:
    typed: dict[str, dict[str, str]] = field(default_factory=dict)
    """By job and figure, until it is used. It outlasts the inputs, which go while files are read again."""
    refusals: dict[str, list[str]] = field(default_factory=dict)


def _form() -> _Form:
    return remembered("stand-in-form", _Form)


def stand_in_form() -> None:
    scenario = current_scenario()
    with st.container(key="stand-ins", gap="xsmall"):
        if groups := stand_in_groups(scenario):
            st.subheader("Replace the stand-ins", anchor=False)
            st.caption(
                "Your files do not give these values, so they are made up. Every result says so until you replace them."
            )
            if rows := stand_in_rows(scenario):
                _ask_workloads(rows)
            for group in groups:
                _show_group(group)
        if scenario.ignored:
            st.subheader("What the import ignored", anchor=False)
            st.caption("These could change the results, so every result names them until you dismiss them.")
            list_ignored(scenario.ignored, "files")


def _ask_workloads(rows: list[Row]) -> None:
    rows = sorted(rows, key=lambda row: row.title)
    refusals = [refusal for row in rows for refusal in _form().refusals.get(row.job, ())]
    if len(rows) > _MOST_ROWS:
        label = f"Find among {len(rows):,} rows. The first {_MOST_ROWS} that match are shown"
        wanted = st.text_input(label, type="search").strip().lower()
        rows = [row for row in rows if wanted in row.title.lower()][:_MOST_ROWS]
    titles = figure_titles(rows)
    widths = [1.7, *[1] * (len(titles) - 1), 1.3]
    with st.container(key="workloads", gap="xxsmall"):
        for column, title in zip(_columns(widths), ["Work of", *titles.values()], strict=True):
            column.caption(escape_markdown(title))
        for row in rows:
            name, *cells = _columns(widths)
            name.text(row.title)
            for cell, (figure, title) in zip(cells, titles.items(), strict=True):
                with cell:
                    _ask_figure(row, figure, title)
    with st.container():
        for refusal in refusals:
            st.error(refusal, icon=":material/error:")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Use these figures", on_click=when_clicked(_submit))
        st.caption(
            "Only the figures that you change are replaced, and the shaded ones stay stand-ins. Type 0 jobs to remove "
            "a row. The Workload page has random arrivals and other settings.",
            width="stretch",
        )


def _show_group(group: StandInGroup) -> None:
    def accept() -> None:
        set_scenario(accept_group(current_scenario(), group.what))

    what, page = group.what, "Workload" if group.is_about_jobs else "Cluster"
    with st.container(key=f"stand-in-kind-{what}", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f"**{what.capitalize()}**&ensp;:gray[{escape_markdown(group.values)}]", width="stretch")
        st.page_link(PAGES[page], label=f"Change in {page}")
        accept_help = "Keep these values, and stop marking them as stand-ins"
        st.button("Accept", key=f"accept {what}", on_click=when_clicked(accept), help=accept_help)


def _columns(widths: list[float]) -> list[DeltaGenerator]:
    return list(st.columns(widths, gap="xxsmall", vertical_alignment="center"))


def _ask_figure(row: Row, figure: str, title: str) -> None:
    key = f"{'made-up' if figure in row.made_up else 'own'}-figure {row.job}\n{figure}"
    shown = row.figures.get(figure, "")
    text = _form().typed.get(row.job, {}).get(figure, shown)
    if st.session_state.get(key) != text:  # Setting it on every run would wipe what is being typed.
        st.session_state[key] = text
    st.text_input(
        escape_markdown(f"{title} in {row.title}"),
        key=key,
        label_visibility="collapsed",
        on_change=when_edited(_keep, row.job, figure, shown, key),
    )


def _keep(job: str, figure: str, shown: str, key: str) -> None:
    typed = _form().typed.setdefault(job, {})
    typed[figure] = st.session_state.get(key, shown).strip()
    if typed[figure] == shown:
        del typed[figure]
    _form().refusals.pop(job, None)


def _submit() -> None:
    before = current_scenario()
    if apply_workloads() and current_scenario() is before:
        st.toast("No figure has been changed. Type your own, or **Accept** the workload as it is.")


def apply_workloads() -> bool:
    """Use the figures that have been typed. False if any is refused, which the form then says."""
    scenario, form = current_scenario(), _form()
    form.refusals.clear()
    for row in stand_in_rows(scenario) if any(form.typed.values()) else ():
        if typed := form.typed.get(row.job):
            try:
                scenario = with_figures(scenario, row.job, typed)
                del form.typed[row.job]
            except ScenarioError as error:
                title = escape_markdown(row.title)
                form.refusals[row.job] = [f"**{title}:** {escape_markdown(each.message)}" for each in error.problems]
    set_scenario(scenario)
    return not form.refusals
