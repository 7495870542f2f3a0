"""The rendezvous of jobs that stop as a whole. Their asks, the ranks, hold room and do no work until all have some."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from ..scenario.durations import TICKS_PER_SECOND, ticks
from .causes import RanksJoined, RanksWaiting
from .clock import Clock
from .events import Event, Noted
from .state import Application, Ask, JobState

RENDEZVOUS_TICKS = ticks(30 * 60)
"""How long ranks wait before they give their room to an application that has waited longer."""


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
        log: Callable[[Event], None],
        work: Callable[[Ask], None],
        give_way: Callable[[Ask, Application, float], None],
    ) -> None:
        self._clock = clock
        self._log = log
        self._work = work
        self._give_way = give_way
        self._open: dict[Application, _Rendezvous] = {}
        """The longest waiting first."""
        self._started = 0
        """How many applications have become whole."""
        self._given: set[tuple[str, str, int, int]] = set()
        """Who gave way to whom, with how much had been achieved. What did not help is not done again."""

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
        self._started += 1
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
        due.awaited_while.append(lambda: self._still_waits(meeting) and self._earlier_rival(meeting) is not None)

    def _time_out(self, meeting: _Rendezvous) -> None:
        """Two applications can each hold what the other lacks. Real ones time out and are submitted again."""
        if not self._still_waits(meeting):
            return
        if rival := self._earlier_rival(meeting):
            self._given.add(self._standing(meeting, rival))
            del self._open[meeting.application]
            self._give_way(meeting.ranks[0], rival.application, (self._clock.now - meeting.since) / TICKS_PER_SECOND)
        else:
            self._time_out_later(meeting)

    def _earlier_rival(self, meeting: _Rendezvous) -> _Rendezvous | None:
        """One that has waited longer, for room in a pool where this one holds some."""
        pools = {rank.node.pool for rank in meeting.ranks if rank.node}
        for other in self._open.values():
            if other is meeting:
                break
            if self._standing(meeting, other) not in self._given and not (
                other.is_over or all(pools.isdisjoint(ask.shape.pools) for ask in other.pending())
            ):
                return other
        return None

    def _standing(self, meeting: _Rendezvous, rival: _Rendezvous) -> tuple[str, str, int, int]:
        return meeting.application.name, rival.application.name, len(rival.ranks), self._started


def _size(application: Application) -> int:
    return sum(job.spec.count for job in application.jobs if job.spec.stops_as_a_whole and not job.cancelled)
