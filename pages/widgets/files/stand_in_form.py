"""Asks for the figures that replace an import's stand-ins."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.scenario.errors import ScenarioError, refuse
from engine.scenario.quantities import format_quantity
from engine.scenario.stand_ins import Workload, stand_in_workloads, with_workload

from ..editors.spelling import value_text
from ..state import current_scenario, scenario_origin, set_scenario
from ..text import escape_markdown
from .stand_in_list import list_stand_ins

_USUAL_RESOURCES = {"cpu": "CPU", "memory": "Memory", "gpu": "GPU"}
_MOST_ROWS = 12
_REFUSALS = "stand-in-refusals"


def stand_in_form() -> None:
    with st.container(key="stand-ins", gap="xsmall"):
        st.subheader("Replace the stand-ins", anchor=False)
        st.caption("Your files leave these open, so they were made up. Every result says so until they are replaced.")
        if workloads := stand_in_workloads(current_scenario()):
            _ask_workloads(workloads)
        list_stand_ins()


def _ask_workloads(workloads: dict[str, Workload]) -> None:
    queues = sorted(workloads)
    if len(queues) > _MOST_ROWS:
        label = f"Find among {len(queues):,} queues. The first {_MOST_ROWS} that match are shown"
        wanted = st.text_input(label, type="search").strip().lower()
        queues = [queue for queue in queues if wanted in queue.lower()][:_MOST_ROWS]
    asked = [*_USUAL_RESOURCES, *(name for queue in queues for name in workloads[queue].resources)]
    resources = {name: _USUAL_RESOURCES.get(name, name) for name in asked}
    titles = ["Jobs an hour", "Asks in a job", *(f"{title} per ask" for title in resources.values()), "Runtime"]
    widths = [2, *(1 for _ in titles)]
    with st.container(key="workloads", gap="xxsmall"):
        for column, title in zip(_row(widths), ["Queue", *titles], strict=True):
            column.caption(escape_markdown(title))
        for queue in queues:
            name, *cells = _row(widths)
            name.text(queue)
            texts = _texts(workloads[queue])
            fields = ["rate", "count", *(f"resource {name}" for name in resources), "runtime"]
            for cell, title, field in zip(cells, titles, fields, strict=True):
                label = escape_markdown(f"{title} in {queue}")
                cell.text_input(
                    label,
                    texts.get(field, ""),
                    key=_key(queue, field),
                    label_visibility="collapsed",
                    persist_state="session",
                )
    with st.container():
        for refusal in st.session_state.pop(_REFUSALS, ()):
            st.error(refusal, icon=":material/error:")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Use these figures", on_click=_submit)
        st.caption(
            "An ask is one pod or task. Jobs arrive at random, at that rate; 0 leaves a queue empty. "
            "Rows that you leave alone stay stand-ins.",
            width="stretch",
        )


def _row(widths: list[int]) -> list[DeltaGenerator]:
    return list(st.columns(widths, gap="xxsmall", vertical_alignment="center"))


def _key(queue: str, field: str) -> str:
    return f"workload {scenario_origin()} {queue}\n{field}"


def _texts(workload: Workload) -> dict[str, str]:
    amounts = {name: format_quantity(float(amount), name) for name, amount in workload.resources.items()}
    values = {"rate": workload.jobs_per_hour, "count": workload.count, "runtime": workload.runtime}
    values |= {f"resource {name}": amount for name, amount in amounts.items()}
    return {field: value_text(value) for field, value in values.items()}


def _submit() -> None:
    before = current_scenario()
    if apply_workloads() and current_scenario() is before:
        st.toast("No row has been changed. Type your own figures, or **Accept** the workload as it is.")


def apply_workloads() -> bool:
    """Use the rows that have been changed. False if any is refused, which the form then says."""
    scenario, refusals = current_scenario(), []
    typed = {key: value for key, value in st.session_state.items() if str(key).startswith("workload ")}
    for queue, workload in stand_in_workloads(scenario).items():
        start = _key(queue, "")
        row = {str(key).removeprefix(start): text.strip() for key, text in typed.items() if str(key).startswith(start)}
        row = {field: text for field, text in row.items() if text or not field.startswith("resource ")}
        if row and row != _texts(workload):
            try:
                scenario = with_workload(scenario, queue, _read(row))
                for key in [key for key in typed if str(key).startswith(start)]:
                    del st.session_state[key]  # Undo must bring the row back as it was.
            except ScenarioError as error:
                refusals += [
                    f"**{escape_markdown(queue)}:** {escape_markdown(each.message)}" for each in error.problems
                ]
    set_scenario(scenario)
    st.session_state[_REFUSALS] = refusals
    return not refusals


def _read(row: dict[str, str]) -> Workload:
    try:
        rate, count = float(row["rate"]), int(row["count"])
    except ValueError:
        raise refuse("", "Write the jobs an hour like 12 or 0.5, and the asks in a job as a whole number.") from None
    resources = {field.removeprefix("resource "): text for field, text in row.items() if field.startswith("resource ")}
    return Workload(rate, count, resources, row["runtime"])
