"""The placed asks that could still be preempted, by leaf, each with its rank as a victim."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from itertools import pairwise
from operator import itemgetter

from ....simulation.state import Ask, JobState
from ..settings import YuniKornJobSettings
from .queues import QueueState

_Rank = tuple[int, int, int]


def protection(job: JobState) -> int:
    """0 for an ordinary ask. Opting out of preemption counts for more than being the driver."""
    return 2 * (not YuniKornJobSettings.of(job.spec).preemptible) + job.spec.driver


class Allocations:
    def __init__(self, leaves: Collection[QueueState]) -> None:
        self.leaf_of: dict[Ask, QueueState] = {}
        self.rank: dict[Ask, _Rank] = {}
        """Lower is taken first: the least protected, then the newest ask."""
        self.in_leaf: dict[QueueState, dict[Ask, None]] = defaultdict(dict)
        self._protection = cache(protection)
        self._ranked: list[tuple[_Rank, Ask]] = []
        self._listed: dict[QueueState, dict[Ask, _Rank]] = defaultdict(dict)
        """What each leaf has in `_ranked`, which catches up with the changed leaves only when it is needed."""
        self._to_list: set[QueueState] = set()
        self._exposed: set[QueueState] = set()
        self._changed: set[QueueState] = set()
        for leaf in leaves:
            leaf.watchers.append(self._changed)
        by_path = pairwise(sorted(leaves, key=lambda leaf: leaf.path))
        self._prefixes = {leaf for leaf, following in by_path if following.path.startswith(leaf.path)}

    def add(self, ask: Ask, leaf: QueueState, created_at: int) -> None:
        self.leaf_of[ask] = leaf
        self.rank[ask] = (self._protection(ask.job), -created_at, -ask.id)
        self.in_leaf[leaf][ask] = None

    def mark_preempted(self, ask: Ask) -> None:
        """An ask in its grace period cannot be a victim again."""
        self.discard(ask)

    def discard(self, ask: Ask) -> None:
        if leaf := self.leaf_of.pop(ask, None):
            del self.rank[ask], self.in_leaf[leaf][ask]

    def exposed(self) -> set[QueueState]:
        """The leaves that have asks, less those that their guarantees protect from every other."""
        while self._changed:
            leaf = self._changed.pop()
            if self.in_leaf.get(leaf) and not self._is_safe(leaf):
                self._exposed.add(leaf)
                self._to_list.add(leaf)
            elif leaf in self._exposed:
                self._exposed.remove(leaf)
                self._to_list.add(leaf)
        return self._exposed

    def by_rank(self) -> Iterator[Ask]:
        """Those in the exposed leaves."""
        leaves = self.exposed()
        while self._to_list:
            leaf = self._to_list.pop()
            listed, exposed = self._listed[leaf], self.in_leaf[leaf] if leaf in leaves else {}
            for ask in listed.keys() - exposed:
                del self._ranked[bisect_left(self._ranked, (listed.pop(ask), ask))]
            for ask in exposed.keys() - listed:
                listed[ask] = self.rank[ask]
                insort(self._ranked, (listed[ask], ask))
        return map(itemgetter(1), self._ranked)

    def _is_safe(self, leaf: QueueState) -> bool:
        """`guaranteed_queues` is then the leaf alone, whoever asks."""
        return leaf.guaranteeing == [leaf] and not (leaf.is_over_guarantee() or leaf in self._prefixes)
