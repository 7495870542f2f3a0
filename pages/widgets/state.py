"""The scenario that a browser session has open, and the ones before it."""

from collections import deque
from dataclasses import dataclass, field

import streamlit as st

from engine.scenario.files import load_preset
from engine.scenario.model import Scenario

FIRST_PRESET = "three-teams"
_UNDO_STEPS = 100


@dataclass(frozen=True)
class _Version:
    scenario: Scenario
    opened: Scenario
    """The preset or file that it was edited from."""


@dataclass
class _Session:
    now: _Version
    earlier: deque[_Version] = field(default_factory=lambda: deque(maxlen=_UNDO_STEPS))
    origin: int = 0

    def move_to(self, version: _Version) -> None:
        self.earlier.append(self.now)
        self.now = version


def _session() -> _Session:
    if "scenario-session" not in st.session_state:
        scenario = load_preset(FIRST_PRESET)
        st.session_state["scenario-session"] = _Session(_Version(scenario, scenario))
    session: _Session = st.session_state["scenario-session"]
    return session


def current_scenario() -> Scenario:
    return _session().now.scenario


def set_scenario(scenario: Scenario) -> None:
    """Keep an edit. Call it from a widget's callback, so that the whole page is drawn from the new scenario."""
    session = _session()
    if scenario != session.now.scenario:
        session.move_to(_Version(scenario, session.now.opened))


def open_scenario(scenario: Scenario) -> None:
    """Replace the scenario with a whole other one."""
    session = _session()
    session.move_to(_Version(scenario, scenario))
    session.origin += 1


def scenario_origin() -> int:
    """A counter that goes up when a whole other scenario is opened, and stays as it is through edits."""
    return _session().origin


def is_edited() -> bool:
    now = _session().now
    return now.scenario != now.opened


def can_undo() -> bool:
    return bool(_session().earlier)


def undo() -> None:
    session = _session()
    if session.earlier:
        left, session.now = session.now, session.earlier.pop()
        if left.opened is not session.now.opened:
            session.origin += 1
