"""The Export tab: the open scenario's settings in the real systems' formats, and its run as CSV."""

import zlib
from contextlib import suppress
from functools import partial

import streamlit as st

from engine.api.files import (
    RUN_TABLES,
    Export,
    Format,
    count_changes,
    export,
    formats_for,
    formats_of_originals,
    run_table,
)
from engine.api.notation import ScenarioError, counted, some_of
from engine.api.questions import Question
from engine.api.scenarios import Scenario, download_stem

from ..downloads import download_button
from ..drops import drop_zone
from ..refusals import note_refusal, show_refusal
from ..runs import finished_run
from ..stand_in_mark import mark_stand_ins
from ..state import add_originals, current_originals, current_scenario
from ..text import escape_markdown, list_bullets, list_problems
from .waiting import Unfinished, result_of

_LINES_SHOWN = 2_000
_CHANGES_SHOWN = 50
_MOST_FILES_COMPARED = 20
_DROPPED = "dropped-original"
_File = tuple[str, bytes]
"""Its name and its content."""


def export_tab() -> None:
    scenario = current_scenario()
    with st.container():
        mark_stand_ins(scenario)
    left, right = st.columns([5, 7], gap="medium")
    with left:
        st.subheader("Settings, for your cluster", anchor=False)
        with st.container(gap="xsmall"), suppress(Unfinished):
            if formats := _exportable_formats(scenario):
                chosen = _choose_format(formats)
                original = _choose_original(chosen, formats[chosen]) if chosen.takes_original else None
                with right:
                    _show_export(scenario, chosen, original, formats[chosen])
            else:
                st.markdown("Scalescope writes no configuration files for this scenario's scheduler and autoscaler.")
        st.subheader("The run, for a spreadsheet", anchor=False)
        _offer_tables(scenario)


def _exportable_formats(scenario: Scenario) -> dict[Format, dict[str, bytes]]:
    """Each format that suits the scenario, likeliest first, with the originals that it can be written into."""
    originals = dict(current_originals())
    held = result_of("export-formats", "export", formats_of_originals, originals)
    return {each: {name: originals[name] for name in held if each.key in held[name]} for each in formats_for(scenario)}


def _choose_format(formats: dict[Format, dict[str, bytes]]) -> Format:
    """The default is the first format that the user has a file of."""
    by_key = {each.key: each for each in formats}
    first = next((index for index, originals in enumerate(formats.values()) if originals), 0)
    return by_key[st.radio("Format", by_key, first, format_func=lambda key: by_key[key].title)]


def _choose_original(chosen: Format, originals: dict[str, bytes]) -> _File | None:
    name = ""
    with st.container():
        if originals:
            changes = _count_changes(chosen, originals)
            names = [*reversed(originals), ""]
            name = st.radio(
                "Write into",
                names,
                next((index for index, name in enumerate(names) if changes.get(name)), 0),
                captions=[counted(changes[name], "change") if name in changes else "" for name in names]
                if changes
                else None,
                format_func=lambda name: f"Your {escape_markdown(name)}" if name else "A new file",
            )
    label = "To change only the tuned values, and keep your comments and other keys, drop in your own file"
    label = "Or drop in another file to write into" if originals else label
    drop_zone(label, "original", _take_original, several=False)
    with suppress(Unfinished):
        _check_dropped(chosen)
    show_refusal("export")
    return (name, originals[name]) if name else None


def _take_original(files: dict[str, bytes]) -> None:
    [st.session_state[_DROPPED]] = files.items()


def _check_dropped(chosen: Format) -> None:
    """A file that was dropped in is kept once it has been written into."""
    if dropped := st.session_state.get(_DROPPED):
        try:
            result_of("export-dropped", "file", export, current_scenario(), chosen.key, dropped)
            add_originals(dict([dropped]))
        except ScenarioError as error:
            note_refusal("export", list_problems(error.problems))
        del st.session_state[_DROPPED]
        st.rerun()


def _count_changes(chosen: Format, originals: dict[str, bytes]) -> dict[str, int]:
    """Where the settings are spread over a few files, this shows which of them to download."""
    if not 1 < len(originals) <= _MOST_FILES_COMPARED:
        return {}
    return result_of("export-changes", "export", count_changes, current_scenario(), chosen.key, originals)


def _show_export(scenario: Scenario, chosen: Format, original: _File | None, originals: dict[str, bytes]) -> None:
    try:
        written = result_of("export", "export", export, scenario, chosen.key, original)
        with st.container(key="export-left-out"):
            if written.left_out and _wants_everything(written):
                written = result_of(
                    "export-everything", "export", partial(export, everything=True), scenario, chosen.key, original
                )
    except ScenarioError as error:
        st.error(list_problems(error.problems), icon=":material/error:")
        return
    with st.container(key="export-warning"):
        if warning := _warning(written, original, originals):
            st.warning(escape_markdown(warning), icon=":material/warning:")
    with st.container(key="export-result", horizontal=True, vertical_alignment="center"):
        st.markdown(_outcome(written, chosen, original), width="stretch")
        name = written.file_name
        download_button(f"Download {escape_markdown(name)}", name, written.content, type="primary")
    if changes := written.changes:
        more = [f"and {len(changes) - _CHANGES_SHOWN:,} more"] if len(changes) > _CHANGES_SHOWN else []
        st.markdown(list_bullets([*changes[:_CHANGES_SHOWN], *more]))
    if written.notes:
        st.info(list_bullets(written.notes))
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


def _warning(written: Export, original: _File | None, originals: dict[str, bytes]) -> str:
    if original and written.removed:
        return (
            f"{original[0]} loses {some_of(written.removed)}, which the scenario does not have. "
            "If you did not remove or rename that yourself, import the file again."
        )
    if not original and originals:
        return (
            f"A new file has only what is simulated. Do not put it in place of your {some_of(originals)}, "
            "whose other keys and comments would be lost."
        )
    return ""


def _outcome(written: Export, chosen: Format, original: _File | None) -> str:
    if not original:
        return f"**{escape_markdown(chosen.title)}**, as a new file."
    name = escape_markdown(original[0])
    if not written.changes:
        return f"**Nothing has changed** in {name}. Tune the scenario, and come back."
    return f"**{counted(len(written.changes), 'change')}** to {name}. The rest is as you wrote it."


def _offer_tables(scenario: Scenario) -> None:
    recorded = finished_run(scenario)
    with st.container(horizontal=True, gap="xsmall"):
        for title in RUN_TABLES:
            name = f"{download_stem(scenario)}-{title.lower()}.csv"
            download_button(f"{title} as CSV", name, Question(recorded, run_table, title).answer)
    st.caption(
        "Asks has a row for each pod or task, with its wait. Events has everything that happened, with its cause. "
        "Timelines has the charts' figures."
    )
