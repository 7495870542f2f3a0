"""What every page starts with: its configuration and the top bar."""

import re
from pathlib import Path

import streamlit as st

from engine.scenario.errors import ScenarioError
from engine.scenario.files import dump_scenario, load_preset, parse_scenario, preset_names
from engine.scenario.model import Scenario
from engine.scenario.notes import AUTOSCALER_TITLES, SCHEDULER_TITLES

from .editors.session import current_draft, discard_refused, refusal_text
from .navigation import PAGES
from .state import FIRST_PRESET, can_undo, current_scenario, is_edited, open_scenario, undo
from .text import escape_markdown, list_problems

__all__ = ["PAGES", "escape_markdown", "start_page"]

_HERE = Path(__file__).parent


def start_page(title: str) -> None:
    """Call this first on every page, with its name in `PAGES`: a deep link runs a page without app.py."""
    st.set_page_config(page_title=f"{title} · Scalescope", page_icon=str(_HERE / "logo.svg"), layout="wide")
    st.html(_HERE / "shell.css")
    with st.container(key="top-bar", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("**Scalescope**", width="content")
        for name, script in PAGES.items():
            with st.container(key="this-page" if name == title else None, width="content"):
                st.page_link(script, label=name)
        st.space("stretch")
        _scenario_controls()


def _scenario_controls() -> None:
    scenario = current_scenario()
    # In a container of their own, these come and go without Streamlit rebuilding the buttons after them.
    with st.container(key="scenario-name", width="content", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.text(scenario.name)
        if is_edited():
            st.badge("edited", color="gray")
        _refused_edits()
    _preset_picker()
    _uploader()
    _downloads(scenario)
    st.button("Undo", key="undo", icon=":material/undo:", on_click=undo, disabled=not can_undo())


def _refused_edits() -> None:
    if refused := current_draft().refused:
        with st.popover(f":red[{len(refused)} not applied]", icon=":material/error:"), st.container(width=420):
            for address, edit in refused.items():
                st.markdown(refusal_text(address, edit))
            st.button("Discard", key="discard-refused", on_click=discard_refused)


@st.cache_resource
def _presets() -> dict[str, Scenario]:
    """The one that the dashboard opens on, then the general ones, then those that replay a historical fault."""
    presets = {name: load_preset(name) for name in preset_names()}
    return dict(sorted(presets.items(), key=lambda each: (each[0] != FIRST_PRESET, bool(each[1].scheduler.bugs))))


def _preset_picker() -> None:
    def open_preset(preset: Scenario) -> None:
        st.session_state["presets"] = False
        _open(preset)

    menu = st.popover("Presets", icon=":material/collections_bookmark:", key="presets", on_change="rerun")
    with menu, st.container(key="preset-list"):
        for name, preset in _presets().items():
            with st.container(gap="xxsmall"):
                label = f"**{escape_markdown(preset.name)}**"
                st.button(label, key=f"preset-{name}", on_click=open_preset, args=(preset,), width="stretch")
                st.caption(f"**{_systems(preset)}.** {escape_markdown(preset.question)}")


def _systems(scenario: Scenario) -> str:
    scheduler, autoscaler = SCHEDULER_TITLES[scenario.scheduler_kind], scenario.autoscaler
    if autoscaler.kind == "ray":
        return f"Ray {autoscaler.version}"
    if autoscaler.kind == "none":
        return scheduler
    return f"{'' if autoscaler.has_head else f'{scheduler} and '}{AUTOSCALER_TITLES[autoscaler.kind]}"


def _uploader() -> None:
    # A new key empties the widget, so that the same file can be opened again.
    key = f"upload-{st.session_state.get('uploads', 0)}"

    def open_file() -> None:
        file = st.session_state[key]
        if file is None:
            return
        st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
        try:
            _open(parse_scenario(file.getvalue()))
            st.session_state["upload"] = False
        except ScenarioError as error:
            heading = f"**{escape_markdown(file.name)}** was not opened, and your scenario is as it was."
            st.session_state["upload-refusal"] = f"{heading}\n\n{list_problems(error.problems)}"

    with st.popover("Upload", icon=":material/upload:", key="upload", on_change="rerun"), st.container(width=420):
        st.file_uploader("A scenario file, in YAML or JSON", key=key, on_change=open_file)
        if refusal := st.session_state.pop("upload-refusal", None):
            st.error(refusal)


def _downloads(scenario: Scenario) -> None:
    # A bare button would hand out the file from before an edit that the click itself commits, by leaving its input.
    menu = st.popover("Download", icon=":material/download:", key="downloads", on_change="rerun")
    if menu.open:
        with menu:
            name = f"{re.sub(r'[^a-z0-9]+', '-', scenario.name.lower())[:60].strip('-') or 'scenario'}.yaml"
            st.download_button(f"Save {name}", dump_scenario(scenario), name, "application/yaml", on_click="ignore")
            st.caption("The whole scenario, for Upload or for `scalescope run`.")


def _open(scenario: Scenario) -> None:
    if is_edited():
        name = escape_markdown(current_scenario().name)
        st.toast(f"**Undo** brings back your edits to {name}.", icon=":material/undo:", duration="long")
    open_scenario(scenario)
