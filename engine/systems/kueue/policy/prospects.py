"""What is sure about the turns of some kinds of waiting workload: whether they fit, what they book, and their order."""

import numpy as np
from numpy.typing import NDArray

from .backlog import Kinds
from .reach import Flags, Floats, Ints, Reach

_ABOVE_ANY_PRIORITY = 2.0**34
_ROUNDED_DOWN = 1 - 1e-9


class Prospects:
    def __init__(self, reach: Reach, kinds: Kinds) -> None:
        self._reach, self.kinds = reach, kinds
        self._most_needed = kinds.needs + 2 * reach.margin

    def _within(self, needs: Floats, by_queue: Floats) -> Flags:
        return self._reach.in_some_flavor(needs <= by_queue.take(self.kinds.queue, axis=1))

    def fits(self) -> Flags:
        """Those that are sure to fit, and to stay as they are if they are skipped."""
        return self.kinds.has_no_choice & self._within(self._most_needed, self._reach.available)

    def may_book(self) -> Flags:
        return self._reach.books.take(self.kinds.queue) & self._within(self.kinds.needs, self._reach.largest_tried())

    def has_candidates(self) -> Flags:
        has_own: Flags = np.logical_or.reduce(self.kinds.own_victims > 0)
        reach = self._reach
        return has_own | reach.has_others(self.kinds.queue, self.kinds.priority) if reach.any_reclaims else has_own

    def _has_known_request(self) -> Flags:
        """Those whose nomination is sure to come to their whole request."""
        return self.kinds.is_fixed & self._within(self._most_needed, self._reach.largest_tried())

    def keeps_out(self, fitting: Ints) -> Flags:
        """Those that, if they fail, are sure to book so much of one pair that none of `fitting` fits any longer."""
        reach, queue = self._reach, self.kinds.queue
        booked = np.minimum(_requests(self.kinds.needs), (reach.unused + reach.limit).take(queue, axis=1))
        left = reach.root_available() - (booked - reach.slack.take(queue, axis=1))
        least = np.minimum.reduce(self.least_of_root(fitting), axis=1, keepdims=True)
        is_enough: Flags = np.logical_or.reduce(left < least)
        return is_enough & reach.books.take(queue) & self._has_known_request() & ~self.has_candidates()

    def least_of_root(self, fixed: Ints) -> Floats:
        """What the root must have available for each of these fixed kinds to fit."""
        slack = self._reach.slack.take(self.kinds.queue.take(fixed), axis=1)
        return _requests(self.kinds.needs.take(fixed, axis=1)) - slack - 2 * self._reach.margin

    def levels(self) -> tuple[Ints, Flags]:
        """The least level of each request, and whether rounding leaves no doubt about it."""
        reach, queue = self._reach, self.kinds.queue
        least = reach.levels(queue, self.kinds.needs)
        return least, least == (reach.levels(queue, self._most_needed) if reach.any_rounds else least)

    def ranks(self, at_best: Ints, at_worst: Ints) -> NDArray[np.complex128]:
        """Of both in turn. NumPy orders complex numbers by the real part first, so each holds a whole sort key."""
        kinds, both = self.kinds, np.concatenate([at_best, at_worst])
        needs = np.concatenate([kinds.needs.take(at_best, axis=1), self._most_needed.take(at_worst, axis=1)], axis=1)
        standing = self._reach.levels(kinds.queue.take(both), needs) * _ABOVE_ANY_PRIORITY - kinds.priority.take(both)
        ranks: NDArray[np.complex128] = standing + 1j * kinds.ages(both)
        return ranks

    def least_shares(self) -> tuple[Flags, Floats]:
        """Whether each is sure to make its queue borrow, and a lower bound on the queue's share with it."""
        reach, needs, queue = self._reach, self.kinds.needs, self.kinds.queue
        beyond = np.where(self._has_known_request() & (needs < np.inf), needs - reach.unused.take(queue, axis=1), 0)
        per_share = reach.per_share.take(queue, axis=1)
        shares = np.maximum.reduce(np.maximum(beyond, 0) / np.where(per_share, per_share, np.inf), initial=0)
        return np.logical_or.reduce(beyond > 0), shares * _ROUNDED_DOWN


def _requests(needs: Floats) -> Floats:
    """Of a fixed kind, below zero for every pair that it would not use."""
    return np.where(needs < np.inf, needs, -np.inf)
