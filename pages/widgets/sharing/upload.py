"""The top bar's Upload menu. It opens a scenario file, and leads any other file to the Files page."""

import streamlit as st

from engine.api.notation import ScenarioError
from engine.api.scenarios import parse_scenario

from ..drops import drop_zone, most_bytes_to_import
from ..live.session import take_recording
from ..navigation import go_to_files
from ..refusals import note_refusal, show_refusal
from ..state import open_scenario
from ..text import escape_markdown, list_problems

_LEAVING = "upload-leaving"


def upload_menu() -> None:
    if st.session_state.pop(_LEAVING, False):
        go_to_files("Import")
    with st.popover("Upload", icon=":material/upload:", key="upload", on_change="rerun"), st.container(width=420):
        drop_zone("A scenario file, or your cluster's own files", "upload", _take, most_bytes=most_bytes_to_import())
        st.caption("Configuration files, manifests and job traces are imported on the Files page.")
        show_refusal("upload")


def _take(files: dict[str, bytes]) -> None:
    # Imported as they are needed, so that neither the top bar nor a scenario file loads every system's readers.
    from engine.api.uploads import is_scenario_file, opens_at_once

    if take_recording(files):
        st.session_state["upload"] = False
        return
    (name, content), *others = files.items()
    is_scenario = not others and is_scenario_file(content)
    if not (is_scenario and opens_at_once(content)):
        from ..files.batch import add_files, start_another

        if is_scenario:  # A worker reads it, as an import of its own.
            start_another()
        add_files(files)
        st.session_state[_LEAVING], st.session_state["upload"] = True, False
        return
    try:
        open_scenario(parse_scenario(content))
        st.session_state["upload"] = False
    except ScenarioError as error:
        heading = f"**{escape_markdown(name)}** was not opened, and your scenario is as it was."
        note_refusal("upload", f"{heading}\n\n{list_problems(error.problems)}")
