"""A visitor's sweep. It keeps running while they look at other pages."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import streamlit as st

from engine.api.scenarios import Scenario
from engine.api.sweeps import RunningSweep

from ..background import session_tasks
from ..state import current_scenario
from ..text import escape_markdown

_KEY = "sweep"


@dataclass
class Sweep(RunningSweep):
    origin: int | None = None
    """The `scenario_origin()` of the scenario that it was made from. None if it came from a file."""
    originals: Mapping[str, bytes] = field(default_factory=dict)
    """The files that its scenario was imported from."""
    is_from_tab: bool = False
    """The server had forgotten it, so it has only the runs that the tab had stored."""
    opened: tuple[Scenario, str] | None = None
    """The run that was last opened, and its description."""

    def run_the_rest(self) -> None:
        if self.resume(session_tasks(), _KEY):
            self.is_from_tab = False


def current_sweep() -> Sweep | None:
    sweep: Sweep | None = st.session_state.get(_KEY)
    return sweep


def keep_sweep(sweep: Sweep) -> Sweep:
    """It replaces the session's sweep, and cancels it."""
    session_tasks().drop(_KEY)
    st.session_state[_KEY] = sweep
    return sweep


def show_opened_run() -> None:
    """On the Simulate page: the run's seed and how it differs from the sweep's mean, until the next edit."""
    sweep = current_sweep()
    if sweep and sweep.opened and sweep.opened[0] == current_scenario():
        with st.container(key="sweep-opened-run"):
            st.caption(escape_markdown(f"{sweep.opened[1]} The sweep is still on the Compare page."))
