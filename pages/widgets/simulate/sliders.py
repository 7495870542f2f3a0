"""The sliders that a scenario names. They edit the scenario, as the editors do."""

import streamlit as st

from engine.api.editing import SliderStops
from engine.api.notation import ScenarioError
from engine.api.scenarios import Scenario

from ..callbacks import when_edited
from ..refusals import note_refusal
from ..state import current_scenario, set_scenario
from ..text import escape_markdown


def show_sliders(scenario: Scenario) -> None:
    for number, slider in enumerate(scenario.sliders):
        if stops := SliderStops.of(scenario, slider):
            key, label = f"slider-{number}", escape_markdown(slider.label)
            st.session_state[key] = stops.current
            on_change = when_edited(_move, stops, key)
            st.select_slider(label, stops.values, format_func=escape_markdown, key=key, on_change=on_change, width=185)


def _move(stops: SliderStops, key: str) -> None:
    label = st.session_state[key]
    try:
        set_scenario(stops.moved_to(label, current_scenario()))
    except ScenarioError as error:
        heading = f"{stops.slider.label} stays at {stops.current}: {label} was refused."
        note_refusal("slider", escape_markdown(f"{heading} {error.problems[0]}"))
