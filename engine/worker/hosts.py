"""Asking about a thing in the same way, whether a worker holds it or this process does."""

import json
from collections.abc import Callable
from typing import Any, Protocol

from ..notation.errors import ScenarioError
from .connection import Message
from .tasks import STOPPED, Task, Work, WorkerStopped

Function = Callable[[Any, Any], Any]
"""A top-level function of the thing that is held, and of an argument. That and its result travel as JSON."""

_LET_GO = "The run was cancelled before it could answer. Run it again."


class Host(Protocol):
    def call(self, function: Function, argument: object = None) -> Any:
        """Waits for the result, but never for a slot, so it is for brief work. Raises `ScenarioError`."""

    def ask(self, work: Work, argument: object = None) -> Task:
        """`work` is given the thing that is held, and the argument."""


class Holder(Task):
    """Its work returns something, which the worker holds until the task is cancelled. Meanwhile it takes no slot."""

    def call(self, function: Function, argument: object = None) -> Any:
        question = _Call(self, function, argument)
        if question.error:
            raise question.error
        return question.results[0]

    def ask(self, work: Work, argument: object = None) -> Task:
        return _Question(self, work, argument)

    def cancel(self) -> None:
        with self._lock:
            if self.state == "done":
                self.state = "cancelled"
        super().cancel()

    def give_up(self, sentence: str) -> None:
        """What it holds is lost, though nobody cancelled. Whoever asks for it is told that sentence."""
        with self._lock:
            if self.state == "done":
                self.error, self.state = WorkerStopped(sentence), "failed"
                self._stop()

    def _begin(self, request: Message) -> None:
        super()._begin(request | {"holds": True})

    def _note_exit(self, message: Message) -> None:
        self.give_up(STOPPED)


class _Question(Task):
    """Work on a thread of a holder's worker."""

    def __init__(self, holder: Holder, work: Work, argument: object) -> None:
        self._holder = holder
        self._number: int | None = None
        super().__init__(work, argument)

    def _serve(self) -> None:
        if self._holder_is_ready():
            super()._serve()

    def _holder_is_ready(self) -> bool:
        self._holder.ended.wait()
        if self._holder.state != "done":
            self._end(WorkerStopped())
        return self.is_active

    def _begin(self, request: Message) -> None:
        assert self._holder.connection
        self._number = self._holder.connection.begin(request, self._receive)

    def _stop(self) -> None:
        if self._holder.connection and self._number is not None and not self.ended.is_set():
            self._holder.connection.send({"cancel": self._number})

    def _end(self, error: ScenarioError | None) -> None:
        if isinstance(error, WorkerStopped):
            error = WorkerStopped(_LET_GO) if self._holder.state == "cancelled" else self._holder.error or error
        super()._end(error)


class _Call(_Question):
    """It is over once it is made."""

    def _launch(self) -> None:
        if self._holder_is_ready():
            self._work()

    def _begin(self, request: Message) -> None:
        super()._begin(request | {"returns": True})


class OnTheSpot:
    """For a thing that is small enough to be asked here. The answers go through JSON, so that they look the same."""

    def __init__(self, held: object) -> None:
        self.held = held

    def call(self, function: Function, argument: object = None) -> Any:
        return _as_sent(function(self.held, _as_sent(argument)))

    def ask(self, work: Work, argument: object = None) -> Task:
        return _Immediate(self.held, work, argument)


class _Immediate(Task):
    def __init__(self, held: object, work: Work, argument: object) -> None:
        super().__init__(work, argument)
        try:
            self.results.extend(map(_as_sent, work(held, _as_sent(argument))))
        except ScenarioError as error:
            self.error = error
        self._end(self.error)

    def _launch(self) -> None:
        """It needs no worker."""


def _as_sent(value: object) -> Any:
    return json.loads(json.dumps(value))
