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


def await_task(
    task: Task, name: str, draw_status: Callable[[], None], again: str, restart: Callable[[], object]
) -> None:
    """In place of what needs the task done: its status, with Cancel or else a button that says `again`."""

    def start_again() -> None:
        """As a callback, it also runs if Streamlit sends the click with the player's report of its playhead."""
        restart()
        st.rerun()

    def draw(task: Task) -> None:
        if task.state == "done":  # Just after the page looked.
            st.rerun()
        with st.container(key=name, horizontal=True, vertical_alignment="center"):
            draw_status()
            if task.is_active:
                st.button("Cancel", key=f"cancel-{name}", on_click=task.cancel)
            else:
                st.button(again, key=f"again-{name}", on_click=start_again)

    follow_task(task, draw)
