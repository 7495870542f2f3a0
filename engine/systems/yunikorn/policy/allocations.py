"""The asks that hold room, by leaf, each with its rank as a victim."""

from collections import defaultdict

from ....simulation.state import Ask
from .queues import QueueNode


def protection(ask: Ask) -> int:
    """0 for an ordinary ask. Opting out of preemption counts for more than being the driver."""
    return 2 * (not ask.job.spec.preemptible) + ask.job.spec.driver


class PlacedAsks:
    def __init__(self) -> None:
        self.leaf_of: dict[Ask, QueueNode] = {}
        self.rank: dict[Ask, tuple[int, int, int]] = {}
        """Lower is taken first: the least protected, then the newest ask."""
        self.in_leaf: dict[QueueNode, dict[Ask, None]] = defaultdict(dict)

    def add(self, ask: Ask, leaf: QueueNode, created_at: int) -> None:
        self.leaf_of[ask] = leaf
        self.rank[ask] = (protection(ask), -created_at, -ask.id)
        self.in_leaf[leaf][ask] = None

    def discard(self, ask: Ask) -> None:
        """It has ended or is leaving; either way it cannot be a victim again."""
        if leaf := self.leaf_of.pop(ask, None):
            del self.rank[ask], self.in_leaf[leaf][ask]
