"""A run that a worker makes, and the bar that shows how far it has got."""

from functools import cached_property
from typing import Any

import streamlit as st

from engine.charts.recording import Recording
from engine.charts.streaming import received_recording, received_run, stream_run
from engine.notation.durations import TICKS_PER_SECOND, format_clock
from engine.run import Run
from engine.scenario.checks.validation import to_data
from engine.scenario.model.scenario import Scenario

from ..background import Task, follow_task, start_task


class LongRun:
    def __init__(self, scenario: Scenario, task_name: str) -> None:
        self.scenario, self.data, self._task_name = scenario, to_data(scenario), task_name
        self.start()

    def start(self) -> None:
        self.task = start_task(self._task_name, stream_run, self.data)
        self._latest: dict[str, Any] = {}

    def _told(self, name: str) -> Any:
        """Each result replaces the one before it of its kind, which is let go."""
        while self.task.results:
            self._latest |= (result := self.task.results.pop(0))
            if "recording" in result:
                self._latest["recording"] = received_recording(result["recording"])
        return self._latest.get(name)

    @property
    def is_finished(self) -> bool:
        return self.task.state == "done"

    @property
    def progress(self) -> tuple[int, float]:
        """The tick that it has reached, and roughly what share of the work is done."""
        told = self._told("progress")
        return (told["time"], told["share"]) if told else (0, 0.0)

    @property
    def recording(self) -> Recording | None:
        recording: Recording | None = self._told("recording")
        return recording

    @property
    def stop_notice(self) -> str | None:
        notice: str | None = self._told("stop_notice")
        return notice

    @property
    def idle_faults(self) -> list[str]:
        return list(self._told("idle_faults") or ())

    @cached_property
    def run(self) -> Run:
        """Once it is finished. Playing does not need it, so it stays packed until something does."""
        return received_run(self._told("run"))


def show_progress(long_run: LongRun) -> None:
    shown = long_run.recording

    def draw(task: Task) -> None:
        if long_run.recording != shown:
            st.rerun()
        time, share = long_run.progress
        with st.container(key="long-run", horizontal=True, vertical_alignment="center"):
            st.progress(share, _standing(task, format_clock(time / TICKS_PER_SECOND), share))
            if task.is_active:
                st.button("Cancel", key="cancel-run", on_click=task.cancel)
            elif st.button("Run it again", key="restart-run"):
                long_run.start()
                st.rerun()

    follow_task(long_run.task, draw)


def _standing(task: Task, reached: str, share: float) -> str:
    if task.state == "waiting":
        return "This is a long run. It waits for one of the server's workers."
    if task.state == "cancelled":
        return f"You cancelled the run at {reached}."
    if task.state == "failed":
        return task.failure
    return "Finishing the charts" if share == 1 else f"This is a long run. It has reached {reached}."
