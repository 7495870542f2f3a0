"""A visitor's background tasks, and redrawing a page while one runs."""

from collections.abc import Callable

import streamlit as st

from engine.api.runs import Task, Tasks

_REDRAW_SECONDS = 0.4


@st.cache_resource(scope="session", show_spinner=False, on_release=Tasks.cancel_all)
def session_tasks() -> Tasks:
    """They are cancelled when the tab disconnects."""
    return Tasks()


def follow_task(task: Task, draw: Callable[[Task], None]) -> None:
    """Draw the task again and again while it is active, and the whole page once it has ended."""
    was_active = task.is_active

    @st.fragment(run_every=_REDRAW_SECONDS if was_active else None)
    def show() -> None:
        if was_active and not task.is_active:
            st.rerun()
        draw(task)

    show()
