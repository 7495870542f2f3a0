"""Turns the streams' reports into a recording's entries, and knows when the recording is up to date."""

from collections.abc import Callable
from contextlib import suppress
from math import inf
from queue import Empty, Queue
from threading import Event, Thread

from ...notation.phrases import counted
from ...version import VERSION
from ..entries import Alive, Deleted, Lost, Started, Stopped, Synced, Unseen, kind_of
from ..limitations import unseen_sentences
from ..trimming.kinds import NODES, PODS, Watched, watched_kinds
from ..trimming.names import Names
from ..trimming.trimmer import Trimmer
from ..writer import Writer
from .connection import Connection
from .streams import Failed, Listed, Pace, Report, Resumed, Seen, Stream, now

_MOST_REPORTS_WAITING = 10_000
_TICK_SECONDS = 0.1


class Recorder:
    def __init__(self, writer: Writer, names: Names, say: Callable[[str], None], pace: Pace) -> None:
        self._writer, self._say, self._pace = writer, say, pace
        self._trimmer = Trimmer(names)
        self._behind = dict.fromkeys(watched_kinds(), inf)
        """The kinds that are out of date, each with the time from which it no longer will be."""
        self._failing: dict[Watched, tuple[int, str]] = {}
        """Since when, and why."""
        self._listed: set[Watched] = set()
        self._unseen: dict[str, str] = {}
        self._told_unseen: dict[str, str] | None = None
        self._is_synced = self._has_been_synced = False
        self._ticked_at = self._beaten_at = self._pods_behind_at = self._lost_since = now()

    def run(self, connection: Connection, namespace: str, stop: Event) -> None:
        """Until `stop` is set. Raises `ScenarioError` and `OSError` if the file can take no more."""
        reports: Queue[Report | Exception] = Queue(_MOST_REPORTS_WAITING)

        def follow(kind: Watched) -> None:
            try:
                Stream(kind, namespace, connection, self._trimmer, self._pace, reports.put).run(stop)
            except Exception as error:  # Or the recording would go on without this kind, and not say so.
                reports.put(error)

        self._writer.write(Started(now(), VERSION))
        for kind in watched_kinds():
            Thread(target=follow, args=[kind], daemon=True).start()
        try:
            while not stop.is_set():
                with suppress(Empty):
                    if isinstance(report := reports.get(timeout=_TICK_SECONDS), Exception):
                        raise report
                    self._notice_pause()
                    self._take(report)
                    self._ticked_at = now()
                self._tick(is_idle=reports.empty())
            self._writer.write(Stopped(now()))
        finally:
            stop.set()

    def _take(self, report: Report) -> None:
        match report:
            case Seen(draft=draft):
                for document in self._trimmer.take([draft]):  # Even a deleted object's last state is news.
                    self._writer.put(now(), document)
                if report.is_deleted:
                    self._trimmer.forget(draft.key)
                    self._writer.write(Deleted(now(), self._trimmer.recorded_key(draft)))
            case Listed(kind=kind):
                self._replace(report)
                self._recover(kind, now())
            case Resumed(kind=kind):
                self._recover(kind, now() + self._pace.settling * 1000)
            case Failed():
                self._fail(report)

    def _replace(self, listed: Listed) -> None:
        """The objects that have gone are removed first, so that their room is free for the new ones."""
        time, kind = now(), listed.kind
        self._listed.add(kind)
        self._trimmer.forget_kind(kind)
        if known := [key for key in self._writer.objects if kind.covers(key)]:
            present = set(map(self._trimmer.recorded_key, listed.drafts))
            for key in (key for key in known if key not in present):
                self._writer.write(Deleted(time, key))
        for document in self._trimmer.take(listed.drafts):
            self._writer.put(time, document)

    def _recover(self, kind: Watched, at: float) -> None:
        self._failing.pop(kind, None)
        self._unseen.pop(kind.title, None)
        if kind in self._behind:
            self._behind[kind] = at

    def _fail(self, failed: Failed) -> None:
        """An API server that is starting can refuse what it will soon allow, so a refusal is final only at first."""
        kind, error = failed.kind, failed.error
        if kind.title in self._unseen or (error.status == 404 and kind.is_custom):
            if error.status == 404 and kind not in self._listed:
                self._replace(Listed(kind, []))
            self._behind.pop(kind, None)
        elif error.status in (403, 404) and kind not in self._listed and kind is not PODS:
            self._replace(Listed(kind, []))
            self._give_up(kind, error.why)
        elif kind in self._behind or self._holds_any(kind) or not kind.is_custom:
            self._failing[kind] = self._failing.get(kind, (now(),))[0], error.why
            self._behind[kind] = inf
            self._lose(failed.last_heard, error.why, error.detail)

    def _holds_any(self, kind: Watched) -> bool:
        return any(map(kind.covers, self._writer.objects))

    def _give_up(self, kind: Watched, why: str) -> None:
        self._unseen[kind.title] = why
        self._behind.pop(kind, None)
        self._failing.pop(kind, None)

    def _lose(self, since: int, why: str, detail: str = "") -> None:
        if self._is_synced:
            self._say(f"The recording has a gap, because {why}. Trying again. {detail}".strip())
        if self._is_synced or (self._has_been_synced and since < self._lost_since):
            self._writer.write(Lost(now(), since, why))
            self._is_synced, self._lost_since = False, since

    def _notice_pause(self) -> None:
        if now() - self._ticked_at > self._pace.patience * 1000:
            self._lose(self._ticked_at, "the watch was paused, as when a laptop sleeps")
            self._behind.setdefault(PODS, now() + self._pace.settling * 1000)

    def _tick(self, is_idle: bool) -> None:
        self._notice_pause()
        time = self._ticked_at = now()
        if PODS in self._behind:
            self._pods_behind_at = time
        for kind, (since, why) in list(self._failing.items()):
            if time - max(since, self._pods_behind_at) > self._pace.patience * 1000:
                self._give_up(kind, why)
        self._behind = {kind: until for kind, until in self._behind.items() if until > time}
        if not self._behind:
            self._catch_up(time)
        if is_due := time - self._beaten_at >= self._pace.heartbeat * 1000:
            self._writer.write(Alive(time))
            self._beaten_at = time
        if is_idle or is_due:
            self._writer.flush()

    def _catch_up(self, time: int) -> None:
        if self._unseen != self._told_unseen:
            self._told_unseen = dict(sorted(self._unseen.items()))
            self._writer.write(Unseen(time, self._told_unseen))
            for sentence in unseen_sentences(self._told_unseen):
                self._say(sentence)
        if not self._is_synced:
            self._writer.write(Synced(time))
            self._writer.flush()
            kinds = list(map(kind_of, self._writer.objects))
            counts = f"{counted(kinds.count(NODES.kind), 'node')} and {counted(kinds.count(PODS.kind), 'pod')}"
            self._say(f"The recording is up to date{' again' if self._has_been_synced else ''}, with {counts}.")
            self._is_synced = self._has_been_synced = True
