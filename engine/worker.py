"""The dashboard's long work. Each task runs in a worker process, so it can be cancelled and gives its memory back.

A worker reads a line of JSON that names a function and its argument, and writes a line for each result. It ends, with
any processes that it started, as soon as its standard input closes: on a cancel, or because the server is gone.
"""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from threading import BoundedSemaphore, Lock, Thread
from typing import Any, Literal

from .notation.errors import ScenarioError
from .process import collect_garbage_seldom

Work = Callable[[Any], Iterable[Any]]
"""A top-level generator function. Its argument and its results travel as JSON."""

_ROOT = Path(__file__).parents[1]
_WORKERS = BoundedSemaphore(2 * (os.cpu_count() or 1))
"""Shared by all visitors. Twice the cores, so that one long sweep does not hold up everybody's fixes."""
_NICENESS = int(os.environ.get("SCALESCOPE_WORKER_NICENESS", "10"))
"""The server comes first, so that pages answer while workers fill every core. The tests set it to 0."""


class Task:
    """One piece of work, as the server sees it."""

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
        request = {"module": self.work.__module__, "function": self.work.__name__, "argument": self.argument}
        with self._lock:
            if not self.is_active:
                return None
            command = [sys.executable, "-m", __name__]
            self._process = subprocess.Popen(command, cwd=_ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self.state = "running"
            assert self._process.stdin
            with suppress(BrokenPipeError):
                self._process.stdin.write(json.dumps(request).encode() + b"\n")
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


class Tasks:
    """One visitor's tasks, by name."""

    def __init__(self) -> None:
        self._tasks: dict[str, Task] = {}

    def start(self, name: str, work: Work, argument: object) -> Task:
        """It replaces the task of that name, and cancels it."""
        self.drop(name)
        task = self._tasks[name] = Task(work, argument)
        return task

    def keep(self, name: str, work: Work, argument: object) -> Task:
        """For a page to call each time that it is drawn: it starts again only if the work or the argument changed."""
        task = self._tasks.get(name)
        return task if task and (task.work, task.argument) == (work, argument) else self.start(name, work, argument)

    def drop(self, name: str) -> None:
        if task := self._tasks.pop(name, None):
            task.cancel()

    def cancel_all(self) -> None:
        for task in list(self._tasks.values()):
            task.cancel()


def _end_with_input() -> None:
    # Not sys.stdin, whose lock a forked child would inherit while it is held.
    while os.read(0, 1):
        pass
    for child in multiprocessing.active_children():
        child.kill()
        child.join()
    os._exit(1)


def main() -> None:
    collect_garbage_seldom()
    if sys.platform != "win32":
        os.nice(_NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, whose end closes the input.
    request = json.loads(sys.stdin.buffer.readline())
    Thread(target=_end_with_input, daemon=True).start()
    results, sys.stdout = sys.stdout, sys.stderr
    function = getattr(import_module(request["module"]), request["function"])
    try:
        for result in function(request["argument"]):
            print(json.dumps({"result": result}), file=results, flush=True)
    except ScenarioError as error:
        print(json.dumps({"refusal": str(error)}), file=results, flush=True)


if __name__ == "__main__":
    main()
