"""The stack: a row of the scenario's layers, in which a click on one opens its editor."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.api.forms import Feature, LayerName, stack_layers
from engine.api.scenarios import Scenario

from ..callbacks import when_clicked
from ..navigation import PAGES
from ..state import current_scenario
from ..text import escape_markdown

RAY_TAB, POOLS_TAB, TASKS_TAB, JOBS_TAB = "Ray clusters", "Pools and autoscaler", "Ray tasks", "Jobs"

_WANTED, _LAYER = "wanted-editor", "clicked-layer"


def open_editor(page: str, tab: str = "") -> None:
    """For a callback. With no tab, the page opens on its first."""
    st.session_state[_WANTED] = page, tab


def follow_click(page: str, tabs: list[str]) -> str:
    """Go where a click asked to. Returns the tab that is open."""
    key = f"tabs-{page}"
    if wanted := st.session_state.get(_WANTED):
        if wanted[0] != page:
            st.switch_page(PAGES[wanted[0]])
        st.session_state[key] = wanted[1] if wanted[1] in tabs else tabs[0]
        del st.session_state[_WANTED]
    return tab if (tab := st.session_state.get(key)) in tabs else tabs[0]


def show_stack(page: str, tab: str, first_tab: str) -> None:
    scenario = current_scenario()
    layers = stack_layers(scenario)
    places = {layer.name: _place(scenario, layer.name) for layer in layers}
    shown = [name for name, place in places.items() if (place[0], place[1] or first_tab) == (page, tab)]
    if st.session_state.get(_LAYER) not in shown:
        st.session_state[_LAYER] = None
    with st.container(key="stack", horizontal=True, gap=None):
        for layer in layers:
            is_open = layer.name == st.session_state[_LAYER] or shown == [layer.name]
            marks = f"{'-off' if layer.is_off else ''}{'-open' if is_open else ''}"
            with st.container(key=f"layer-{layer.name}{marks}", gap=None):
                click = when_clicked(_open_layer, layer.name)
                st.button(layer.role, key=f"edit-layer-{layer.name}", on_click=click, type="tertiary")
                st.markdown(f"**{escape_markdown(layer.title)}**")
                st.caption(layer.does)


def layer_box(layer: LayerName, border: bool = False) -> DeltaGenerator:
    """For the inputs of a layer that shares its tab with another. It stands out once its layer has been clicked."""
    return st.container(border=border, key=f"{'clicked' if st.session_state.get(_LAYER) == layer else 'box'}-{layer}")


def _open_layer(layer: LayerName) -> None:
    st.session_state[_LAYER] = layer
    open_editor(*_place(current_scenario(), layer))


def _place(scenario: Scenario, layer: LayerName) -> tuple[str, str]:
    """The page and the tab that edit a layer."""
    has_admission = scenario.has(Feature.ADMISSION)
    match layer:
        case "work":
            return "Workload", ""
        case "child" | "pods":
            return "Cluster", RAY_TAB
        case "admission" if has_admission:
            return "Queues", ""
        case "scheduler":
            return "Queues", "Configuration" if has_admission else ""
        case _:
            return "Cluster", POOLS_TAB
