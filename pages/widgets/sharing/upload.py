"""The top bar's Upload menu. It opens a scenario file, and leads any other file to the Files page."""

import streamlit as st

from engine.importing.scenario_files import recognises
from engine.notation.errors import ScenarioError
from engine.notation.yaml_text import read_yaml
from engine.scenario.storing.files import parse_scenario

from ..drops import drop_zone
from ..files.batch import add_files
from ..navigation import go_to_files
from ..refusals import note_refusal, show_refusal
from ..state import open_scenario
from ..text import escape_markdown, list_problems

_LEAVING = "upload-leaving"


def upload_menu() -> None:
    if st.session_state.pop(_LEAVING, False):
        go_to_files("Import")
    with st.popover("Upload", icon=":material/upload:", key="upload", on_change="rerun"), st.container(width=420):
        drop_zone("A scenario file, or your cluster's own files", "upload", _take)
        st.caption("Queue files, Ray clusters, NodePools, manifests and job traces go on to the Files page.")
        show_refusal("upload")


def _take(files: dict[str, bytes]) -> None:
    (name, content), *others = files.items()
    if others or not _is_scenario(content):
        add_files(files)
        st.session_state[_LEAVING], st.session_state["upload"] = True, False
        return
    try:
        open_scenario(parse_scenario(content))
        st.session_state["upload"] = False
    except ScenarioError as error:
        heading = f"**{escape_markdown(name)}** was not opened, and your scenario is as it was."
        note_refusal("upload", f"{heading}\n\n{list_problems(error.problems)}")


def _is_scenario(content: bytes) -> bool:
    try:
        data = read_yaml(content)
    except ScenarioError:  # The Files page reads more than one YAML document does, and says what is wrong if it cannot.
        return False
    return isinstance(data, dict) and recognises(data)
