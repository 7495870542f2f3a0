"""What the three editor pages have in common: an introduction, notes, and the Scenario and YAML tabs."""

import re
from collections.abc import Callable, Mapping

import streamlit as st

from engine.notation.errors import Problem
from engine.scenario.checks.notes import notes

from ..assets import add_styles
from ..state import current_scenario
from ..tabs import show_tabs
from ..text import list_problems
from .problem_places import in_words
from .scenario_tab import scenario_tab
from .yaml_tab import yaml_tab


def editor_page(
    title: str, introduction: str, note_paths: tuple[str, ...], tabs: Mapping[str, Callable[[], None]]
) -> None:
    """`note_paths` are patterns: a note is shown here if its setting path starts with one."""
    add_styles("editors/editors.css")
    key = f"tabs-{title}"
    with st.container(key="editor", gap="xsmall"):
        st.markdown(introduction)
        slot = st.empty()
        # The YAML tab edits all of the scenario, so it shows the other pages' notes too.
        wanted = "." if st.session_state.get(key) == "YAML" else "|".join(note_paths)
        if found := [in_words(note) for note in notes(current_scenario()) if re.match(wanted, note.path)]:
            slot.warning(list_problems(_merged(found)), icon=":material/info:")
        show_tabs({**tabs, "Scenario": scenario_tab, "YAML": yaml_tab}, key)


def _merged(found: list[Problem]) -> list[Problem]:
    """Notes that say the same of several settings, as after a change of autoscaler, take one line."""
    places: dict[str, list[str]] = {}
    for note in found:
        places.setdefault(note.message, []).append(note.path)
    return [
        Problem(", ".join(paths), re.sub("^It ", "Each ", message) if paths[1:] else message)
        for message, paths in places.items()
    ]
