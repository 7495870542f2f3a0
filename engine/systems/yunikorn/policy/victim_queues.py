"""Which leaves an ask may take victims from. It hangs on the queues' settings alone, so it is worked out once."""

import math
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache

from .guarantees import Guarantors
from .queues import QueueNode


class Barrier(StrEnum):
    """What keeps a search from a queue's asks."""

    FENCE = "fence"
    PRIORITY_FENCE = "priority_fence"
    DISABLED = "disabled"
    GUARANTEE = "guarantee"


class Reach:
    def __init__(self, asker: QueueNode, priority: float, fence: QueueNode) -> None:
        self.asker = asker
        self.fence = fence
        """Victims come only from below it."""
        self.barriers: dict[QueueNode, Barrier] = {}
        self.guarantors = Guarantors(asker)
        self.highest_victims = dict(self._leaves(priority))
        """The leaves that can give victims, each with the highest priority that a victim there may have."""

    def _leaves(self, priority: float) -> Iterator[tuple[QueueNode, float]]:
        below = None
        for queue in self.asker.lineage:
            for child in queue.children:
                if child is not below:
                    yield from self._descend(child, priority, fenced=False)
            if queue is self.fence:
                return
            priority = queue.properties.shown_priority(priority)
            below = queue

    def _descend(self, queue: QueueNode, priority: float, *, fenced: bool) -> Iterator[tuple[QueueNode, float]]:
        if not queue.properties.priority_fence:
            priority -= queue.properties.priority_offset
        elif queue.properties.priority_offset > priority:
            self.barriers[queue] = Barrier.PRIORITY_FENCE
            return
        fenced = fenced or queue.properties.priority_fence
        for child in queue.children:
            yield from self._descend(child, priority, fenced=fenced)
        if queue.is_leaf and queue.properties.preemption_policy == "disabled":
            self.barriers[queue] = Barrier.DISABLED
        elif queue.is_leaf:
            yield queue, math.inf if fenced else priority


class Reaches:
    def __init__(self) -> None:
        self._reach = lru_cache(256)(Reach)

    def of(self, leaf: QueueNode, priority: int, *, max_can_fence: bool) -> Reach:
        return self._reach(leaf, priority, next(filter(_is_fence if max_can_fence else _is_set_fence, leaf.lineage)))

    def forget(self) -> None:
        """A guarantee may have changed."""
        self._reach.cache_clear()


def _is_set_fence(queue: QueueNode) -> bool:
    return queue.parent is None or queue.properties.preemption_policy == "fence"


def _is_fence(queue: QueueNode) -> bool:
    """One that is exactly at its max acts as one."""
    if _is_set_fence(queue):
        return True
    return bool(queue.max) and all(queue.max.get(index, 0) == used for index, used in enumerate(queue.allocated))
