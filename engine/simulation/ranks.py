"""The rendezvous of jobs that stop as a whole. Their asks, the ranks, hold room and do no work until all have some."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from ..scenario.durations import TICKS_PER_SECOND, ticks
from .causes import RanksJoined, RanksWaiting
from .clock import Clock
from .deadlocks import WayOut, way_out_of_deadlock
from .events import Event, Noted
from .policies import Scheduler
from .state import Application, Ask, JobState

RENDEZVOUS_TICKS = ticks(30 * 60)
"""How long ranks wait before others that wait give way to them."""
_MOST_TRIES = 2
"""One for room on nodes, and one for room under a queue's max."""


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

    def pending(self) -> list[Ask]:
        asks = self.application.asks or ()
        return [ask for ask in asks if ask.job.spec.stops_as_a_whole and not (ask.node or ask.ended)]


class Ranks:
    def __init__(
        self,
        clock: Clock,
        scheduler: Scheduler,
        log: Callable[[Event], None],
        work: Callable[[Ask], None],
        give_way: Callable[[Ask, Application, float], None],
    ) -> None:
        self._clock = clock
        self._scheduler = scheduler
        self._log = log
        self._work = work
        self._give_way = give_way
        self._open: dict[Application, _Rendezvous] = {}
        """The longest waiting first."""
        self._tries = Counter[str]()
        """How often others have given way to each application, since any last became whole."""

    def join(self, rank: Ask) -> None:
        application, now = rank.application, self._clock.now
        if (meeting := self._open.get(application)) is None:
            meeting = self._open[application] = _Rendezvous(application, now, size=_size(application))
            self._clock.at(now).calls.append(partial(self._begin_wait, meeting))
        meeting.ranks.append(rank)
        self._start_if_whole(meeting)

    def cancelled(self, job: JobState) -> None:
        """The other jobs of its application go on without it."""
        for meeting in [each for each in self._open.values() if job in each.application.jobs]:
            meeting.ranks = [rank for rank in meeting.ranks if rank.job is not job]
            meeting.size = _size(meeting.application)
            if not meeting.is_over:
                self._start_if_whole(meeting)

    def _start_if_whole(self, meeting: _Rendezvous) -> None:
        if len(meeting.ranks) < meeting.size:
            return
        del self._open[meeting.application]
        self._tries.clear()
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
            self._time_out_later(meeting)

    def _time_out_later(self, meeting: _Rendezvous) -> None:
        due = self._clock.at(self._clock.now + RENDEZVOUS_TICKS)
        due.calls.append(partial(self._time_out, meeting))
        due.awaited_while += (lambda: self._still_waits(meeting) and self._way_out(meeting) is not None,)

    def _time_out(self, meeting: _Rendezvous) -> None:
        """Applications can each hold what the others lack. Real ones time out and retry until one gets through."""
        if not self._still_waits(meeting):
            return
        if way_out := self._way_out(meeting):
            self._tries[meeting.application.name] += 1
            for other in way_out.giving_way:
                waited = (self._clock.now - self._open.pop(other.application).since) / TICKS_PER_SECOND
                self._give_way(other, meeting.application, waited)
            self._scheduler.room_handed_over(way_out.places)
        self._time_out_later(meeting)

    def _way_out(self, meeting: _Rendezvous) -> WayOut | None:
        others = [each.ranks for each in reversed(self._open.values()) if each is not meeting and not each.is_over]
        if not others or self._tries[meeting.application.name] >= _MOST_TRIES:
            return None
        pending = meeting.pending()
        return way_out_of_deadlock(pending, others) if len(meeting.ranks) + len(pending) == meeting.size else None


def _size(application: Application) -> int:
    return sum(job.spec.count for job in application.jobs if job.spec.stops_as_a_whole and not job.cancelled)
