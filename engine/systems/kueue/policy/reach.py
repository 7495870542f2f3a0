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
            self._lowest[column] = min(queue.admitted if queue else (), default=math.inf)
            if self.is_fair:
                self._shares[column] = math.inf if member.share.is_infinite else member.share.value
        self._stale.clear()
        self.others_from = min(self._lowest.min(), 2**32) - self._offset
        """The priority from which a workload has candidates in other queues."""
        self.unused = self._quota - self._usage
        counted = np.maximum(self._kept, self._usage)
        own_slack = (counted - self._usage).take(self._lineage)
        slack = own_slack.copy()
        for step in range(1, len(slack)):
            slack[step] += slack[step - 1]
        self.slack: Floats = slack[-1]
        """What a member and its cohorts keep for themselves and do not use."""
        self.available: Floats = (slack + (self._ceiling - counted).take(self._lineage)).min(axis=0)
        self._holds: Floats = slack - own_slack + self.unused.take(self._lineage)

    def root_available(self) -> Floats:
        available: Floats = self.unused.take(self._lineage[-1, :, :1])
        return available

    def holds(self) -> Floats:
        """The largest request that is within the quota of some member up to each step."""
        return np.maximum.accumulate(self._holds)

    def largest_tried(self) -> Floats:
        """A request above this is NoFit: it would have to borrow, and may not preempt for that."""
        held: Floats = (self._holds + self._unless_root).max(axis=0)
        return np.maximum(np.maximum(held, self.available), self._always_tried)

    def with_victims_elsewhere(self) -> Floats:
        """An upper bound on what would be available. Victims in the own queue come on top."""
        held = (self._holds + self._unless_root + self._by_share()).max(axis=0)
        most: Floats = np.maximum(self.available, held)
        return most if self.is_fair else np.where(self._may_borrow, _UNBOUNDED, most)

    def _by_share(self) -> Floats | float:
        """What each member could borrow before its share passed the highest among its siblings."""
        if not self.is_fair:
            return 0
        highest = np.zeros_like(self._shares)
        np.maximum.at(highest, self._parent, self._shares)
        is_unbounded = np.isinf(siblings := highest[self._parent])
        bounded = self.per_share * (np.where(is_unbounded, 0, siblings) * (1 + _ROUNDING))
        most: Floats = np.where(is_unbounded, _UNBOUNDED, bounded).take(self._lineage)
        return most
