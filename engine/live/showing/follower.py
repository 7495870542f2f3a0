"""Reads a recording in the background, once for all the tabs that show it, and only while one does."""

import json
import logging
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock, Thread
from time import monotonic, sleep, thread_time
from typing import Any
from uuid import uuid4

from ...charts.chart import gap_shapes
from ...charts.tail import Base, Tail
from ...notation.durations import TICKS_PER_SECOND
from ...notation.errors import ScenarioError
from ...scenario.imported.caveats import caveats
from ...simulation.events import AskPreempted
from ..observed import ObservedCluster, ObservedRun, Waiting
from ..reader import Source

_PAUSE_SECONDS = 0.2
_UNWATCHED_SECONDS = 5
_SILENT_SECONDS = 8
"""A watch writes at least every two."""
_REST_AFTER_A_TAIL, _REST_AFTER_A_BASE, _REST_BEFORE_A_NEEDED_BASE = 5, 9, 1
"""As multiples of the processor time that the work took. They keep the load the same however long the log grows."""


@dataclass(frozen=True)
class View:
    """The recording as far as it has been read."""

    status: dict[str, Any]
    """See `Status` in the player's types.d.ts."""
    base: Base | None = None
    tail: str = "null"
    """As JSON."""
    waiting: list[Waiting] = field(default_factory=list)
    version: str = field(default_factory=lambda: uuid4().hex)


class Follower:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.changes = 0
        """How many objects and changes of them it has read."""
        self._view = View({"state": "reading"})
        self._cluster: ObservedCluster | None = None
        self._tail: Tail | None = None
        self._base: Base | None = None
        self._reading, self._starting = Lock(), Lock()
        self._thread: Thread | None = None
        self._builder: Thread | None = None
        self._built = -1, 0.0, 0.0
        """For the last base: the changes in it, when it was finished, and the seconds that it took."""
        self._asked_at = self._stepped_at = 0.0
        self._was_live, self._failure, self._size = False, "", -1
        self._shown: object = None

    def view(self) -> View:
        """It returns at once. The reading goes on for as long as it is called every few seconds."""
        self._asked_at = monotonic()
        with self._starting:
            if not (self._failure or (self._thread and self._thread.is_alive())):
                self._thread = Thread(target=self._follow, daemon=True)
                self._thread.start()
        view = self._view
        if self._failure:
            return replace(view, status=view.status | {"state": "failed", "why": self._failure})
        if monotonic() - self._stepped_at > _SILENT_SECONDS and view.status["state"] in ("live", "lost"):
            return replace(view, status=view.status | {"state": "reading"})  # No tab has shown it for a while.
        return view

    def waiting_at(self, time: int) -> list[Waiting] | None:
        """`None` while the reader is busy for long."""
        if not self._reading.acquire(timeout=_PAUSE_SECONDS):
            return None
        try:
            return self._cluster.waiting_at(time) if self._cluster else None
        finally:
            self._reading.release()

    def _follow(self) -> None:
        while not self._failure and monotonic() - self._asked_at < _UNWATCHED_SECONDS:
            began = thread_time()
            with self._reading:
                self._guarded(self._step)
            self._stepped_at = monotonic()
            sleep(min(max(_PAUSE_SECONDS, (thread_time() - began) * _REST_AFTER_A_TAIL), 1))

    def _guarded(self, work: Callable[..., None], *arguments: object) -> None:
        """Whatever goes wrong is said on the page, which would otherwise show an old picture as the present."""
        try:
            work(*arguments)
        except ScenarioError as error:
            self._failure = str(error)
        except Exception:
            logging.getLogger(__name__).exception("A recording could not be shown.")
            self._failure = "The recording could not be shown. The server's log has the details."

    def _count(self, *_: object) -> None:
        self.changes += 1

    def _step(self) -> None:
        cluster = self._cluster = self._cluster or ObservedCluster(self.source, listener=self._count)
        is_changed = self._has_grown() and cluster.refresh()
        if cluster.began_at is None and isinstance(self.source, Path) and not cluster.is_stopped:
            self._view = View({"state": "listing"})
            return
        base, state = self._base, self._state(cluster)
        if not is_changed and self._shown == (base, state) and self._built[0] == self.changes:
            return
        run = cluster.run()
        self._tail = self._tail or Tail(run)
        self._tail.read(run)
        tail = self._tail.after(base) if base else None
        self._rebuild_if_due(run, _REST_AFTER_A_BASE if tail else _REST_BEFORE_A_NEEDED_BASE)
        if base and (is_changed or self._shown != (base, state)):
            # Until there is a base that fits, the last tail stays.
            text = json.dumps(tail, separators=(",", ":")) if tail or base != self._view.base else self._view.tail
            self._view = View(_status(cluster, run, state), base, text, cluster.waiting_at(run.end))
            self._shown = base, state

    def _has_grown(self) -> bool:
        """Looking for the end of a gzipped file would unpack all of it. If the file has gone, its reader says so."""
        if not isinstance(self.source, Path):
            return False
        before, self._size = self._size, self.source.stat().st_size if self.source.exists() else -1
        return self._size != before

    def _state(self, cluster: ObservedCluster) -> str:
        if cluster.is_stopped or not isinstance(self.source, Path) or cluster.began_at is None:
            return "recorded"
        age = (datetime.now(UTC) - cluster.began_at).total_seconds() - cluster.end / TICKS_PER_SECOND
        if abs(age) > _SILENT_SECONDS:
            return "silent" if self._was_live else "recorded"
        self._was_live = True
        return "lost" if cluster.gaps and cluster.gaps[-1].end is None else "live"

    def _rebuild_if_due(self, run: ObservedRun, rest: int) -> None:
        if self._builder and self._builder.is_alive():
            return
        changes, finished, seconds = self._built
        if changes != self.changes and monotonic() >= finished + rest * seconds:
            # Meanwhile a preemption could come to name a job that this run does not have.
            still = copy(run)
            still.events = [copy(each) if isinstance(each, AskPreempted) else each for each in run.events]
            self._builder = Thread(target=self._guarded, args=[self._build, still, self.changes], daemon=True)
            self._builder.start()

    def _build(self, run: ObservedRun, changes: int) -> None:
        self._base = Base.of(run)
        self._built = changes, monotonic(), thread_time()


def _status(cluster: ObservedCluster, run: ObservedRun, state: str) -> dict[str, Any]:
    return {
        "state": state,
        "why": cluster.gaps[-1].why if state == "lost" else "",
        "context": cluster.header.context,
        "note": cluster.header.note,
        "beganAt": cluster.began_at and round(cluster.began_at.timestamp() * TICKS_PER_SECOND),
        "end": run.end,
        "gaps": [{"start": gap.start, "end": gap.end, "why": gap.why} for gap in cluster.gaps],
        "shapes": gap_shapes(run),
        "limitations": [*run.limitations, *run.chart_notes, *caveats(run.scenario)],
    }
