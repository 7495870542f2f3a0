"""What the coming cycles of a tree hold, for as long as its usage stays as it is.

Each release of quota gives every waiting workload another turn, and nearly all fail. Bounds tell which turns are sure
to, so that those need not be played. What is admitted, preempted and set aside is the same as if they were.
"""

import numpy as np

from .backlog import Backlog
from .heads import Heads
from .line import Equals
from .prospects import Prospects
from .reach import Flags, Ints

_NEVER = 2**62


class Outlook:
    def __init__(self, backlog: Backlog, scanning: list[Equals]) -> None:
        """`scanning` has those whose next search begins at a later flavor."""
        backlog.refresh()
        self._backlog, self._reach, kinds = backlog, backlog.reach, backlog.by_slot
        most = self._reach.most(kinds.queue, kinds.priority, kinds.own_victims)
        is_open = self._reach.in_some_flavor(kinds.needs <= most)
        for equals in scanning:
            is_open[equals.slot] = True
        self.is_settled = not np.count_nonzero(is_open)
        """Every head to come will fail."""
        if self.is_settled:
            return
        self._turns = backlog.turns()
        self._reached: Ints | int = 0
        """The turn that the queue of each kind has come to."""
        self._is_open = is_open.take(self._turns.slot)
        """Those that may do anything but fail at their first try."""
        self.is_settled = not np.count_nonzero(self._is_open)
        if len(self._reach.flavors) > 1:
            self._is_open |= np.logical_or.reduce(kinds.early <= most).take(self._turns.slot)

    def skip_idle_cycles(self) -> bool:
        """Sets aside the heads of all the cycles that would do nothing else. Returns whether there were any."""
        if self.is_settled:
            return self._backlog.set_all_aside()
        turns = self._turns
        if self._reach.any_books and not self._reach.is_fair:
            self._reached = self._reached_despite_bookings()
        else:
            self._reached = min(turns.turn[self._is_open].tolist())
        return self._backlog.set_aside(turns.position[(turns.turn < self._reached) & ~turns.is_strict])

    def heads(self) -> Heads:
        """Those of the first cycle that was not skipped."""
        heads = ((self._turns.turn == self._reached) | self._turns.is_strict).nonzero()[0]
        return Heads(self._backlog, self._turns.take(heads), self._is_open.take(heads))

    def _reached_despite_bookings(self) -> Ints:
        """For each kind, its queue's turn. The first that is open in a queue stays its head until it is played."""
        turn, prospects = self._turns.turn, Prospects(self._reach, self._backlog.by_slot.take(self._turns.slot))
        queue, opens = prospects.kinds.queue, self._is_open.nonzero()[0]
        stops = np.full(queue[-1] + 1, _NEVER)
        np.minimum.at(stops, queue.take(opens), turn.take(opens))
        stop = stops.take(queue)
        return np.minimum(stop, self._idle_cycles(prospects, (turn == stop).nonzero()[0], turn < stop))

    def _idle_cycles(self, prospects: Prospects, firsts: Ints, is_reached: Flags) -> int:
        """A head that fits is skipped for as long as each cycle has a head before it that books what it needs."""
        turn, stays = self._turns.turn, prospects.fits().take(firsts)
        fitting, limit = firsts[stays], min(turn.take(firsts[~stays]).tolist(), default=_NEVER)
        earliest: int = min(turn.take(fitting).tolist(), default=_NEVER)
        if limit <= earliest:
            return limit
        is_strict = self._turns.is_strict
        blockers = (is_reached & ((turn >= earliest) | is_strict) & prospects.keeps_out(fitting)).nonzero()[0]
        if not len(blockers):
            return earliest
        ranks = prospects.ranks(fitting, blockers)
        first_fitting = np.full(turn[turn.argmax()] + 2, np.inf, complex)
        np.minimum.at(first_fitting, turn.take(fitting), ranks[: len(fitting)])
        first_fitting, ranks, turn = np.minimum.accumulate(first_fitting), ranks[len(fitting) :], turn.take(blockers)
        is_free = first_fitting <= np.minimum.reduce(ranks[is_strict.take(blockers)], initial=np.inf)
        is_free[turn[ranks < first_fitting.take(turn)]] = False
        free = is_free[earliest:].nonzero()[0]
        return min(earliest + int(free[0]), limit) if len(free) else limit
