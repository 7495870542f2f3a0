"""Calling a function in a worker, when its arguments or its result are too large for a line of JSON."""

import pickle
import shutil
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from queue import SimpleQueue
from tempfile import mkdtemp
from threading import Thread
from typing import Any, Generic, TypeVar

from ..notation.errors import Problem, ScenarioError, refuse
from ..worker import Task, Tasks

__all__ = ["Call"]

_Result = TypeVar("_Result")
_REQUEST, _OUTCOME = "request", "outcome"


class Call(Generic[_Result]):
    """Both travel as pickles, in a folder that only the server's user can open and that goes with this object."""

    def __init__(self, tasks: Tasks, name: str, function: Callable[..., _Result], has_steps: bool = False) -> None:
        """A function that `has_steps` takes `tell`, and calls it with its share done and its next step.

        Raises `ScenarioError`.
        """
        try:
            self._folder = Path(mkdtemp(prefix="scalescope-"))
            weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
            _write(self._folder / _REQUEST, (function, has_steps))
        except OSError as error:
            message = f"The server cannot write a temporary file: {error.strerror}."
            raise refuse("", f"{message} Free some space there, or use the scalescope command.") from None
        self.task = tasks.start(name, make_call, str(self._folder))
        Thread(target=_remove_unless_done, args=(self.task, self._folder), daemon=True).start()

    @property
    def progress(self) -> tuple[float, str]:
        share, step = self.task.results[-1] if self.task.results else (0.0, "")
        return share, step

    def result(self) -> _Result:
        """Once the task is done. Raises the function's own `ScenarioError`."""
        result, problems = self._outcome
        if problems:
            raise ScenarioError(problems)
        return result

    @cached_property
    def _outcome(self) -> tuple[_Result, tuple[Problem, ...]]:
        outcome: tuple[_Result, tuple[Problem, ...]] = _take(self._folder / _OUTCOME)
        return outcome


def _remove_unless_done(task: Task, folder: Path) -> None:
    """The page keeps a call that was cancelled or has failed, and its worker may never have taken the files."""
    task.ended.wait()
    if task.state != "done":
        shutil.rmtree(folder, ignore_errors=True)


def make_call(folder: str) -> Iterator[tuple[float, str]]:
    function, has_steps = _take(Path(folder, _REQUEST))
    steps: SimpleQueue[tuple[float, str] | None] = SimpleQueue()
    with ThreadPoolExecutor(1) as thread:
        called = thread.submit(partial(function, tell=lambda *step: steps.put(step)) if has_steps else function)
        called.add_done_callback(lambda _: steps.put(None))
        yield from iter(steps.get, None)
    try:
        outcome: object = called.result(), ()
    except ScenarioError as error:
        outcome = None, error.problems
    _write(Path(folder, _OUTCOME), outcome)


def _write(path: Path, content: object) -> None:
    with path.open("wb") as file:
        pickle.dump(content, file, pickle.HIGHEST_PROTOCOL)


def _take(path: Path) -> Any:
    """A dump holds pods' environment variables, so it stays on the disk no longer than it must."""
    with path.open("rb") as file:
        content = pickle.load(file)
    path.unlink()
    return content
