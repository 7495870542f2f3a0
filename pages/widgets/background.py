"""Long work for a page. It runs in a process of its own, so it can be cancelled and gives its memory back."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from threading import BoundedSemaphore, Lock, Thread
from typing import Any, Literal

import streamlit as st

from engine import worker

Work = Callable[[Any], Iterable[Any]]
"""A top-level generator function of the engine. Its argument and its results travel as JSON."""

_APP = Path(__file__).parents[2]
_REDRAW_SECONDS = 0.4
_WORKERS = BoundedSemaphore(2 * (os.cpu_count() or 1))
"""Shared by every browser session. Twice the cores, so that one long sweep does not hold up everybody's fixes."""


class Task:
    def __init__(self, work: Work, argument: object) -> None:
        self.work, self.argument = work, argument
        self.results: list[Any] = []
        """It grows while the task runs."""
        self.state: Literal["waiting", "running", "done", "cancelled", "failed"] = "waiting"
        self.failure = ""
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = Lock()
        Thread(target=self._serve, daemon=True).start()

    @property
    def is_active(self) -> bool:
        return self.state in ("waiting", "running")

    def cancel(self) -> None:
        """What has come in so far is kept."""
        with self._lock:
            if self.is_active:
                self.state = "cancelled"
            if self._process and self._process.stdin:
                with suppress(BrokenPipeError):
                    self._process.stdin.close()

    def _serve(self) -> None:
        with _WORKERS:
            if not (process := self._start()):
                return
            with suppress(BrokenPipeError), process:
                self._collect(process.stdout or ())
                process.wait()
        with self._lock:
            if self.is_active:
                if process.returncode:
                    self.failure = "The work stopped unexpectedly. The server's log has the details."
                self.state = "failed" if self.failure else "done"

    def _start(self) -> subprocess.Popen[bytes] | None:
        order = {"module": self.work.__module__, "function": self.work.__name__, "argument": self.argument}
        with self._lock:
            if not self.is_active:
                return None
            command = [sys.executable, "-m", worker.__name__]
            self._process = subprocess.Popen(command, cwd=_APP, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self.state = "running"
            assert self._process.stdin
            with suppress(BrokenPipeError):
                self._process.stdin.write(json.dumps(order).encode() + b"\n")
                self._process.stdin.flush()
            return self._process

    def _collect(self, lines: Iterable[bytes]) -> None:
        for line in lines:
            if line.endswith(b"\n"):  # A cancel can cut the last one short.
                message = json.loads(line)
                if "refusal" in message:
                    self.failure = message["refusal"]
                else:
                    self.results.append(message["result"])


def _cancel_all(tasks: dict[str, Task]) -> None:
    for task in list(tasks.values()):
        task.cancel()


@st.cache_resource(scope="session", show_spinner=False, on_release=_cancel_all)
def _tasks() -> dict[str, Task]:
    """A browser session's tasks. They are cancelled when its tab disconnects."""
    return {}


def task_named(name: str) -> Task | None:
    return _tasks().get(name)


def start_task(name: str, work: Work, argument: object) -> Task:
    """It replaces this session's task of that name, and cancels it."""
    drop_task(name)
    task = _tasks()[name] = Task(work, argument)
    return task


def keep_task(name: str, work: Work, argument: object) -> Task:
    """For a page to call on every run: it starts afresh only if the work or the argument has changed."""
    task = task_named(name)
    return task if task and (task.work, task.argument) == (work, argument) else start_task(name, work, argument)


def drop_task(name: str) -> None:
    if task := _tasks().pop(name, None):
        task.cancel()


def follow_task(task: Task, draw: Callable[[Task], None]) -> None:
    """Draw the task again and again while it is active, and the whole page once it has ended."""
    was_active = task.is_active

    @st.fragment(run_every=_REDRAW_SECONDS if was_active else None)
    def show() -> None:
        if was_active and not task.is_active:
            st.rerun()
        draw(task)

    show()
