"""The placed asks that could still be preempted, by leaf, each with its rank as a victim."""

from collections import defaultdict

from ....simulation.state import Ask
from ..settings import YuniKornJobSettings
from .queues import QueueState


def protection(ask: Ask) -> int:
    """0 for an ordinary ask. Opting out of preemption counts for more than being the driver."""
    return 2 * (not YuniKornJobSettings.of(ask.job.spec).preemptible) + ask.job.spec.driver


class Allocations:
    def __init__(self) -> None:
        self.leaf_of: dict[Ask, QueueState] = {}
        self.rank: dict[Ask, tuple[int, int, int]] = {}
        """Lower is taken first: the least protected, then the newest ask."""
        self.in_leaf: dict[QueueState, dict[Ask, None]] = defaultdict(dict)

    def add(self, ask: Ask, leaf: QueueState, created_at: int) -> None:
        self.leaf_of[ask] = leaf
        self.rank[ask] = (protection(ask), -created_at, -ask.id)
        self.in_leaf[leaf][ask] = None

    def mark_preempted(self, ask: Ask) -> None:
        """An ask in its grace period cannot be a victim again."""
        self.discard(ask)

    def discard(self, ask: Ask) -> None:
        if leaf := self.leaf_of.pop(ask, None):
            del self.rank[ask], self.in_leaf[leaf][ask]
