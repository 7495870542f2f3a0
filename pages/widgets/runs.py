"""A visitor's runs, and the progress bar of a long one."""

from collections.abc import Sequence

import streamlit as st

from engine.api.notation import format_tick
from engine.api.runs import LongRun, RecentRuns, RecordedRun, Task
from engine.api.scenarios import Scenario

from .background import await_task, session_tasks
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
    if show_progress(latest):
        st.stop()
    return latest


def show_progress(long_run: RecordedRun) -> bool:
    """False for a finished run, for which it draws nothing."""
    if not isinstance(long_run, LongRun) or long_run.is_finished:
        return False
    shown = long_run.recording

    def draw() -> None:
        if long_run.recording != shown:
            st.rerun()
        time, share = long_run.progress
        st.progress(share, _status(long_run.task, format_tick(time), share))

    await_task(long_run.task, "long-run", draw, "Run it again", long_run.start)
    return True


def _status(task: Task, reached: str, share: float) -> str:
    if task.state == "waiting":
        return "This is a long run. It is waiting for one of the server's workers."
    if task.state == "cancelled":
        return f"You cancelled the run at {reached}."
    if task.state == "failed":
        return task.failure
    return "Finishing the charts" if share == 1 else f"This is a long run. It has reached {reached}."
