"""A visitor's runs, and the progress bar of a long one."""

from collections.abc import Sequence

import streamlit as st

from engine.api.notation import format_tick
from engine.api.runs import LongRun, RecentRuns, RecordedRun, Task
from engine.api.scenarios import Scenario

from .background import follow_task, session_tasks
from .memory import tab_cache
from .pins import pinned_scenarios


def run_so_far(scenario: Scenario, keep: Sequence[Scenario] = ()) -> RecordedRun:
    """Other long runs end, except the pinned ones and those of `keep`, which a page needs beside this one."""
    recent: RecentRuns = tab_cache().setdefault("runs", RecentRuns(session_tasks()))
    keep = [*keep, *pinned_scenarios()]
    if found := recent.find(scenario, keep):
        return found
    with st.spinner("Simulating"):
        return recent.start(scenario, keep)


def finished_run(scenario: Scenario, keep: Sequence[Scenario] = ()) -> RecordedRun:
    """Until a long run is over, the page ends here, with its progress."""
    latest = run_so_far(scenario, keep)
    if not latest.is_finished:
        show_progress(latest)
        st.stop()
    return latest


def show_progress(long_run: RecordedRun) -> None:
    """It draws nothing for a finished run."""
    if not isinstance(long_run, LongRun) or long_run.is_finished:
        return
    shown = long_run.recording

    def restart() -> None:
        """As a callback, it also runs if Streamlit sends the click with the player's report of its playhead."""
        long_run.start()
        st.rerun()

    def draw(task: Task) -> None:
        if long_run.recording != shown:
            st.rerun()
        time, share = long_run.progress
        with st.container(key="long-run", horizontal=True, vertical_alignment="center"):
            st.progress(share, _status(task, format_tick(time), share))
            if task.is_active:
                st.button("Cancel", key="cancel-run", on_click=task.cancel)
            else:
                st.button("Run it again", key="restart-run", on_click=restart)

    follow_task(long_run.task, draw)


def _status(task: Task, reached: str, share: float) -> str:
    if task.state == "waiting":
        return "This is a long run. It is waiting for one of the server's workers."
    if task.state == "cancelled":
        return f"You cancelled the run at {reached}."
    if task.state == "failed":
        return task.failure
    return "Finishing the charts" if share == 1 else f"This is a long run. It has reached {reached}."
