"""The way from a lesson to the Simulate page."""

import streamlit as st

from engine.notation.durations import ticks
from engine.scenario.model.scenario import Scenario

from ..simulate.playhead import go_to_simulate
from ..state import open_scenario


def offer_simulator(scenario: Scenario, seconds: float, disabled: bool = False) -> None:
    if st.button("Open in the simulator", key="to-simulator", icon=":material/open_in_new:", disabled=disabled):
        open_scenario(scenario)
        go_to_simulate(ticks(seconds))
