"""Which leaves an ask may take victims from. A leaf is judged only when a search comes across one of its asks."""

import math
from collections.abc import Hashable, Mapping
from enum import StrEnum
from functools import lru_cache
from itertools import pairwise

from .allocations import Allocations
from .guarantees import GuaranteedQueues
from .queues import QueueState


class Barrier(StrEnum):
    """What keeps a search from a queue's asks."""

    FENCE = "fence"
    PRIORITY_FENCE = "priority_fence"
    DISABLED = "disabled"
    GUARANTEE = "guarantee"


OUT_OF_REACH = -math.inf
WITHIN_GUARANTEE = Barrier.GUARANTEE  # Looking a member up on its enum shows in a profile.


class VictimQueues(dict[QueueState, float | Barrier]):
    """Look another leaf up for the highest priority that a victim there may have, or else for what is in the way.

    That depends only on the queues' settings, so it outlasts a search.
    """

    def __init__(self, ask_queue: QueueState, priority: float, fence: QueueState) -> None:
        self.fence = fence
        """Victims come only from below it."""
        self.guaranteed_queues = GuaranteedQueues(ask_queue)
        self._priority_in: dict[QueueState, float] = {}
        """The ask's priority among the children of each of its ancestors."""
        for child, parent in pairwise(ask_queue.lineage):
            priority = self._priority_in[parent] = child.properties.effective_priority(priority)

    def __missing__(self, leaf: QueueState) -> float | Barrier:
        return self.setdefault(leaf, self._reach(leaf))

    def _reach(self, leaf: QueueState) -> float | Barrier:
        if self.fence not in leaf.lineage:
            return Barrier.FENCE
        priority, fenced = 0.0, False
        for queue in reversed(leaf.lineage):
            if queue in self._priority_in:
                priority = self._priority_in[queue]
            elif not queue.properties.priority_fence:
                priority -= queue.properties.priority_offset
            elif queue.properties.priority_offset > priority:
                return Barrier.PRIORITY_FENCE
            else:
                fenced = True
        if leaf.properties.preemption_policy == "disabled":
            return Barrier.DISABLED
        return math.inf if fenced else priority


class VictimLeaves(dict[QueueState, float]):
    """The same as things stand: no priority is low enough in a leaf that is out of reach or within its guarantee."""

    def __init__(self, ask_queue: QueueState, queues: VictimQueues, allocations: Allocations) -> None:
        self[ask_queue] = OUT_OF_REACH
        self.barriers: dict[QueueState, Barrier] = {}
        self._queues, self._in_leaf = queues, allocations.in_leaf

    def __missing__(self, leaf: QueueState) -> float:
        highest, reach = OUT_OF_REACH, self._queues[leaf]
        if isinstance(reach, str):
            self.barriers[leaf] = reach
        elif self._in_leaf.get(leaf):
            above = self._queues.guaranteed_queues[leaf]
            if not above or any(map(QueueState.is_over_guarantee, above)):
                highest = reach
            else:
                self.barriers[leaf] = WITHIN_GUARANTEE
        self[leaf] = highest
        return highest


class SharedVictimQueues:
    """Siblings with like settings see the other leaves alike, so they share their `VictimQueues`."""

    def __init__(self, queues: Mapping[str, QueueState]) -> None:
        """Make it anew when a guarantee changes."""
        self._queues = queues
        self._first_alike: dict[Hashable, QueueState] = {}
        self._alike: dict[QueueState, QueueState] = {}
        self._victim_queues = lru_cache(1024)(VictimQueues)

    def of(self, leaf: QueueState, priority: int, fence: QueueState) -> VictimQueues:
        if leaf not in self._alike:
            path, properties = leaf.path, leaf.properties
            # `guaranteed_queues` takes all of these for its ancestors.
            prefixes = tuple(path[:end] for end in range(len(path)) if path[:end] in self._queues)
            key = (leaf.parent, prefixes, bool(leaf.guaranteed), properties.priority_offset, properties.priority_fence)
            self._alike[leaf] = self._first_alike.setdefault(key, leaf)
        return self._victim_queues(self._alike[leaf], priority, fence)


def fence_of(leaf: QueueState, *, max_can_fence: bool) -> QueueState:
    """The queue below which its asks find victims. One that is exactly at its max acts as a fence too."""
    for queue in leaf.lineage[:-1]:
        if queue.properties.preemption_policy == "fence" or (max_can_fence and _is_exactly_at_max(queue)):
            return queue
    return leaf.lineage[-1]


def _is_exactly_at_max(queue: QueueState) -> bool:
    return bool(queue.max) and all(queue.max.get(index, 0) == used for index, used in enumerate(queue.allocated))
