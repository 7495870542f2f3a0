"""The heads of one cycle, sorted into those that have to be nominated and those whose turns can be foreseen."""

from collections.abc import Iterable

import numpy as np

from .backlog import Backlog, Turns
from .order import Foreseen
from .prospects import Prospects
from .reach import Flags, Ints
from .workloads import Workload

_MOST_NOMINATED = 2
"""With no more heads than this to play, nominating them is quicker than foreseeing their order."""


class Heads:
    def __init__(self, backlog: Backlog, turns: Turns, is_open: Flags) -> None:
        """Those that are not open are sure to fail."""
        self._backlog, self._reach, self._turns, self._is_open = backlog, backlog.reach, turns, is_open
        self.pairs = backlog.reach.pairs
        self._prospects: Prospects | None = None
        self._fits = np.zeros(len(is_open), bool)
        if self._reach.any_books or self._reach.is_fair or np.count_nonzero(is_open) > _MOST_NOMINATED:
            self._prospects = Prospects(self._reach, backlog.by_slot.take(turns.slot))
            self._fits = self._prospects.fits()

    def _firsts(self, heads: Ints) -> list[Workload]:
        line = self._backlog.line.kinds
        return [line[position].first for position in self._turns.position.take(heads).tolist()]

    def unsure(self) -> list[Workload]:
        return self._firsts((self._is_open & ~self._fits).nonzero()[0])

    def foreseen(self, *, has_rivals: bool) -> list[Foreseen]:
        """Those that fail count only if another head can succeed, and without fair sharing only if they may book."""
        prospects, reach, fits = self._prospects, self._reach, self._fits
        if not (prospects and (has_rivals or np.count_nonzero(fits))):
            return []
        may_book = prospects.may_book() if reach.any_books else np.zeros(len(fits), bool)
        heads = (fits | (~self._is_open & (may_book | reach.is_fair))).nonzero()[0]
        ranks: Iterable[tuple[object, ...]]
        if reach.is_fair:
            borrows, shares = (each.take(heads).tolist() for each in prospects.least_shares())
            ranks = zip(borrows, [(False, share) for share in shares], strict=True)
        else:
            levels = reach.levels(prospects.kinds.queue, prospects.kinds.needs)
            ranks = zip((levels * (fits | ~prospects.has_candidates())).take(heads).tolist())
        facts = fits.take(heads).tolist(), may_book.take(heads).tolist(), prospects.least_of_root(heads).T.tolist()
        each = zip(ranks, self._firsts(heads), *facts, strict=True)
        return [Foreseen((*rank, workload.order), workload, *rest) for rank, workload, *rest in each]

    def set_failing_aside(self) -> bool:
        """Returns whether there were any, other than strict heads."""
        return self._backlog.set_aside(self._turns.position[~(self._is_open | self._turns.is_strict)])
