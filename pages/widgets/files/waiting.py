"""Work on large files is done in a worker, and the page shows its progress meanwhile."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from engine.api.calls import Call
from engine.api.notation import ScenarioError
from engine.api.uploads import is_large

from ..background import await_task, session_tasks
from ..callbacks import when_clicked
from ..memory import tab_cache
from ..text import list_problems

_Result = TypeVar("_Result")


class Unfinished(Exception):
    """The page shows the work's progress in place of whatever needs its result."""


def show_call(call: Call[Any], noun: str, again: Callable[[], object]) -> None:
    """`noun` is what the page calls the work, such as `import`."""

    task = call.task

    def draw() -> None:
        if task.is_active:
            share, step = call.progress
            doing = "It is waiting for one of the server's workers" if task.state == "waiting" else step
            st.progress(share, f"This is a large {noun}. {doing or 'It has begun'}.")
        else:
            st.markdown(task.failure or f"The {noun} was cancelled, and your scenario is as it was.", width="stretch")

    await_task(task, f"{noun}-progress", draw, "Start it again", when_clicked(again))


def result_of(slot: str, noun: str, function: Callable[..., _Result], *arguments: object) -> _Result:
    """At once, unless the files or the scenario among the arguments are large. Raises `Unfinished`, `ScenarioError`."""
    if not is_large(*arguments):
        return function(*arguments)
    calls: dict[str, tuple[object, Call[_Result]]] = tab_cache().setdefault("calls", {})
    if slot not in calls or calls[slot][0] != arguments:
        try:
            calls[slot] = arguments, Call(session_tasks(), slot, partial(function, *arguments))
        except ScenarioError as error:
            st.error(list_problems(error.problems), icon=":material/error:")
            raise Unfinished from None
    call = calls[slot][1]
    if call.task.state != "done":
        show_call(call, noun, partial(calls.pop, slot, None))
        raise Unfinished
    return call.result()
