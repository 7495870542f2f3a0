"""Which lesson is open, at which stop, and what the student has done in it.

The address says which and where: `lesson=NAME` or `own=TOKEN`, and `stop=NUMBER`. So a reload keeps the place, and the
browser's Back button goes back a stop.
"""

import re
from dataclasses import dataclass

import streamlit as st

from engine.api.lessons import Lesson, Progress, for_link, lesson_data, load_shipped, unpack_lesson
from engine.api.links import pack
from engine.api.notation import refuse

from ..sharing.link import link_to
from .notebook import forget_work, work_on

_SHIPPED, _OWN, _STOP = "lesson", "own", "stop"
_IN_SESSION = "uploaded"
"""Stands for the token of a lesson that is too large for an address."""


@dataclass(frozen=True)
class Visit:
    lesson: Lesson
    name: str | None
    """None for a teacher's own lesson."""
    index: int
    """Of the stop. One past the last is the ending."""
    work: Progress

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
        return {_SHIPPED: self.name} if self.name else {_OWN: lesson_data(for_link(self.lesson))}


_unpacked = st.cache_resource(show_spinner=False, max_entries=20)(unpack_lesson)


def current_visit() -> Visit | None:
    """Raises `ScenarioError` if the address names no lesson that can be opened."""
    name, token = st.query_params.get(_SHIPPED), st.query_params.get(_OWN)
    if token is not None:
        lesson, name = _own(token), None
    elif name is not None:
        name = name.strip().rstrip(".,;:!?)").lower()
        lesson = load_shipped(name)
    else:
        return None
    number = re.match("[0-9]{1,4}", st.query_params.get(_STOP, ""))
    index = min(max(int(number[0]) - 1, 0), len(lesson.stops)) if number else 0
    work = work_on(lesson)
    work.place = index
    return Visit(lesson, name, index, work)


def open_shipped(name: str, index: int = 0) -> None:
    st.query_params.from_dict({_SHIPPED: name, _STOP: str(index + 1)} if index else {_SHIPPED: name})


def open_own(lesson: Lesson) -> None:
    lesson = for_link(lesson)
    data = lesson_data(lesson)
    token = pack(data) if link_to("Lessons", {_STOP: "00", _OWN: data}) else _IN_SESSION
    st.session_state["uploaded-lesson"] = lesson
    forget_work(lesson)
    st.query_params.from_dict({_OWN: token})


def start_afresh(lesson: Lesson) -> None:
    """Forget the student's answers to the open lesson, and go to its first stop."""
    forget_work(lesson)
    go_to(0)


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
