"""Showing a recording in the player as it grows. `LiveRequest` and `LiveReply` in its types.d.ts describe the data."""

import json
from collections.abc import Mapping
from typing import Any

from ..live.serving import OpenRecording
from ..live.showing.follower import View, follower_of
from ..live.showing.pending import pending_list
from ..live.showing.what_if import order_for, stream_moment
from ..notation.errors import ScenarioError
from ..scenario.checks.validation import from_data
from ..scenario.model.scenario import Scenario
from ..worker import Task, Tasks

__all__ = ["Viewer"]

_QUICK_CHANGES = 1000
"""A recording of more is read again by a worker, when one of its moments is wanted."""
_TASK = "moment"


class Viewer:
    """One tab's dealings with one recording."""

    def __init__(self, recording: OpenRecording, tasks: Tasks) -> None:
        self.recording, self._tasks, self._follower = recording, tasks, follower_of(recording)
        self._wanted: tuple[int, str] | None = None
        self._task: Task | None = None
        self._results: list[dict[str, Any]] = []
        self._failure = ""

    def reply(self, request: Mapping[str, Any]) -> bytes:
        """Two lines of JSON, the second being the tail, and then the base. It leaves out what the player has."""
        view = self._follower.view()
        reply = {"identity": self.recording.identity, "serial": request.get("serial"), "status": view.status}
        if not (view.base and request):
            return f"{json.dumps(reply)}\nnull\n".encode()
        digest = view.base.recording.digest
        is_sent = bool(request["wantsRun"]) and request["version"] != view.version
        reply |= {"version": view.version if is_sent else None, "digest": digest, **self._pending(view, request)}
        packed = view.base.recording.packed if is_sent and request["digest"] != digest else b""
        return f"{json.dumps(reply)}\n{view.tail if is_sent else 'null'}\n".encode() + packed

    def what_if(self) -> Scenario | None:
        """The scenario of the moment that was last asked about, once it is ready."""
        return (data := self._result("scenario")) and from_data(data)

    def _pending(self, view: View, request: Mapping[str, Any]) -> dict[str, Any]:
        words, time = str(request["words"]), request["time"]
        time = None if time is None else min(max(int(time), 0), view.status["end"])
        waiting = view.waiting if time is None else self._follower.waiting_at(time)
        is_wanted = waiting or request["whatIf"] or self._wanted == (time, words)  # A busy reader must not end it.
        self._work_on((time, words) if time is not None and is_wanted else None)
        is_working = waiting is None or bool(self._task and self._task.is_active)  # First, or a result could be missed.
        return {
            "time": request["time"],
            "pending": None if waiting is None else pending_list(waiting, words),
            "answers": self._result("answers"),
            "working": is_working,
            "failure": self._task.failure if self._task else self._failure,
        }

    def _work_on(self, wanted: tuple[int, str] | None) -> None:
        if wanted == self._wanted:
            return
        self._tasks.drop(_TASK)
        self._wanted, self._task, self._results, self._failure = None, None, [], ""
        if wanted and self._follower.changes > _QUICK_CHANGES:
            self._task = self._tasks.start(_TASK, stream_moment, order_for(self.recording.source, *wanted))
            self._results = self._task.results
        elif wanted:
            try:
                self._results = list(stream_moment(order_for(self.recording.source, *wanted)))
            except ScenarioError as error:
                self._failure = str(error)
        self._wanted = wanted

    def _result(self, name: str) -> Any:
        return next((each[name] for each in self._results[:] if name in each), None)
