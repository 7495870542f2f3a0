"""One scheduling cycle: what becomes of each head."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from .heads import Forecast
from .nomination import Nomination
from .order import Foreseen, by_level, by_share
from .quota_tree import Member, Usage
from .workloads import Workload


class Verdict(Enum):
    ADMITTED = auto()
    PREEMPTS = auto()
    FAILS = auto()
    SHARES_VICTIM = auto()
    """It is skipped, because an earlier head has chosen one of its victims."""
    NO_LONGER_FITS = auto()
    """It is skipped, because of what earlier heads were admitted with or have booked."""


_SKIPPED = Verdict.SHARES_VICTIM, Verdict.NO_LONGER_FITS


class Turn(NamedTuple):
    nomination: Nomination
    verdict: Verdict
    booked: Usage
    """What counts as its queue's usage for the heads after it."""


class Cycle:
    """Playing it changes nothing."""

    def __init__(self, nominate: Callable[[Workload, bool], Nomination], *, fair_sharing: bool) -> None:
        self._nominate, self._in_order = nominate, by_share if fair_sharing else by_level
        self._chosen: dict[Workload, None] = {}
        self._bookings: list[tuple[Member, Usage]] = []

    def play(self, heads: Sequence[Nomination]) -> list[Turn]:
        """The turns of these heads, in order."""
        in_order = self._in_order(heads, (), self._nominate_late) if len(heads) > 1 else heads
        turns = [self._take(head) for head in in_order]
        self._count_bookings(-1)
        return turns

    def play_among(self, heads: Sequence[Nomination], forecast: Forecast) -> list[Turn]:
        """As `play` for both kinds of head, but it ends once none of the rest can succeed.

        Of the foreseen, only those that fit and had to be nominated get a turn in the result.
        """
        turns, left = [], dict.fromkeys(heads)
        able = {head: None for head in heads if head.can_succeed}

        def nominate(foreseen: Foreseen) -> Nomination | None:
            if not forecast.come_to(foreseen):
                return None
            head = self._nominate_late(foreseen)
            if foreseen.fits:
                able[head] = None
            return head

        for head in self._in_order(heads, forecast.heads, nominate):
            turn = self._take(head)
            turns += [] if head.is_hopeless else [turn]
            left.pop(head, None)
            able.pop(head, None)
            if turn.booked:
                _count(self._chosen, -1)
                forecast.room_changed(head.workload.member.root, has_victims=bool(self._chosen))
                _count(self._chosen, 1)
            may_end = (turn.booked or not able) and not forecast.any_has_room()
            if may_end and all(self._turn(each).verdict in _SKIPPED for each in able):
                break
        turns += map(self._turn, left)
        self._count_bookings(-1)
        return turns

    def _nominate_late(self, head: Foreseen) -> Nomination:
        """Against the usage at the start of the cycle."""
        self._count_bookings(-1)
        nomination = self._nominate(head.workload, not head.fits)
        self._count_bookings(1)
        return nomination

    def _count_bookings(self, sign: int) -> None:
        for member, booked in self._bookings:
            member.add(booked, sign)

    def _take(self, head: Nomination) -> Turn:
        turn = self._turn(head)
        if turn.verdict is Verdict.PREEMPTS:
            self._chosen.update(dict.fromkeys(victim.workload for victim in head.victims))
        if turn.booked:
            head.workload.member.add(turn.booked)
            self._bookings.append((head.workload.member, turn.booked))
        return turn

    def _turn(self, head: Nomination) -> Turn:
        if not head.can_succeed:
            return Turn(head, Verdict.FAILS, head.booking())
        own = [victim.workload for victim in head.victims]
        if not self._chosen.keys().isdisjoint(own):
            return Turn(head, Verdict.SHARES_VICTIM, {})
        _count(gone := (*self._chosen, *own), -1)
        fits = head.workload.member.fits(head.usage)
        _count(gone, 1)
        if not fits:
            return Turn(head, Verdict.NO_LONGER_FITS, {})
        return Turn(head, Verdict.PREEMPTS if own else Verdict.ADMITTED, head.usage)


def _count(workloads: Iterable[Workload], sign: int) -> None:
    for workload in workloads:
        workload.member.add(workload.usage, sign)
