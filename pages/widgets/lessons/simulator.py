"""The way from a lesson to the Simulate page."""

import streamlit as st

from engine.scenario.durations import ticks
from engine.scenario.model import Scenario

from ..navigation import PAGES
from ..player import Playhead
from ..simulate.playhead import move_playhead
from ..state import open_scenario


def offer_simulator(scenario: Scenario, seconds: float, disabled: bool = False) -> None:
    if st.button("Open in the simulator", key="to-simulator", icon=":material/open_in_new:", disabled=disabled):
        open_scenario(scenario)
        move_playhead(Playhead(ticks(seconds), None if seconds else 0))
        st.switch_page(PAGES["Simulate"])
