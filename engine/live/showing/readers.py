"""Where a recording's `Follower` lives, and what the Live page asks it. A large or growing one is read by a worker."""

from base64 import b64decode, b64encode
from collections.abc import Generator, Mapping
from pathlib import Path
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary, finalize

from ...shipped_data import DATA
from ...worker import Holder, Host, OnTheSpot, WorkerStopped
from ..reader import Source
from ..serving import OpenRecording
from .follower import Follower
from .pending import pending_list

_SMALL_BYTES = 32 * 2**10
"""Even gzipped, a moment of so much is imported in half a second."""


class Reader:
    """Its worker lasts for as long as it does."""

    def __init__(self, source: Source) -> None:
        self._holder = None if _is_small(source) else Holder(_hold_a_follower, _as_data(source))
        self.host: Host = self._holder or OnTheSpot(Follower(source))
        if self._holder:
            finalize(self, self._holder.cancel)

    @property
    def failure(self) -> str:
        return self._holder.failure if self._holder else ""

    def look(self, request: Mapping[str, Any]) -> dict[str, Any]:
        """The answer of `_look`, or only a status while there is no follower to ask."""
        if self._holder and self._holder.is_active:
            return {"status": {"state": "reading"}}
        try:
            return dict(self.host.call(_look, request))
        except WorkerStopped as error:
            return {"status": {"state": "failed", "why": str(error)}}


def _is_small(source: Source) -> bool:
    """Any file but a shipped one may be growing."""
    return source.is_relative_to(DATA) if isinstance(source, Path) else len(source) <= _SMALL_BYTES


def _as_data(source: Source) -> dict[str, str]:
    return {"path": str(source.resolve())} if isinstance(source, Path) else {"file": b64encode(source).decode()}


def _hold_a_follower(source: Mapping[str, str]) -> Generator[None, None, Follower]:
    yield from ()
    return Follower(Path(source["path"]) if "path" in source else b64decode(source["file"]))


def _look(follower: Follower, request: Mapping[str, Any]) -> dict[str, Any]:
    """It leaves out the tail and the base if the player has them. `pending` is None while the follower is busy."""
    view = follower.view()
    if not (view.base and request):
        return {"status": view.status}
    time = None if request["time"] is None else min(max(int(request["time"]), 0), view.status["end"])
    waiting = view.waiting if time is None else follower.waiting_at(time)
    recording, is_sent = view.base.recording, bool(request["wantsRun"]) and request["version"] != view.version
    return {
        "status": view.status,
        "version": view.version if is_sent else None,
        "digest": recording.digest,
        "tail": view.tail if is_sent else "null",
        "base": b64encode(recording.packed).decode() if is_sent and request["digest"] != recording.digest else "",
        "time": time,
        "is_any_waiting": bool(waiting),
        "pending": None if waiting is None else pending_list(waiting, str(request["words"])),
    }


_of_files: dict[str, Reader] = {}
_of_uploads = WeakValueDictionary[str, Reader]()
_one_at_a_time = Lock()


def reader_of(recording: OpenRecording) -> Reader:
    """An upload's lasts while some caller keeps it. A file's stays, so that a reload does not read it all again."""
    readers = _of_files if isinstance(recording.source, Path) else _of_uploads
    with _one_at_a_time:
        reader = readers.get(recording.identity)
        if reader is None or reader.failure:
            reader = readers[recording.identity] = Reader(recording.source)
        return reader
