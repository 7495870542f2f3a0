"""Upper bounds on what the workloads of every queue in a tree could get, worked out for all queues at once."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from .queues import ClusterQueue
from .quota_tree import Pair

Floats = NDArray[np.float64]

_MARGIN = 1e-9
"""As a share of the maximum. Amounts of memory are too large for floats to hold exactly."""


class Reach:
    """The most of each pair that a workload of each queue could get. Arrays have a column for each member."""

    def __init__(self, queues: list[ClusterQueue], *, fair_sharing: bool) -> None:
        self._is_fair, self._queues = fair_sharing, {queue.member: queue for queue in queues}
        members = list(queues[0].member.root.subtree())
        self.index = {member: column for column, member in enumerate(members)}
        self.pairs = list(members[0].quota)
        self._parent = np.array([self.index[member.parent or member] for member in members])
        depths = np.array([len(member.lineage) for member in members])
        self._levels = [np.flatnonzero(depths == depth) for depth in range(2, depths.max() + 1)]
        self._quota = self._table(member.quota for member in members)
        self._kept = self._table(member.kept for member in members)
        self._limit = self._table((member.borrowing_limit for member in members), math.inf)
        self._maximum = self._table({pair: member.maximum(pair) for pair in self.pairs} for member in members)
        self._per_share = self._table(
            {pair: (each.parent or each).lendable[pair[1]] * each.settings.weight / 1000 for pair in self.pairs}
            for each in members
        )
        self._usage = np.zeros_like(self._quota)
        self.shares, self._lowest = np.zeros(len(members)), np.full(len(members), math.inf)
        within, reclaim, borrow = (
            np.array([getattr(member.settings, policy) for member in members])
            for policy in ("within_cluster_queue", "reclaim_within_cohort", "borrow_within_cohort")
        )
        self._own_offset = np.select([within == "Never", within == "LowerPriority"], [math.inf, 0], -1)
        self._others_offset = np.select([reclaim == "Never", reclaim == "LowerPriority"], [math.inf, 0], -(2**33))
        self._may_borrow = borrow != "Never"
        self._stale = dict.fromkeys(members)

    def _table(self, amounts: Iterable[Mapping[Pair, float]], default: float = 0) -> Floats:
        return np.array([[each.get(pair, default) for pair in self.pairs] for each in amounts], float).T.copy()

    def usage_changed(self, queue: ClusterQueue) -> None:
        self._stale.update(dict.fromkeys(queue.member.lineage))

    def refresh(self) -> None:
        for member in self._stale:
            column, queue = self.index[member], self._queues.get(member)
            self._usage[:, column] = [member.usage[pair] for pair in self.pairs]
            self._lowest[column] = min(queue.admitted if queue else (), default=math.inf)
            if self._is_fair:
                self.shares[column] = math.inf if member.share.is_infinite else member.share.value
        self._stale.clear()
        self.own_from, self.others_from = self._lowest + self._own_offset, self._lowest.min() + self._others_offset
        """The priority above which a workload has candidates in its own queue, and in others."""
        self.unused = self._quota - self._usage
        available, reclaimable = self._bounds()
        ways = [available, available + self._usage, reclaimable, reclaimable + self._usage]
        most = np.concatenate([each.clip(0, self._maximum) for each in ways], axis=1)
        self.most = most + np.tile(self._maximum, 4) * _MARGIN
        """For a workload with no candidates, with some in its own queue, with some in others, and with both."""

    def _bounds(self) -> tuple[Floats, Floats]:
        """What is available, and what could be with victims in other queues."""
        slack = (self._kept - self._usage).clip(0)
        cap = self._quota + self._limit - np.maximum(self._kept, self._usage)
        available, held = self.unused.copy(), np.full_like(self.unused, -math.inf)
        own = self.unused + self._by_share()
        for level in self._levels:
            parents = self._parent[level]
            available[:, level] = slack[:, level] + np.minimum(available[:, parents], cap[:, level])
            held[:, level] = np.maximum(own[:, level], slack[:, level] + held[:, parents])
        if not self._is_fair:
            held[:, self._may_borrow] = math.inf
        return available, np.maximum(available, held)

    def _by_share(self) -> Floats | float:
        """What each member could borrow before its share passed the highest among its siblings."""
        if not self._is_fair:
            return 0
        highest = np.zeros_like(self.shares)
        np.maximum.at(highest, self._parent, self.shares)
        is_unbounded = np.isinf(siblings := highest[self._parent])
        return np.where(is_unbounded, math.inf, self._per_share * np.where(is_unbounded, 0, siblings))
