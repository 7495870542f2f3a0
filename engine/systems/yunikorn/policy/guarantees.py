"""What is left of each queue's guarantee, as the asking leaf sees it, while possible victims are tried."""

from ....simulation.state import Shape
from ....simulation.vectors import Vector
from .queues import QueueState
from .shape_counts import Limit


def guaranteed_queues(queue: QueueState, ask_queue: QueueState) -> list[QueueState]:
    """The queues whose guarantees bound what is left of this one's: the least of them counts."""
    if queue is ask_queue and ask_queue.guaranteed:
        return [ask_queue]
    found = []
    for above in queue.guaranteeing:
        # YuniKorn recognises ancestors by their prefix alone, so root.q1 passes for one of root.q10.
        if ask_queue.guaranteed and ask_queue.path.startswith(above.path):
            break
        found.append(above)
    return found


class GuaranteedQueues(dict[QueueState, list[QueueState]]):
    """`guaranteed_queues` of each queue, for one asking leaf, computed on first use."""

    def __init__(self, ask_queue: QueueState) -> None:
        self._ask_queue = ask_queue

    def __missing__(self, queue: QueueState) -> list[QueueState]:
        return self.setdefault(queue, guaranteed_queues(queue, self._ask_queue))


class GuaranteeSnapshot:
    """YuniKorn's `QueuePreemptionSnapshot`: what is left after some moves. Earlier victims count as gone."""

    def __init__(self, ask_queue: QueueState, guaranteed_queues: GuaranteedQueues) -> None:
        self.above_ask = guaranteed_queues[ask_queue]
        self._guaranteed_queues = guaranteed_queues
        self._left: dict[QueueState, Limit] = {}

    def reset(self) -> None:
        self._left.clear()

    def add(self, leaf: QueueState, amounts: Vector) -> None:
        for queue in leaf.guaranteeing:
            left = self._left.get(queue) or self._copy_left(queue)
            for index in left:
                left[index] -= amounts[index]

    def take(self, leaf: QueueState, amounts: Vector) -> None:
        for queue in leaf.guaranteeing:
            left = self._left.get(queue) or self._copy_left(queue)
            for index in left:
                left[index] += amounts[index]

    def _copy_left(self, queue: QueueState) -> Limit:
        left = self._left[queue] = queue.guarantee_left().copy()
        return left

    def _falls_short(self, queues: list[QueueState], amounts: Vector, copies: int) -> bool:
        """Whether one of the guarantees has less left than so many such asks, in a resource that they need."""
        for queue in queues:
            left = self._left.get(queue) or queue.guarantee_left()
            for index in left:
                if left[index] < copies * amounts[index] and amounts[index]:
                    return True
        return False

    def is_over(self, leaf: QueueState, shape: Shape) -> bool:
        """A leaf that no guarantee protects is always over."""
        above = self._guaranteed_queues[leaf]
        return not above or self._falls_short(above, shape.amounts, 0)

    def ask_queue_is_overdrawn(self, shape: Shape) -> bool:
        return self._falls_short(self.above_ask, shape.amounts, 0)

    def ask_queue_can_take(self, amounts: Vector) -> bool:
        return not self._falls_short(self.above_ask, amounts, 1)
