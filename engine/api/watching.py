"""Showing a recording in the player as it grows. `LiveRequest` and `LiveReply` in its types.d.ts describe the data."""

import json
from base64 import b64decode
from collections.abc import Mapping
from typing import Any

from ..live.serving import OpenRecording
from ..live.showing.readers import reader_of
from ..live.showing.what_if import stream_moment
from ..scenario.checks.validation import from_data
from ..scenario.model.scenario import Scenario
from ..worker import Task, Tasks

__all__ = ["Viewer"]

_TASK = "moment"


class Viewer:
    """One tab's dealings with one recording."""

    def __init__(self, recording: OpenRecording, tasks: Tasks) -> None:
        self.recording, self._tasks, self._reader = recording, tasks, reader_of(recording)
        self._task: Task | None = None

    def reply(self, request: Mapping[str, Any]) -> bytes:
        """Two lines of JSON, the second being the tail, and then the base. It leaves out what the player has."""
        seen = self._reader.look(request)
        reply = {"identity": self.recording.identity, "serial": request.get("serial"), "status": seen["status"]}
        if "digest" not in seen:
            return f"{json.dumps(reply)}\nnull\n".encode()
        reply |= {"version": seen["version"], "digest": seen["digest"], **self._pending(seen, request)}
        return f"{json.dumps(reply)}\n{seen['tail']}\n".encode() + b64decode(seen["base"])

    def what_if(self) -> Scenario | None:
        """The scenario of the moment that was last asked about, once it is ready."""
        return (data := self._result("scenario")) and from_data(data)

    def _pending(self, seen: Mapping[str, Any], request: Mapping[str, Any]) -> dict[str, Any]:
        order = {"time": seen["time"], "words": str(request["words"])}
        is_begun = self._task and self._task.argument == order  # A busy reader must not end it.
        if seen["time"] is not None and (seen["is_any_waiting"] or request["whatIf"] or is_begun):
            self._task = self._tasks.keep(_TASK, stream_moment, order, self._reader.host)
        else:
            self._tasks.drop(_TASK)
            self._task = None
        # First, or a result could be missed.
        is_working = seen["pending"] is None or bool(self._task and self._task.is_active)
        return {
            "time": request["time"],
            "pending": seen["pending"],
            "answers": self._result("answers"),
            "working": is_working,
            "failure": self._task.failure if self._task else "",
        }

    def _result(self, name: str) -> Any:
        return next((each[name] for each in self._task.results[:] if name in each), None) if self._task else None
