"""What the coming cycles of a tree hold, for as long as its usage stays as it is.

Each release of quota gives every waiting workload another turn, and nearly all fail. Bounds tell which turns are sure
to, so that those need not be played. What is admitted, preempted and set aside is the same as if they were.
"""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from .backlog import Backlog
from .order import Foreseen
from .quota_tree import Pair
from .reach import Flags, Floats, Ints
from .workloads import Workload

_NEVER = 2**62
_ROUNDED_DOWN = 1 - 1e-9


class Outlook:
    def __init__(self, backlog: Backlog, scanning: list[int]) -> None:
        """`scanning` has the positions of those whose next search begins at a later flavor."""
        self._backlog, self._reach = backlog, backlog.reach
        self._waiting = waiting = backlog.waiting()
        reach = self._reach
        self._has_others = waiting.priority >= reach.others_from.take(waiting.queue)
        self._available = most = reach.available.take(waiting.queue, axis=1)
        if self._has_others.any():
            most = np.where(self._has_others, reach.with_victims_elsewhere().take(waiting.queue, axis=1), most)
        most = most + waiting.own_victims
        self._is_open = self._in_some_flavor(waiting.needs <= most)
        """Those that may do anything but fail at their first try."""
        if scanning:
            self._is_open |= np.isin(waiting.position, scanning)
        self.is_settled = not self._is_open.any()
        """Every head to come will fail."""
        if not self.is_settled and len(reach.flavors) > 1:
            self._is_open |= (waiting.early <= most).any(axis=0)
        self._heads: Ints = (waiting.turn == 0).nonzero()[0]

    def _in_some_flavor(self, holds: Flags) -> Flags:
        """Whether it holds for every resource."""
        if len(self._reach.flavors) > 1:
            holds = np.logical_or.reduce(holds.reshape(len(self._reach.resources), len(self._reach.flavors), -1), 1)
        return np.logical_and.reduce(holds)  # type: ignore[no-any-return]

    def skip_idle_cycles(self) -> bool:
        """Sets aside the heads of all the cycles that would do nothing else. Returns whether there were any."""
        waiting = self._waiting
        passed = ~waiting.is_strict
        if self.is_settled:
            self._heads = self._heads[:0]
        else:
            opens = self._is_open.nonzero()[0]
            stops = np.full(waiting.queue[-1] + 1, _NEVER)
            np.minimum.at(stops, waiting.queue.take(opens), waiting.turn.take(opens))
            stop = stops.take(waiting.queue)
            """The turn of the first in its queue that is open. That one stays the head until it has been played."""
            cycles = self._idle_cycles((waiting.turn == stop).nonzero()[0], waiting.turn < stop)
            reached = np.where(passed, np.minimum(stop, cycles), 0)
            passed = waiting.turn < reached
            self._heads = (waiting.turn == reached).nonzero()[0] if cycles < _NEVER else self._heads[:0]
        self._backlog.set_aside(waiting.position[passed])
        return bool(passed.any())

    def _idle_cycles(self, firsts: Ints, is_reached: Flags) -> int:
        """A head that fits is skipped for as long as each cycle has a head before it that books what it needs."""
        waiting, turns = self._waiting, self._waiting.turn.take(firsts)
        stays = self._fits.take(firsts)
        fitting, limit = firsts[stays], int(turns[~stays].min(initial=_NEVER))
        if self._reach.is_fair or turns.min() == limit:
            return int(turns.min())
        blockers = (is_reached & self._keeps_out(fitting)).nonzero()[0]
        both = np.concatenate([fitting, blockers])
        needs = np.concatenate([waiting.needs.take(fitting, axis=1), self._most_needed.take(blockers, axis=1)], axis=1)
        keys = waiting.serial[both], waiting.timestamp[both], -waiting.priority[both], self._levels(both, needs)
        rank = np.empty_like(both)
        rank[np.lexsort(keys)] = np.arange(len(both))
        first_fitting, first_blocker = np.full((2, waiting.turn.max() + 2), _NEVER)
        np.minimum.at(first_fitting, waiting.turn.take(fitting), rank[: len(fitting)])
        rank = rank[len(fitting) :]
        np.minimum.at(first_blocker, waiting.turn.take(blockers), rank)
        first_blocker = np.minimum(first_blocker, rank[waiting.is_strict.take(blockers)].min(initial=_NEVER))
        free = (np.minimum.accumulate(first_fitting) < first_blocker).nonzero()[0]
        return min(int(free[0]), limit) if len(free) else limit

    def _keeps_out(self, fitting: Ints) -> Flags:
        """Those that, if they fail, are sure to book so much of one pair that none of `fitting` fits any longer."""
        waiting, reach = self._waiting, self._reach
        booked = np.minimum(self._requests, (reach.unused + reach.limit).take(waiting.queue, axis=1))
        left = reach.root_available() - (booked - reach.slack.take(waiting.queue, axis=1))
        is_enough = np.logical_or.reduce(left < self._least_of_root(fitting))
        books = reach.books.take(waiting.queue) & self._in_some_flavor(self._most_needed <= self._largest_tried)
        return is_enough & books & waiting.is_fixed & ~self._has_candidates  # type: ignore[no-any-return]

    def _least_of_root(self, kinds: Ints) -> Floats:
        """For each pair, what the root must have available for any of these fixed kinds to fit."""
        slack = self._reach.slack.take(self._waiting.queue.take(kinds), axis=1)
        least: Floats = (self._requests.take(kinds, axis=1) - slack).min(axis=1, keepdims=True, initial=np.inf)
        return least - 2 * self._reach.margin

    @cached_property
    def _requests(self) -> Floats:
        """Of a fixed kind, below zero for every pair that it would not use."""
        return np.where(self._waiting.needs < np.inf, self._waiting.needs, -np.inf)

    @cached_property
    def _fits(self) -> Flags:
        """Those that are sure to fit, and to stay as they are if they are skipped."""
        return self._waiting.has_no_choice & self._in_some_flavor(self._most_needed <= self._available)

    @cached_property
    def _most_needed(self) -> Floats:
        return self._waiting.needs + 2 * self._reach.margin

    @cached_property
    def _largest_tried(self) -> Floats:
        return self._reach.largest_tried().take(self._waiting.queue, axis=1)

    @cached_property
    def _has_candidates(self) -> Flags:
        return self._has_others | (self._waiting.own_victims > 0).any(axis=0)  # type: ignore[no-any-return]

    def _levels(self, kinds: Ints, needs: Floats) -> Ints:
        """In the flavors in which they are lowest, and with no victims gone."""
        reach, queue = self._reach, self._waiting.queue.take(kinds)
        steps = (needs > reach.holds().take(queue, axis=2)).sum(axis=0)
        steps = steps.reshape(len(reach.resources), len(reach.flavors), len(kinds))
        return reach.heights[steps.min(axis=1, initial=_NEVER).max(axis=0, initial=0), queue]  # type: ignore[no-any-return]

    def _firsts(self, kinds: Ints) -> Iterable[Workload]:
        line = self._backlog.line.kinds
        return (line[position].first for position in self._waiting.position.take(kinds).tolist())

    def unsure_heads(self) -> list[Workload]:
        return list(self._firsts(self._heads[(self._is_open & ~self._fits).take(self._heads)]))

    def least_needed(self) -> dict[Pair, float]:
        """What the root must have available for any of the foreseen heads to fit."""
        least = self._least_of_root(self._heads[self._fits.take(self._heads)])
        return dict(zip(self._reach.pairs, least[:, 0].tolist(), strict=True))

    def foreseen_heads(self, *, has_rivals: bool) -> list[Foreseen]:
        """Those that fail count only if another head can succeed, and without fair sharing only if they may book."""
        waiting, reach, kinds = self._waiting, self._reach, self._heads
        if not (has_rivals or self._fits.take(kinds).any()):
            return []
        may_book = reach.books.take(waiting.queue) & self._in_some_flavor(waiting.needs <= self._largest_tried)
        kinds = kinds[(self._fits | (~self._is_open & (may_book | reach.is_fair))).take(kinds)]
        fits = self._fits.take(kinds)
        needs, queue = waiting.needs.take(kinds, axis=1), waiting.queue.take(kinds)
        ranks: Iterable[tuple[object, ...]]
        if reach.is_fair:
            is_known = (waiting.is_fixed & self._in_some_flavor(self._most_needed <= self._largest_tried)).take(kinds)
            beyond = np.where(is_known & (needs < np.inf), needs - reach.unused.take(queue, axis=1), 0)
            per_share = reach.per_share.take(queue, axis=1)
            shares = (beyond.clip(0) / np.where(per_share, per_share, np.inf)).max(axis=0, initial=0) * _ROUNDED_DOWN
            borrows = np.logical_or.reduce(beyond > 0)
            ranks = zip(borrows.tolist(), ((False, share) for share in shares.tolist()), strict=True)
        else:
            ranks = zip(np.where(self._has_candidates.take(kinds) & ~fits, 0, self._levels(kinds, needs)).tolist())
        each = zip(ranks, self._firsts(kinds), fits.tolist(), may_book.take(kinds).tolist(), strict=True)
        return [Foreseen((*rank, workload.order), workload, fits, books) for rank, workload, fits, books in each]

    def set_failing_heads_aside(self) -> bool:
        """Returns whether there were any, other than strict heads."""
        waiting = self._waiting
        failed = self._heads[~(self._is_open | waiting.is_strict).take(self._heads)]
        self._backlog.set_aside(waiting.position.take(failed))
        return bool(len(failed))
