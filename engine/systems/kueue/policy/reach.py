"""Upper bounds on what the workloads of every queue in a tree could get, worked out for all queues at once."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from .queues import ClusterQueue
from .quota_tree import Pair
from .victims import PRIORITY_OFFSETS

Floats = NDArray[np.float64]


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
        self._per_share = self._table(
            {pair: (each.parent or each).lendable[pair[1]] * each.settings.weight / 1000 for pair in self.pairs}
            for each in members
        )
        self._usage = np.zeros_like(self._quota)
        self.shares, self._lowest = np.zeros(len(members)), np.full(len(members), math.inf)
        self._offset = np.array([PRIORITY_OFFSETS[member.settings.reclaim_within_cohort] for member in members])
        self._may_borrow = np.array([member.settings.borrow_within_cohort != "Never" for member in members])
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
        self.others_from = min(self._lowest.min(), 2**32) - self._offset
        """The priority from which a workload has candidates in other queues."""
        self.unused = self._quota - self._usage
        self.most = np.concatenate(self._bounds(), axis=1)
        """For a workload without such candidates, and then for one with. Victims in its own queue come on top."""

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
