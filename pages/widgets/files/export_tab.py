"""The Export tab: the open scenario's settings in the real systems' formats, and its run as CSV."""

import zlib
from collections.abc import Callable
from functools import partial

import streamlit as st

from engine.analysis.csv_text import csv_file
from engine.analysis.run_tables import events_csv, timelines_csv
from engine.exporting.files import FORMATS, Export, Format, export, formats_for, formats_in
from engine.notation.errors import ScenarioError
from engine.notation.phrases import counted, some_of
from engine.run import Run
from engine.scenario.model.scenario import Scenario
from engine.scenario.storing.saving import download_stem

from ..drops import drop_zone
from ..refusals import note_refusal, show_refusal
from ..simulate.runs import finished_run
from ..state import add_originals, current_originals, current_scenario
from ..text import escape_markdown, list_problems
from .stand_in_mark import mark_stand_ins

_LINES_SHOWN = 2_000
_CHANGES_SHOWN = 50


def export_tab() -> None:
    scenario = current_scenario()
    with st.container():
        mark_stand_ins(scenario)
    left, right = st.columns([5, 7], gap="medium")
    with left:
        st.subheader("Settings, for your cluster", anchor=False)
        with st.container(gap="xsmall"):
            if suited := formats_for(scenario):
                chosen = _choose_format(suited)
                original = _choose_original(chosen) if chosen.takes_original else None
                with right:
                    _show_export(scenario, chosen, original)
            else:
                st.markdown("This scenario has no queues, NodePools or Ray cluster whose settings could be written.")
        st.subheader("The run, for a spreadsheet", anchor=False)
        _offer_tables(scenario)


def _choose_format(suited: list[Format]) -> Format:
    """The first that the user has a file of is the likeliest."""
    had = [each for name, content in current_originals().items() for each in formats_in(name, content)]
    first = next((index for index, each in enumerate(suited) if each in had), 0)
    keys = [each.key for each in suited]
    return FORMATS[st.radio("Format", keys, first, format_func=lambda key: FORMATS[key].title)]


def _choose_original(chosen: Format) -> tuple[str, bytes] | None:
    def take(files: dict[str, bytes]) -> None:
        [(name, content)] = files.items()
        try:
            export(current_scenario(), chosen.key, (name, content))
            add_originals(files)
        except ScenarioError as error:
            note_refusal("export", list_problems(error.problems))

    originals = _originals_of(chosen)
    name = ""
    with st.container():
        if originals:
            name = st.radio(
                "Write into",
                [*reversed(originals), ""],
                format_func=lambda name: f"Your {escape_markdown(name)}" if name else "A new file",
            )
    label = "To change only the tuned values, and keep your comments and other keys, drop in your own file"
    drop_zone("Or drop in another file to write into" if originals else label, "original", take, several=False)
    show_refusal("export")
    return (name, originals[name]) if name else None


def _show_export(scenario: Scenario, chosen: Format, original: tuple[str, bytes] | None) -> None:
    try:
        written = export(scenario, chosen.key, original)
        with st.container(key="export-left-out"):
            if written.left_out and _wants_everything(written):
                written = export(scenario, chosen.key, original, everything=True)
    except ScenarioError as error:
        st.error(list_problems(error.problems), icon=":material/error:")
        return
    with st.container(key="export-warning"):
        if warning := _warning(written, chosen, original):
            st.warning(escape_markdown(warning), icon=":material/warning:")
    with st.container(key="export-result", horizontal=True, vertical_alignment="center"):
        st.markdown(_outcome(written, chosen, original), width="stretch")
        st.download_button(
            f"Download {escape_markdown(written.file_name)}",
            written.content,
            written.file_name,
            on_click="ignore",
            type="primary",
            icon=":material/download:",
        )
    if changes := written.changes:
        more = [f"and {len(changes) - _CHANGES_SHOWN:,} more"] if len(changes) > _CHANGES_SHOWN else []
        st.markdown(_bullets([*changes[:_CHANGES_SHOWN], *more]))
    if written.notes:
        st.info(_bullets(written.notes))
    lines = written.text.splitlines()
    with st.container(key="export-text"):
        st.code("\n".join(lines[:_LINES_SHOWN]), language=chosen.language, line_numbers=True)
    if len(lines) > _LINES_SHOWN:
        st.caption(f"The first {_LINES_SHOWN:,} of {len(lines):,} lines. The download has them all.")


def _wants_everything(written: Export) -> bool:
    """The box is cleared when other things are left out, since it was not ticked for those."""
    key = f"export-all-{zlib.crc32(repr((written.file_name, written.left_out)).encode())}"
    is_ticked = st.checkbox("Also write what the import made up or took from elsewhere", key=key)
    if not is_ticked:
        st.markdown(escape_markdown(written.left_out_sentence))
    return is_ticked


def _warning(written: Export, chosen: Format, original: tuple[str, bytes] | None) -> str:
    if original and written.removed:
        return (
            f"{original[0]} loses {some_of(written.removed)}, which the scenario does not have. "
            "If you did not remove or rename that yourself, import the file again."
        )
    if not original and (own := _originals_of(chosen)):
        return (
            f"A new file has only what is simulated. Do not put it in place of your {some_of(own)}, "
            "whose other keys and comments would be lost."
        )
    return ""


def _originals_of(chosen: Format) -> dict[str, bytes]:
    return {name: file for name, file in current_originals().items() if chosen in formats_in(name, file)}


def _outcome(written: Export, chosen: Format, original: tuple[str, bytes] | None) -> str:
    if not original:
        return f"**{escape_markdown(chosen.title)}**, written afresh."
    name = escape_markdown(original[0])
    if not written.changes:
        return f"**Nothing has changed** in {name}. Tune the scenario, and come back."
    return f"**{counted(len(written.changes), 'change')}** to {name}. The rest is as you wrote it."


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"- {escape_markdown(line)}" for line in lines)


def _offer_tables(scenario: Scenario) -> None:
    """They are written when they are clicked."""
    recorded = finished_run(scenario)

    def table(write: Callable[[Run], str]) -> bytes:
        return csv_file(write(recorded.run))

    stem = download_stem(scenario)
    with st.container(horizontal=True, gap="xsmall"):
        for title, write in {"Events": events_csv, "Timelines": timelines_csv}.items():
            st.download_button(
                f"{title} as CSV",
                partial(table, write),
                f"{stem}-{title.lower()}.csv",
                "text/csv",
                on_click="ignore",
                icon=":material/download:",
            )
    st.caption("Events has a row for everything that happened, with its cause. Timelines has the charts' figures.")
