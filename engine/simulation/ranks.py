"""The rendezvous of jobs that stop as a whole. Their asks, the ranks, hold room and do no work until all have some."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from ..notation.durations import TICKS_PER_SECOND, ticks
from .causes import ApplicationStopped, RanksJoined, RanksWaiting, RendezvousTimedOut
from .clock import Clock
from .events import Event, Noted
from .state import Application, Ask, JobState

_FIRST_BACKOFF_SECONDS, _LONGEST_BACKOFF_SECONDS = 60, 3600
"""Kueue's defaults for a job whose pods were not all ready in time."""


@dataclass(slots=True, eq=False)
class _Rendezvous:
    application: Application
    since: int
    ranks: list[Ask] = field(default_factory=list)
    size: int = 0

    @property
    def is_over(self) -> bool:
        """Its application has stopped, or was rejected or cancelled."""
        return all(rank.ended for rank in self.ranks)


class Ranks:
    def __init__(
        self,
        clock: Clock,
        log: Callable[[Event], None],
        work: Callable[[Ask], None],
        broken: dict[Application, ApplicationStopped],
    ) -> None:
        """An application that times out is put into `broken`."""
        self._clock = clock
        self._log = log
        self._work = work
        self._broken = broken
        self._open: dict[Application, _Rendezvous] = {}

    def join(self, rank: Ask) -> None:
        application, now = rank.application, self._clock.now
        if (meeting := self._open.get(application)) is None:
            meeting = self._open[application] = _Rendezvous(application, now, size=size_of(application))
            self._clock.at(now).calls.append(partial(self._begin_wait, meeting))
        meeting.ranks.append(rank)
        self._start_if_whole(meeting)

    def cancelled(self, job: JobState) -> None:
        """The other jobs of its application go on without it."""
        for meeting in [each for each in self._open.values() if job in each.application.jobs]:
            meeting.ranks = [rank for rank in meeting.ranks if rank.job is not job]
            meeting.size = size_of(meeting.application)
            if not meeting.is_over:
                self._start_if_whole(meeting)

    def _start_if_whole(self, meeting: _Rendezvous) -> None:
        if len(meeting.ranks) < meeting.size:
            return
        del self._open[meeting.application]
        meeting.application.timeouts = 0
        if waited := (self._clock.now - meeting.since) / TICKS_PER_SECOND:
            cause = RanksJoined(meeting.application.name, meeting.ranks[0].job.spec.name, meeting.size, waited)
            self._log(Noted(self._clock.now, cause))
        for rank in meeting.ranks:
            if not rank.ended:
                self._work(rank)

    def _still_waits(self, meeting: _Rendezvous) -> bool:
        if meeting.application in self._open and meeting.is_over:
            del self._open[meeting.application]
        return meeting.application in self._open

    def _begin_wait(self, meeting: _Rendezvous) -> None:
        """The scheduler has placed all that it can at this instant."""
        if self._still_waits(meeting):
            now, job = self._clock.now, meeting.ranks[0].job.spec.name
            self._log(Noted(now, RanksWaiting(meeting.application.name, job, len(meeting.ranks), meeting.size)))
            specs = (each.spec for each in meeting.application.jobs if each.spec.stops_as_a_whole)
            if timeout := min((spec.rendezvous_timeout for spec in specs if spec.rendezvous_timeout), default=None):
                due = self._clock.at(now + ticks(timeout))
                due.calls.append(partial(self._time_out, meeting, timeout))
                due.awaited_while += (partial(self._still_waits, meeting),)

    def _time_out(self, meeting: _Rendezvous, timeout: float) -> None:
        if not self._still_waits(meeting):
            return
        if self._broken:  # No two real timers end together, so the room of those that stop first is scheduled first.
            self._clock.at(self._clock.now).calls.append(partial(self._time_out, meeting, timeout))
            return
        application, job = meeting.application, meeting.ranks[0].job.spec.name
        backoff = min(_FIRST_BACKOFF_SECONDS * 2**application.timeouts, _LONGEST_BACKOFF_SECONDS)
        application.timeouts += backoff < _LONGEST_BACKOFF_SECONDS
        waited = len(meeting.ranks), meeting.size, timeout, backoff
        cause = RendezvousTimedOut(*waited, application=application.name, job=job, restarts=True)
        self._broken[application] = cause
        del self._open[application]


def size_of(application: Application) -> int:
    return sum(job.spec.count for job in application.jobs if job.spec.stops_as_a_whole and not job.cancelled)
