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
    for above in queue.lineage:
        if above.guaranteed:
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
        self._ask_queue = ask_queue
        self.guaranteed_queues = guaranteed_queues
        self._left: dict[QueueState, Limit] = {}

    def reset(self) -> None:
        self._left.clear()

    def add(self, leaf: QueueState, amounts: Vector) -> None:
        self._move(leaf, amounts, -1)

    def take(self, leaf: QueueState, amounts: Vector) -> None:
        self._move(leaf, amounts, 1)

    def _move(self, leaf: QueueState, amounts: Vector, sign: int) -> None:
        for queue in leaf.lineage:
            if queue.guaranteed:
                left = self._left.get(queue) or self._left.setdefault(queue, queue.guarantee_left().copy())
                for index in left:
                    left[index] += sign * amounts[index]

    def _falls_short(self, leaf: QueueState, amounts: Vector, copies: int) -> bool:
        """Whether a guarantee over the leaf has less left than so many such asks, in a resource that they need."""
        for queue in self.guaranteed_queues[leaf]:
            for index, left in (self._left.get(queue) or queue.guarantee_left()).items():
                if amounts[index] and left < copies * amounts[index]:
                    return True
        return False

    def is_overdrawn(self, leaf: QueueState, shape: Shape) -> bool:
        return self._falls_short(leaf, shape.amounts, 0)

    def is_over(self, leaf: QueueState, shape: Shape) -> bool:
        """A leaf that no guarantee protects is always over."""
        return not self.guaranteed_queues[leaf] or self._falls_short(leaf, shape.amounts, 0)

    def ask_queue_can_take(self, amounts: Vector) -> bool:
        return not self._falls_short(self._ask_queue, amounts, 1)
