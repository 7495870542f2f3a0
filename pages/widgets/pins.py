"""The runs that a browser session has pinned. Buttons name a pin by its id, which stays through any rearranging."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import streamlit as st

from engine.api.comparing import MOST_RUNS, RUNS, Pin, on_one_workload, pins_data, position_among, read_pins
from engine.api.links import pack, unpack
from engine.api.notation import Problem, ScenarioError
from engine.api.scenarios import Scenario

from .memory import remembered
from .state import current_originals, current_scenario, resume_scenario

NOT_PINNED = 0
"""In place of a pin's id: the open scenario."""


@dataclass(frozen=True)
class ComparedRun(Pin):
    id: int = NOT_PINNED
    originals: Mapping[str, bytes] = field(default_factory=dict, compare=False)
    """The files that it was imported from, for when it is opened again."""


@dataclass
class _Pins:
    pins: list[ComparedRun] = field(default_factory=list)
    ids: Iterator[int] = field(default_factory=lambda: count(NOT_PINNED + 1))
    token: str | None = None
    link_problems: tuple[Problem, ...] = ()


def _state() -> _Pins:
    return remembered("pins", _Pins)


def pinned() -> list[ComparedRun]:
    """The baseline first."""
    return list(_state().pins)


def pinned_scenarios() -> list[Scenario]:
    """As they are compared: on the baseline's seed."""
    return on_one_workload([each.scenario for each in pinned()]) if pinned() else []


def pin_of(scenario: Scenario) -> ComparedRun | None:
    position = position_among([each.scenario for each in pinned()], scenario)
    return None if position is None else pinned()[position]


def has_room() -> bool:
    return len(pinned()) < MOST_RUNS


def compared_runs() -> list[ComparedRun]:
    """The pins, then the open scenario unless it is one of them or there is no room."""
    opened = current_scenario()
    if pin_of(opened) or not has_room():
        return pinned()
    return [*pinned(), ComparedRun(opened, originals=current_originals())]


def pin_open_scenario() -> None:
    """Nothing happens if it is pinned already, or there is no room."""
    _set([replace(each, id=next(_state().ids)) if each.id == NOT_PINNED else each for each in compared_runs()])


def unpin(pin_id: int) -> None:
    _set([each for each in pinned() if each.id != pin_id])


def rename(pin_id: int, name: str) -> None:
    _set([replace(each, name=name) if each.id == pin_id else each for each in pinned()])


def make_baseline(pin_id: int) -> None:
    _set(sorted(pinned(), key=lambda each: each.id != pin_id))


def _set(pins: list[ComparedRun]) -> None:
    state = _state()
    state.pins, state.token = pins, pack(pins_data(pins))


def _replace_all(pins: Sequence[Pin]) -> None:
    _set([ComparedRun(each.scenario, each.name, next(_state().ids)) for each in pins])


def token() -> str | None:
    return _state().token


def recall(data: Any) -> None:
    _replace_all(read_pins(data)[0])


def open_link() -> None:
    """The link is taken out of the address once it is read, so that a reload keeps what has been done since."""
    if RUNS not in st.query_params or "link-read" in st.session_state:
        return
    st.session_state["link-read"] = True
    try:
        pins, opened = read_pins(unpack(st.query_params.pop(RUNS)))
    except ScenarioError as error:
        _state().link_problems = error.problems
        return
    _replace_all(pins)
    if opened:
        resume_scenario(opened)


def link_problems() -> tuple[Problem, ...]:
    return _state().link_problems


def dismiss_link_problems() -> None:
    _state().link_problems = ()
