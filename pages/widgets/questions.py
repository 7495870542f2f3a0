"""Waiting for a run's answer to a question, with a way to cancel if a worker takes its time over it."""

from functools import partial
from typing import TypeVar

import streamlit as st

from engine.api.questions import Question
from engine.api.runs import Task

from .background import await_task, session_tasks
from .text import escape_markdown

_Answer = TypeVar("_Answer")

_PATIENCE_SECONDS = 0.5
"""An answer that comes this soon is drawn with the rest of the page."""


def answer_or_progress(question: Question[_Answer], name: str, doing: str) -> _Answer | None:
    """Until it has come, this draws what is being done, and the page is drawn again once it is over.

    `name` is the place on the page: a new question there cancels the last. Raises the `ScenarioError` of a refusal.
    """
    task = question.keep_asking(session_tasks(), name)
    task.ended.wait(_PATIENCE_SECONDS if task.is_active else 0)
    if task.state == "done":
        return question.answer_of(task)
    if refusal := question.refusal_in(task):
        raise refusal
    show_work(task, name, doing)
    return None


def awaited_answer(question: Question[_Answer], name: str, doing: str) -> _Answer:
    """The same, but the page ends here until then."""
    if (answer := answer_or_progress(question, name, doing)) is None:
        st.stop()
    return answer


def show_work(task: Task, name: str, doing: str) -> None:
    """For the visitor's task of that name. Trying again drops it, so that the page starts it afresh."""

    def draw() -> None:
        if task.state == "waiting":
            st.info(f"{doing} has to wait for one of the server's workers.", icon="spinner")
        elif task.is_active:
            st.info(f"{doing}…", icon="spinner")
        else:
            st.markdown(escape_markdown(task.failure or f"{doing} was cancelled."), width="stretch")

    await_task(task, f"working-{name}", draw, "Try again", partial(session_tasks().drop, name))
