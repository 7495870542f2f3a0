"""What the three editor pages have in common: the stack, an introduction, notes, and the Scenario and YAML tabs."""

from collections.abc import Callable, Mapping

import streamlit as st

from engine.api.forms import notes_under

from ..assets import add_styles
from ..memory import worked_out
from ..state import current_scenario
from ..tabs import show_tabs
from ..text import list_problems
from .scenario_tab import scenario_tab
from .stack import follow_click, show_stack
from .system_cards import show_switch
from .yaml_tab import yaml_tab


def editor_page(
    title: str,
    introduction: str,
    note_paths: tuple[str, ...],
    tabs: Mapping[str, Callable[[], None]],
    switches: tuple[str, ...] = (),
) -> None:
    """In the introduction, `{ask}` stands for pod or task.

    `note_paths` are patterns: a note is shown here if its setting path starts with one. `switches` are the sections
    whose switch can replace the tabs, so that what it changed is listed above them.
    """
    add_styles("editors/editors.css")
    key, tabs = f"tabs-{title}", {**tabs, "Scenario": scenario_tab, "YAML": yaml_tab}
    open_tab = follow_click(title, list(tabs))
    with st.container(key="editor", gap="xsmall"):
        with st.container():
            if title == "Cluster" or current_scenario().ray_clusters:
                show_stack(title, open_tab, next(iter(tabs)))
        st.markdown(introduction.format(ask=current_scenario().placement.ask_noun))
        slot = st.empty()
        # The YAML tab edits all of the scenario, so it shows the other pages' notes too.
        wanted = "." if open_tab == "YAML" else "|".join(note_paths)
        if found := worked_out(notes_under, current_scenario(), wanted):
            slot.warning(list_problems(found), icon=":material/info:")
        show_switch(*switches)
        show_tabs(tabs, key)
