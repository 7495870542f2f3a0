"""The server's end of one worker process. `__main__.py` is the other end, and describes the messages."""

import json
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Lock, Thread
from typing import Any

Message = dict[str, Any]
Receiver = Callable[[Message], None]

_ROOT = Path(__file__).parents[2]


class Connection:
    def __init__(self, on_exit: Receiver) -> None:
        command = [sys.executable, "-m", __package__]
        self._process = subprocess.Popen(command, cwd=_ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._numbers, self._writing = count(), Lock()
        self._receivers: dict[int, Receiver] = {}
        self._exit: Message | None = None
        self._on_exit = on_exit
        Thread(target=self._read, daemon=True).start()

    def begin(self, request: Message, receive: Receiver) -> int:
        """Returns the request's number. The last message that `receive` gets has the key "end"."""
        number = next(self._numbers)
        self._receivers[number] = receive
        self.send(request | {"number": number})
        if self._exit and self._receivers.pop(number, None):
            receive(self._exit)
        return number

    def send(self, message: Message) -> None:
        assert self._process.stdin
        line = json.dumps(message).encode() + b"\n"
        with self._writing, suppress(OSError, ValueError):  # The worker is gone, which `_read` reports.
            self._process.stdin.write(line)
            self._process.stdin.flush()

    def close(self) -> None:
        """The worker ends at once."""
        assert self._process.stdin
        with self._writing, suppress(OSError):
            self._process.stdin.close()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                if line.endswith(b"\n"):  # A cancel can cut the last one short.
                    message = json.loads(line)
                    find = self._receivers.pop if "end" in message else self._receivers.__getitem__
                    find(message["number"])(message)
        self._exit = {"end": "crashed" if self._process.wait() else "done"}
        self.close()
        self._on_exit(self._exit)
        for number in list(self._receivers):
            if receive := self._receivers.pop(number, None):
                receive(self._exit)
