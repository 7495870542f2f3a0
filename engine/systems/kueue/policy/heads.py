"""The heads of one cycle, sorted into those that have to be nominated and those whose turns can be foreseen."""

from collections.abc import Iterator

import numpy as np

from .backlog import Backlog, Turns
from .order import Foreseen
from .prospects import Prospects
from .quota_tree import Member
from .reach import Flags, Floats, Reach
from .workloads import Workload

_MOST_NOMINATED = 2
"""With no more heads than this to play, nominating them is quicker than foreseeing their order."""


class Forecast:
    """The foreseen heads of a cycle, and which of those still to come have room as it goes on."""

    def __init__(self, reach: Reach, heads: Iterator[Foreseen], fits: Flags, least_of_root: Floats) -> None:
        """`heads` makes them one by one, since the first few usually use up the room."""
        self.heads, self._reach, self._least_of_root = heads, reach, least_of_root
        self._fits, self._has_room = fits.copy(), fits.copy()

    def room_changed(self, root: Member, *, has_victims: bool) -> None:
        """Victims can also free what a cohort keeps for its own queues, which the root does not show."""
        self._has_room = self._fits.copy()
        if not (has_victims and self._reach.any_keeps):
            room = np.array([[root.available(pair)] for pair in self._reach.pairs], float)
            self._has_room &= np.logical_and.reduce(self._least_of_root <= room)

    def any_has_room(self) -> bool:
        return bool(np.count_nonzero(self._has_room))

    def come_to(self, head: Foreseen) -> bool:
        """Returns whether its turn may change anything."""
        matters = self._has_room[head.number] or not head.fits_at_that_rank
        self._fits[head.number] = self._has_room[head.number] = False
        return bool(matters)


class Heads:
    def __init__(self, backlog: Backlog, turns: Turns, is_open: Flags) -> None:
        """Those that are not open are sure to fail."""
        self._backlog, self._reach, self._turns, self._is_open = backlog, backlog.reach, turns, is_open
        self._prospects: Prospects | None = None
        self._fits = np.zeros(len(is_open), bool)
        if self._reach.any_books or self._reach.is_fair or np.count_nonzero(is_open) > _MOST_NOMINATED:
            self._prospects = Prospects(self._reach, backlog.by_slot.take(turns.slot))
            self._fits = self._prospects.fits()

    def _first(self, head: int) -> Workload:
        return self._backlog.line.kinds[self._turns.position.item(head)].first

    def unsure(self) -> list[Workload]:
        return [self._first(head) for head in (self._is_open & ~self._fits).nonzero()[0].tolist()]

    def forecast(self, *, has_rivals: bool) -> Forecast | None:
        """Those that fail count only if another head can succeed, and without fair sharing only if they may book."""
        prospects, reach, fits = self._prospects, self._reach, self._fits
        if not (prospects and (has_rivals or np.count_nonzero(fits))):
            return None
        may_book = prospects.may_book() & ~self._is_open if reach.any_books else np.zeros(len(fits), bool)
        heads = self._with_shares(prospects, may_book) if reach.is_fair else self._by_level(prospects, may_book)
        return Forecast(reach, heads, fits, prospects.least_of_root(np.arange(len(fits))))

    def _by_level(self, prospects: Prospects, may_book: Flags) -> Iterator[Foreseen]:
        fits = self._fits
        if not len(heads := (fits | may_book).nonzero()[0]):
            return
        levels, is_exact = prospects.levels()
        if self._reach.any_books:  # With victims gone, a level may be lower.
            levels *= fits | ~prospects.has_candidates()
        for head in prospects.kinds.in_order(heads, levels).tolist():
            workload, does_fit = self._first(head), fits.item(head)
            rank = levels.item(head), workload.order
            yield Foreseen(rank, workload, head, does_fit, not does_fit, does_fit and is_exact.item(head))

    def _with_shares(self, prospects: Prospects, may_book: Flags) -> Iterator[Foreseen]:
        borrows, shares = prospects.least_shares()
        for head in (self._fits | ~self._is_open).nonzero()[0].tolist():
            workload = self._first(head)
            rank = borrows.item(head), (False, shares.item(head)), workload.order
            yield Foreseen(rank, workload, head, self._fits.item(head), may_book.item(head))

    def set_failing_aside(self) -> bool:
        """Returns whether there were any, other than strict heads."""
        return self._backlog.set_aside(self._turns.position[~(self._is_open | self._turns.is_strict)])
