"""Lists and watches one kind of object, for as long as it takes, and reports what it learns."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import takewhile
from threading import Event
from typing import Any

from ..trimming.kinds import NAMESPACES, Watched
from ..trimming.trimmer import Draft, Trimmer
from .connection import ApiError, Connection

_PAGE = 500


@dataclass(frozen=True)
class Pace:
    """In seconds."""

    watch: int = 30
    """The API server is asked to end each watch after this long, so a connection that outlasts it is dead."""
    silence: float = 40
    first_retry: float = 0.25
    last_retry: float = 4
    absent: float = 15
    """The longest time between looks for a kind that is not installed, or may not be read."""
    settling: float = 1
    """A resumed watch counts as up to date after this long. It first brings what was missed, or says it has expired."""
    patience: float = 30
    """A kind that fails for this long while pods can be read counts as unseen, and no longer holds a gap open."""
    heartbeat: float = 2


@dataclass
class Listed:
    kind: Watched
    drafts: list[Draft]


@dataclass
class Seen:
    draft: Draft
    is_deleted: bool


@dataclass
class Resumed:
    kind: Watched


@dataclass
class Failed:
    kind: Watched
    error: ApiError
    last_heard: int


Report = Listed | Seen | Resumed | Failed


def now() -> int:
    return time.time_ns() // 10**6


def place_of(kind: Watched, version: str, namespace: str) -> tuple[str, dict[str, Any]]:
    """The path and the query of a collection."""
    name = namespace if kind is NAMESPACES else kind.name
    within = f"/namespaces/{namespace}" if namespace and kind.is_namespaced and not kind.name else ""
    path = f"/{'apis' if kind.group else 'api'}/{version}{within}/{kind.plural}"
    return path, {"fieldSelector": f"metadata.name={name}"} if name else {}


@dataclass
class Stream:
    kind: Watched
    namespace: str
    connection: Connection
    trimmer: Trimmer
    pace: Pace
    report: Callable[[Report], None]
    _api_version: str = ""
    _position: str = ""
    """The resourceVersion to go on from. Empty if the objects have to be listed."""
    _last_heard: int = 0
    _failures: int = 0

    def run(self, stop: Event) -> None:
        self._last_heard = now()
        while not stop.is_set():
            began = time.monotonic()
            try:
                self._follow(stop)
            except ApiError as error:
                self.report(Failed(self.kind, error, self._last_heard))
                if error.status not in (0, 401, 429):
                    self._position = ""
                self._failures = 1 if time.monotonic() - began > self.pace.watch else self._failures + 1
                longest = self.pace.absent if error.status in (403, 404) else self.pace.last_retry
                stop.wait(min(self.pace.first_retry * 2 ** min(self._failures - 1, 10), longest))
            else:
                self._failures = 0
                stop.wait(began + self.pace.first_retry - time.monotonic())  # In case a proxy ends every watch at once.

    def _follow(self, stop: Event) -> None:
        position, listed = self._position, None
        if not position:
            position, listed = self._list()
        path, query = place_of(self.kind, self._api_version, self.namespace)
        query |= {"resourceVersion": position, "allowWatchBookmarks": "true", "timeoutSeconds": self.pace.watch}
        opened, is_catching_up = 0, self._failures and not listed
        try:
            with self.connection.watch(path, self.pace.silence, **query) as events:
                self._position, opened = position, now()
                if listed or self._failures:
                    self.report(listed or Resumed(self.kind))
                if listed:
                    self._last_heard, listed = opened, None
                self._pass_on(events, stop)
        except ApiError as error:
            was_current = opened and (not is_catching_up or now() - opened > self.pace.settling * 1000)
            if not error.status and was_current and now() - max(self._last_heard, opened) < self.pace.watch * 1000:
                self._last_heard = now()  # A connection that closes is noticed at once. Until then it was only quiet.
            raise
        self._last_heard = now()

    def _pass_on(self, events: Iterable[dict[str, Any]], stop: Event) -> None:
        for event in takewhile(lambda _: not stop.is_set(), events):
            if event["type"] != "BOOKMARK":
                self.report(Seen(self.trimmer.draft(self.kind, event["object"]), event["type"] == "DELETED"))
            self._position, self._last_heard = event["object"]["metadata"]["resourceVersion"], now()

    def _list(self) -> tuple[str, Listed]:
        """A custom kind need not be in every version of its group. The API server lists the preferred one first."""
        versions = [f"{self.kind.group}/v1".lstrip("/")]
        if self.kind.is_custom:
            group = self.connection.get(f"/apis/{self.kind.group}", self.pace.silence)
            versions = [each["groupVersion"] for each in group["versions"]]
        for self._api_version in versions:
            try:
                return self._list_pages()
            except ApiError as error:
                if error.status != 404:
                    raise
        raise ApiError(404, "")

    def _list_pages(self) -> tuple[str, Listed]:
        path, query = place_of(self.kind, self._api_version, self.namespace)
        drafts: list[Draft] = []
        while True:
            page = self.connection.get(path, self.pace.silence, limit=_PAGE, **query)
            items = ({"apiVersion": self._api_version} | item for item in page.get("items") or ())
            drafts += (self.trimmer.draft(self.kind, item) for item in items)
            if not page["metadata"].get("continue"):
                return page["metadata"]["resourceVersion"], Listed(self.kind, drafts)
            query["continue"] = page["metadata"]["continue"]
