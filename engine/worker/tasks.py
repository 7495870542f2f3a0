"""One piece of work, as the server sees it."""

import os
from collections.abc import Callable, Iterable
from threading import BoundedSemaphore, Event, RLock, Thread
from typing import Any, Literal

from ..notation.errors import Problem, ScenarioError
from .connection import Connection, Message

Work = Callable[..., Iterable[Any]]
"""A top-level generator function. Its argument and its results travel as JSON."""

SLOTS = BoundedSemaphore(2 * (os.cpu_count() or 1))
"""For tasks at work, of all visitors. Twice the cores, so that one long sweep does not hold up everybody's fixes."""
STOPPED = "The work stopped unexpectedly, perhaps because the server ran out of memory. Its log has the details."


class WorkerStopped(ScenarioError):
    """The work gave no answer, through no fault of the input."""

    def __init__(self, sentence: str = STOPPED) -> None:
        super().__init__([Problem("", sentence)])


class Task:
    """It has a worker process of its own, which it starts once there is a slot."""

    def __init__(self, work: Work, argument: object) -> None:
        self.work, self.argument = work, argument
        self.results: list[Any] = []
        """It grows while the task runs."""
        self.state: Literal["waiting", "running", "done", "cancelled", "failed"] = "waiting"
        self.error: ScenarioError | None = None
        self.ended = Event()
        """Set once the worker has stopped working on it, which for a cancel is a moment later."""
        self.connection: Connection | None = None
        self._lock = RLock()
        self._launch()

    @property
    def is_active(self) -> bool:
        return self.state in ("waiting", "running")

    @property
    def failure(self) -> str:
        return str(self.error or "")

    def cancel(self) -> None:
        """What has come in so far is kept."""
        with self._lock:
            if self.state == "waiting":
                self.ended.set()
            if self.is_active:
                self.state = "cancelled"
        self._stop()

    def _launch(self) -> None:
        Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        with SLOTS:
            self._work()

    def _work(self) -> None:
        with self._lock:
            if self.is_active:
                self.state = "running"
                names = {"module": self.work.__module__, "function": self.work.__name__}
                try:
                    self._begin(names | {"argument": self.argument})
                except OSError as error:
                    self._end(WorkerStopped(f"The server could not start a worker: {error.strerror}."))
        self.ended.wait()

    def _begin(self, request: Message) -> None:
        self.connection = Connection(self._note_exit)
        self.connection.begin(request, self._receive)

    def _stop(self) -> None:
        if self.connection:
            self.connection.close()

    def _note_exit(self, message: Message) -> None:
        """The end of its process is the end of an ordinary task, which `_receive` is told."""

    def _receive(self, message: Message) -> None:
        if "result" in message:
            self.results.append(message["result"])
        elif "refusal" in message:
            problems = (Problem(**each | {"location": tuple(each["location"])}) for each in message["refusal"])
            self.error = ScenarioError(problems)
        else:
            self._end(WorkerStopped() if message["end"] == "crashed" else self.error)

    def _end(self, error: ScenarioError | None) -> None:
        with self._lock:
            if self.is_active:
                self.error, self.state = error, "failed" if error else "done"
        self.ended.set()
