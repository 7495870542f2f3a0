"""A worker process. It reads requests and writes messages, each a line of JSON with the request's number.

A request names a function and its argument. Its messages are each "result", perhaps a "refusal", and at last the "end".
If the first request "holds", the worker keeps what its function returns, and gives that to the functions of later
requests, each on a thread that a "cancel" interrupts. The worker ends, with any processes that it started, as soon as
its standard input closes: on a cancel, or because the server is gone.
"""

import ctypes
import json
import multiprocessing
import os
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from importlib import import_module
from threading import Lock, Thread, get_ident
from typing import IO, Any

from ..notation.errors import ScenarioError
from ..process import collect_garbage_seldom

_NICENESS = int(os.environ.get("SCALESCOPE_WORKER_NICENESS", "10"))
"""The server comes first, so that pages answer while workers fill every core. The tests set it to 0."""


class _Cancelled(BaseException):
    """Like KeyboardInterrupt, it can arrive between any two steps of a function."""


class _Worker:
    def __init__(self, requests: IO[bytes], messages: IO[bytes]) -> None:
        self._requests, self._messages = requests, messages
        self._held: object = None
        self._threads: dict[int, int | None] = {}
        """For each request that is wanted: its thread, once that may be interrupted."""
        self._interrupting = Lock()

    def serve(self) -> None:
        request = json.loads(self._requests.readline())
        listener = Thread(target=self._listen, daemon=True)
        listener.start()
        try:
            self._held = self._send_all(request, _function(request)(request["argument"]))
        except ScenarioError as error:
            self._refuse(request, error)
            return
        if request.get("holds"):
            self._send(request, end="done")
            listener.join()

    def _listen(self) -> None:
        for line in self._requests:
            if "cancel" in (request := json.loads(line)):
                self._interrupt(request["cancel"])
            else:
                self._threads[request["number"]] = None
                Thread(target=self._answer, args=[request], daemon=True).start()
        for child in multiprocessing.active_children():
            child.kill()
            child.join()
        os._exit(1)

    def _interrupt(self, number: int) -> None:
        with self._interrupting:
            if thread := self._threads.pop(number, None):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Cancelled))

    def _answer(self, request: dict[str, Any]) -> None:
        end = "done"
        with suppress(_Cancelled):
            try:
                self._call(request)
            except ScenarioError as error:
                self._refuse(request, error)
            except Exception:
                traceback.print_exc()
                end = "crashed"
        self._send(request, end=end)

    def _call(self, request: dict[str, Any]) -> None:
        number = request["number"]
        try:
            function = _function(request)  # An import that was interrupted would leave its library half loaded.
            with self._interrupting:
                if number not in self._threads:
                    return
                self._threads[number] = get_ident()
            outcome = function(self._held, request["argument"])
            self._send_all(request, [outcome] if request.get("returns") else outcome)
        finally:
            with self._interrupting:
                self._threads.pop(number, None)

    def _send_all(self, request: dict[str, Any], results: Any) -> object:
        """Returns what the generator returns."""
        remaining: Iterator[object] = iter(results)
        while True:
            try:
                result = next(remaining)
            except StopIteration as stop:
                return stop.value
            self._send(request, result=result)

    def _refuse(self, request: dict[str, Any], error: ScenarioError) -> None:
        self._send(request, refusal=[asdict(problem) for problem in error.problems])

    def _send(self, request: dict[str, Any], **message: object) -> None:
        # In one write, which neither another thread nor an interruption can cut in two.
        self._messages.write(json.dumps({"number": request["number"], **message}).encode() + b"\n")
        self._messages.flush()


def _function(request: dict[str, Any]) -> Any:
    return getattr(import_module(request["module"]), request["function"])


def main() -> None:
    collect_garbage_seldom()
    if sys.platform != "win32":
        os.nice(_NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, whose end closes the input.
    sys.stdout = sys.stderr
    # Not sys.stdin, whose lock a forked child would inherit while it is held.
    _Worker(os.fdopen(0, "rb", closefd=False), os.fdopen(1, "wb", closefd=False)).serve()


if __name__ == "__main__":
    main()
