"""The rendezvous of jobs that stop as a whole. Their asks, the ranks, hold room and do no work until all have some."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from ..notation.durations import TICKS_PER_SECOND, ticks
from .causes import ApplicationStopped, RanksJoined, RanksWaiting, RendezvousTimedOut
from .clock import Agenda
from .events import Noted
from .log import ClusterLog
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


@dataclass
class RendezvousTracker:
    _agenda: Agenda
    _log: ClusterLog
    _begin_work: Callable[[Ask], None]
    _applications_to_stop: dict[Application, ApplicationStopped]
    """An application whose rendezvous times out is added to it."""
    _open: dict[Application, _Rendezvous] = field(default_factory=dict)

    def join(self, rank: Ask) -> None:
        application, now = rank.application, self._agenda.clock.now
        if (rendezvous := self._open.get(application)) is None:
            rendezvous = self._open[application] = _Rendezvous(application, now, size=size_of(application))
            self._agenda.at(now).calls.append(partial(self._begin_wait, rendezvous))
        rendezvous.ranks.append(rank)
        self._start_if_complete(rendezvous)

    def cancelled(self, job: JobState) -> None:
        """The other jobs of its application go on without it."""
        for rendezvous in [each for each in self._open.values() if job in each.application.jobs]:
            rendezvous.ranks = [rank for rank in rendezvous.ranks if rank.job.listed is not job]
            rendezvous.size = size_of(rendezvous.application)
            if not rendezvous.is_over:
                self._start_if_complete(rendezvous)

    def _start_if_complete(self, rendezvous: _Rendezvous) -> None:
        if len(rendezvous.ranks) < rendezvous.size:
            return
        del self._open[rendezvous.application]
        rendezvous.application.timeouts = 0
        if waited := (self._agenda.clock.now - rendezvous.since) / TICKS_PER_SECOND:
            cause = RanksJoined(rendezvous.application.name, rendezvous.ranks[0].job.spec.name, rendezvous.size, waited)
            self._log.record(Noted(self._agenda.clock.now, cause))
        for rank in rendezvous.ranks:
            if not rank.ended:
                self._begin_work(rank)

    def _still_waits(self, rendezvous: _Rendezvous) -> bool:
        if rendezvous.application in self._open and rendezvous.is_over:
            del self._open[rendezvous.application]
        return rendezvous.application in self._open

    def _begin_wait(self, rendezvous: _Rendezvous) -> None:
        """Called once the scheduler has placed all that it can at this instant."""
        if self._still_waits(rendezvous):
            now, job = self._agenda.clock.now, rendezvous.ranks[0].job.spec.name
            cause = RanksWaiting(rendezvous.application.name, job, len(rendezvous.ranks), rendezvous.size)
            self._log.record(Noted(now, cause))
            specs = (each.spec for each in rendezvous.application.jobs if each.spec.stops_as_a_whole)
            if timeout := min((spec.rendezvous_timeout for spec in specs if spec.rendezvous_timeout), default=None):
                due = self._agenda.at(now + ticks(timeout))
                due.calls.append(partial(self._time_out, rendezvous, timeout))
                due.awaited_while += (partial(self._still_waits, rendezvous),)

    def _time_out(self, rendezvous: _Rendezvous, timeout: float) -> None:
        if not self._still_waits(rendezvous):
            return
        if self._applications_to_stop:
            # Real timers never end together, so the room that the first job frees is handed out before the next stops.
            self._agenda.at(self._agenda.clock.now).calls.append(partial(self._time_out, rendezvous, timeout))
            return
        application, job = rendezvous.application, rendezvous.ranks[0].job.spec.name
        backoff = min(_FIRST_BACKOFF_SECONDS * 2**application.timeouts, _LONGEST_BACKOFF_SECONDS)
        application.timeouts += backoff < _LONGEST_BACKOFF_SECONDS
        waited = len(rendezvous.ranks), rendezvous.size, timeout, backoff
        cause = RendezvousTimedOut(*waited, application=application.name, job=job, restarts=True)
        self._applications_to_stop[application] = cause
        del self._open[application]


def size_of(application: Application) -> int:
    return sum(job.spec.count for job in application.jobs if job.spec.stops_as_a_whole and not job.cancelled)
