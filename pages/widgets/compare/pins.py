"""The runs that a browser session has pinned. The tab's storage has a copy, so that a reload keeps them."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import streamlit as st

from engine.analysis.comparing.links import MOST_PINS, RUNS, Pin, pins_data, read_pins
from engine.scenario.errors import Problem, ScenarioError
from engine.scenario.limits import MAX_FILE_BYTES
from engine.scenario.links import pack, unpack
from engine.scenario.model import Scenario

from ..scripts import run_script
from ..state import resume_scenario


@dataclass
class _Pins:
    pins: list[Pin] = field(default_factory=list)
    token: str | None = None
    """None until the session has pinned something or has heard from the tab."""
    link_problems: tuple[Problem, ...] = ()


def _state() -> _Pins:
    state: _Pins = st.session_state.setdefault("pins", _Pins())
    return state


def pinned() -> list[Pin]:
    """The baseline first."""
    return list(_state().pins)


def is_pinned(scenario: Scenario) -> bool:
    return any(each.scenario == scenario for each in pinned())


def has_room() -> bool:
    return len(pinned()) < MOST_PINS


def set_pins(pins: list[Pin]) -> None:
    state = _state()
    state.pins, state.token = pins, pack(pins_data(pins))


def pin(scenario: Scenario) -> None:
    """Nothing happens if it is pinned already, or there is no room."""
    if has_room() and not is_pinned(scenario):
        set_pins([*pinned(), Pin(scenario, "")])


def unpin(gone: Pin) -> None:
    set_pins([each for each in pinned() if each is not gone])


def rename(renamed: Pin, name: str) -> None:
    set_pins([replace(each, name=name) if each is renamed else each for each in pinned()])


def make_baseline(chosen: Pin) -> None:
    set_pins([chosen, *(each for each in pinned() if each is not chosen)])


def open_link() -> None:
    """It leaves the address once it is read, so that a reload keeps what has been done since."""
    if RUNS not in st.query_params or "link-read" in st.session_state:
        return
    st.session_state["link-read"] = True
    try:
        pins, opened = read_pins(unpack(st.query_params.pop(RUNS)))
    except ScenarioError as error:
        _state().link_problems = error.problems
        return
    set_pins(pins)
    if opened:
        resume_scenario(opened)


def link_problems() -> tuple[Problem, ...]:
    return _state().link_problems


def dismiss_link_problems() -> None:
    _state().link_problems = ()


def keep_pins() -> None:
    """Call it once on any page that shows or changes pins."""

    def recalled() -> None:
        token = st.session_state["pin-keeper"].get("recalled")
        with suppress(ScenarioError):
            if token and _state().token is None:
                set_pins(read_pins(unpack(str(token), MAX_FILE_BYTES))[0])

    run_script(
        Path(__file__).with_name("keeper.js"), "pin-keeper", {"token": _state().token}, on_recalled_change=recalled
    )
