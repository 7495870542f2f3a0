"""Which leaves an ask may take victims from. That depends only on the queues' settings, so it is worked out once."""

import math
from collections.abc import Iterator
from enum import StrEnum

from .guarantees import GuaranteedQueues
from .queues import QueueState


class Barrier(StrEnum):
    """What keeps a search from a queue's asks."""

    FENCE = "fence"
    PRIORITY_FENCE = "priority_fence"
    DISABLED = "disabled"
    GUARANTEE = "guarantee"


class VictimQueues:
    def __init__(self, ask_queue: QueueState, priority: float, fence: QueueState) -> None:
        self.ask_queue = ask_queue
        self.fence = fence
        """Victims come only from below it."""
        self.barriers: dict[QueueState, Barrier] = {}
        self.guaranteed_queues = GuaranteedQueues(ask_queue)
        self.max_victim_priority = dict(self._leaves(priority))
        """The leaves that can give victims, each with the highest priority that a victim there may have."""

    def _leaves(self, priority: float) -> Iterator[tuple[QueueState, float]]:
        below = None
        for queue in self.ask_queue.lineage:
            for child in queue.children:
                if child is not below:
                    yield from self._descend(child, priority, fenced=False)
            if queue is self.fence:
                return
            priority = queue.properties.effective_priority(priority)
            below = queue

    def _descend(self, queue: QueueState, priority: float, *, fenced: bool) -> Iterator[tuple[QueueState, float]]:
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


def fence_of(leaf: QueueState, *, max_can_fence: bool) -> QueueState:
    """The queue below which its asks find victims. One that is exactly at its max acts as a fence too."""
    for queue in leaf.lineage[:-1]:
        if queue.properties.preemption_policy == "fence" or (max_can_fence and _is_exactly_at_max(queue)):
            return queue
    return leaf.lineage[-1]


def _is_exactly_at_max(queue: QueueState) -> bool:
    return bool(queue.max) and all(queue.max.get(index, 0) == used for index, used in enumerate(queue.allocated))
