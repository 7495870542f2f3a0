"""The quota that the workloads of every queue in a tree could get, worked out for all queues at once.

Arrays end in an axis for the pairs and one for the members. Some begin with one for the steps up a member's lineage.
"""

import math
from collections.abc import Iterable, Mapping
from itertools import product

import numpy as np
from numpy.typing import NDArray

from .queues import ClusterQueue
from .quota_tree import Pair
from .victims import PRIORITY_OFFSETS

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
_UNBOUNDED = 1e300
"""More than any request, yet less than the infinity that stands for a request that cannot be met."""
_ROUNDING, _EXACT_BELOW = 1e-12, 2**48


class Reach:
    def __init__(self, queues: list[ClusterQueue], *, fair_sharing: bool) -> None:
        """The queues come first among the members, by their numbers."""
        self.is_fair, self._queues = fair_sharing, {queue.member: queue for queue in queues}
        root = queues[0].member.root
        members = list(dict.fromkeys([*self._queues, *root.subtree()]))
        self._column = {member: column for column, member in enumerate(members)}
        self.resources, self.flavors = (list(dict.fromkeys(pair[part] for pair in root.quota)) for part in (1, 0))
        self.pairs = [(flavor, name) for name, flavor in product(self.resources, self.flavors)]
        self._quota = self._table(member.quota for member in members)
        self._kept = self._table(member.kept if member.parent else {} for member in members)
        self.limit = self._table((member.borrowing_limit for member in members), _UNBOUNDED)
        self.limit[:, self._column[root]] = 0
        self.per_share = self._table(
            {pair: (each.parent or each).lendable[pair[1]] * each.settings.weight / 1000 for pair in self.pairs}
            for each in members
        )
        total = self._quota.sum(axis=1, keepdims=True)
        self.margin: Floats = np.where(total < _EXACT_BELOW, 0, total * _ROUNDING)
        """How far off a figure may be. Amounts of memory are too large for floats to hold exactly."""
        self.any_rounds = bool(self.margin.any())

        steps = max(len(member.lineage) for member in members)
        lineages = [(*member.lineage, *[root] * steps)[: steps + 1] for member in members]
        self.heights = np.array([[each.height for each in lineage] for lineage in lineages]).T.copy()
        above = np.array([[self._column[each] for each in lineage] for lineage in lineages]).T
        self._parent = above[1]
        self._lineage = above[:-1, None] + len(members) * np.arange(len(self.pairs))[:, None]
        self._unless_root = np.where(above[:-1, None] == self._column[root], -math.inf, 0)
        self._ceiling = self._quota + self.limit

        settings = [member.settings for member in members]
        self._offset = np.array([PRIORITY_OFFSETS[each.reclaim_within_cohort] for each in settings])
        self._may_borrow = np.array([each.borrow_within_cohort != "Never" for each in settings])
        preempts_to_borrow = self._may_borrow | (fair_sharing & (self._offset > -math.inf))
        self._always_tried = np.where(preempts_to_borrow, _UNBOUNDED, self._quota)
        self.books = self._offset < math.inf
        self.any_books = bool(self.books[: len(queues)].any())
        self.any_reclaims = bool((self._offset[: len(queues)] > -math.inf).any())
        self.any_keeps, self._any_may_borrow = bool(self._kept.any()), bool(self._may_borrow.any())
        self.slack: Floats = np.zeros_like(self._quota)
        """What a member and its cohorts keep for themselves and do not use."""
        self._usage = np.zeros_like(self._quota)
        self._shares, self._lowest = np.zeros(len(members)), np.full(len(members), math.inf)
        self._stale = dict.fromkeys(members)

    def _table(self, amounts: Iterable[Mapping[Pair, float]], default: float = 0) -> Floats:
        return np.array([[each.get(pair, default) for pair in self.pairs] for each in amounts], float).T.copy()

    def usage_changed(self, queue: ClusterQueue) -> None:
        self._stale.update(dict.fromkeys(queue.member.lineage))

    def refresh(self) -> None:
        if not self._stale:
            return
        for member in self._stale:
            column, queue = self._column[member], self._queues.get(member)
            self._usage[:, column] = [member.usage[pair] for pair in self.pairs]
            if queue and self.any_reclaims:
                self._lowest[column] = min(queue.admitted, default=math.inf)
            if self.is_fair:
                self._shares[column] = math.inf if member.share.is_infinite else member.share.value
        self._stale.clear()
        self.unused = self._quota - self._usage
        self._holds: Floats = self.unused.take(self._lineage)
        if not self.any_keeps:
            self.available: Floats = np.minimum.reduce((self._ceiling - self._usage).take(self._lineage))
            return
        counted = np.maximum(self._kept, self._usage)
        own_slack = (counted - self._usage).take(self._lineage)
        slack = own_slack.copy()
        for step in range(1, len(slack)):
            slack[step] += slack[step - 1]
        self.slack = slack[-1]
        self.available = np.minimum.reduce(slack + (self._ceiling - counted).take(self._lineage))
        self._holds += slack - own_slack

    def has_others(self, queues: Ints, priorities: Floats) -> Flags:
        """Which of such workloads may have candidates in other queues."""
        lowest: float = min(self._lowest[self._lowest.argmin()], 2**32)
        has_others: Flags = priorities + self._offset.take(queues) >= lowest
        return has_others

    def most(self, queues: Ints, priorities: Floats, own_victims: Floats) -> Floats:
        """An upper bound on what such workloads could get, if need be by preemption."""
        alone: Floats = self.available.take(queues, axis=1) + own_victims
        if not self.any_reclaims:
            return alone
        if self.is_fair:
            held = np.maximum.reduce(self._holds + self._unless_root + self._by_share())
            with_others = held.take(queues, axis=1) + own_victims
        else:
            # Victims of both kinds add up only within its nominal quota, or if it may preempt while it borrows.
            own = np.where(self._may_borrow, _UNBOUNDED, self.unused) if self._any_may_borrow else self.unused
            with_others = np.maximum(own.take(queues, axis=1) + own_victims, self._held().take(queues, axis=1))
        np.maximum(alone, with_others, out=alone, where=self.has_others(queues, priorities))
        return alone

    def in_some_flavor(self, holds: Flags) -> Flags:
        """Whether it holds for every resource."""
        if len(self.flavors) > 1:
            holds = np.logical_or.reduce(holds.reshape(len(self.resources), len(self.flavors), holds.shape[1]), 1)
        return np.logical_and.reduce(holds)  # type: ignore[no-any-return]

    def root_available(self) -> Floats:
        available: Floats = self.unused.take(self._lineage[-1, :, :1])
        return available

    def levels(self, queues: Ints, needs: Floats) -> Ints:
        """How far up such requests have to be borrowed, in the flavors in which that is least."""
        is_beyond = needs > self._holds.take(queues, axis=2)
        steps = is_beyond[0].astype(np.int64)
        for step in range(1, len(is_beyond)):
            is_beyond[step] &= is_beyond[step - 1]
            steps += is_beyond[step]
        if len(self.flavors) > 1:
            steps = steps.reshape(len(self.resources), len(self.flavors), len(queues)).min(axis=1)
        return self.heights[np.maximum.reduce(steps, initial=0), queues]

    def largest_tried(self) -> Floats:
        """A request above this is NoFit: it would have to borrow, and may not preempt for that."""
        return np.maximum(np.maximum(self._held(), self.available), self._always_tried)

    def _held(self) -> Floats:
        """The largest request that is within the quota of the member, or of one of its cohorts below the root."""
        return np.maximum.reduce(self._holds + self._unless_root)  # type: ignore[no-any-return]

    def _by_share(self) -> Floats:
        """What each member could borrow before its share passed the highest among its siblings."""
        highest = np.zeros_like(self._shares)
        np.maximum.at(highest, self._parent, self._shares)
        is_unbounded = np.isinf(siblings := highest[self._parent])
        bounded = self.per_share * (np.where(is_unbounded, 0, siblings) * (1 + _ROUNDING))
        most: Floats = np.where(is_unbounded, _UNBOUNDED, bounded).take(self._lineage)
        return most
