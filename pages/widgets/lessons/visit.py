"""Which lesson is open, at which stop, and what the student has done in it.

The address says which and where: `lesson=NAME` or `own=TOKEN`, and `stop=NUMBER`. So a reload keeps the place, and the
browser's Back button goes back a stop.
"""

import re
from dataclasses import dataclass, field

import streamlit as st

from engine.lessons.exercises import Picks
from engine.lessons.files import lesson_data, load_shipped, unpack_lesson
from engine.lessons.model import Lesson
from engine.scenario.errors import refuse
from engine.scenario.links import pack

from ..sharing.link import link_to

_SHIPPED, _OWN, _STOP = "lesson", "own", "stop"
_IN_SESSION = "uploaded"
"""Stands for the token of a lesson that is too large for an address."""


@dataclass
class Work:
    """A student's, by the stop's index."""

    guesses: dict[int, str | None] = field(default_factory=dict)
    """None where the answer was shown without a guess."""
    picks: dict[int, Picks] = field(default_factory=dict)
    solved: set[int] = field(default_factory=set)
    given_up: set[int] = field(default_factory=set)
    finished: bool = False


@dataclass(frozen=True)
class Visit:
    lesson: Lesson
    name: str | None
    """None for a teacher's own lesson."""
    index: int
    """Of the stop. One past the last is the ending."""
    work: Work

    @property
    def is_over(self) -> bool:
        return self.index == len(self.lesson.stops)

    @property
    def awaits_guess(self) -> bool:
        return self.is_unanswered(self.index)

    def is_unanswered(self, index: int) -> bool:
        stops = self.lesson.stops
        return index < len(stops) and stops[index].predict is not None and index not in self.work.guesses

    def link_parameters(self) -> dict[str, object]:
        return {_SHIPPED: self.name} if self.name else {_OWN: lesson_data(self.lesson)}


shipped = st.cache_resource(show_spinner=False)(load_shipped)
_unpacked = st.cache_resource(show_spinner=False, max_entries=20)(unpack_lesson)


def current_visit() -> Visit | None:
    """Raises `ScenarioError` if the address names no lesson that can be opened."""
    name, token = st.query_params.get(_SHIPPED), st.query_params.get(_OWN)
    if token is not None:
        lesson, name, key = _own(token), None, token
    elif name is not None:
        key = name = name.strip().rstrip(".,;:!?)").lower()
        lesson = shipped(name)
    else:
        return None
    number = re.match("[0-9]{1,4}", st.query_params.get(_STOP, ""))
    index = min(max(int(number[0]) - 1, 0), len(lesson.stops)) if number else 0
    return Visit(lesson, name, index, work_on(key))


def work_on(key: str) -> Work:
    works: dict[str, Work] = st.session_state.setdefault("lesson-work", {})
    return works.setdefault(key, Work())


def open_shipped(name: str) -> None:
    st.query_params.from_dict({_SHIPPED: name})


def open_own(lesson: Lesson) -> None:
    data = lesson_data(lesson)
    token = pack(data) if link_to("Lessons", {_STOP: "00", _OWN: data}) else _IN_SESSION
    st.session_state["uploaded-lesson"] = lesson
    st.session_state.get("lesson-work", {}).pop(token, None)
    st.query_params.from_dict({_OWN: token})


def close_lesson() -> None:
    st.query_params.clear()


def go_to(index: int) -> None:
    st.query_params[_STOP] = str(index + 1)


def _own(token: str) -> Lesson:
    if token != _IN_SESSION:
        return _unpacked(token)
    lesson: Lesson | None = st.session_state.get("uploaded-lesson")
    if lesson is None:
        raise refuse("", "It was too large for a link, so it lasted only until the page was reloaded. Upload its file.")
    return lesson
