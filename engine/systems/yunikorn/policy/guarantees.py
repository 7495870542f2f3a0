"""What is left of each queue's guarantee, as one asking leaf sees it, while victims are moved on trial."""

from ....simulation.state import Shape
from ....simulation.vectors import Vector
from .queues import Limit, QueueNode


def guarantors(queue: QueueNode, asker: QueueNode) -> list[QueueNode]:
    """The queues whose guarantees bound what is left of this one's: the least of them counts."""
    if queue is asker and asker.guaranteed:
        return [asker]
    found = []
    for above in queue.lineage:
        if above.guaranteed:
            # YuniKorn tells the asker's ancestors by text alone, so root.q1 passes for one of root.q10.
            if asker.guaranteed and asker.path.startswith(above.path):
                break
            found.append(above)
    return found


class Guarantors(dict[QueueNode, list[QueueNode]]):
    """Each queue's, for one asker, worked out when first wanted."""

    def __init__(self, asker: QueueNode) -> None:
        self._asker = asker

    def __missing__(self, queue: QueueNode) -> list[QueueNode]:
        return self.setdefault(queue, guarantors(queue, self._asker))


class Trial:
    """What would be left after some moves. Victims already chosen count as gone."""

    def __init__(self, asker: QueueNode, guarantors: Guarantors) -> None:
        self._asker = asker
        self.guarantors = guarantors
        self._left: dict[QueueNode, Limit] = {}

    def reset(self) -> None:
        self._left.clear()

    def add(self, leaf: QueueNode, amounts: Vector) -> None:
        self._move(leaf, amounts, -1)

    def take(self, leaf: QueueNode, amounts: Vector) -> None:
        self._move(leaf, amounts, 1)

    def _move(self, leaf: QueueNode, amounts: Vector, sign: int) -> None:
        for queue in leaf.lineage:
            if queue.guaranteed:
                left = self._left.get(queue) or self._left.setdefault(queue, queue.guarantee_left().copy())
                for index in left:
                    left[index] += sign * amounts[index]

    def _falls_short(self, leaf: QueueNode, amounts: Vector, copies: int) -> bool:
        """Whether a guarantee over the leaf has less left than so many such asks, in a resource that they need."""
        for queue in self.guarantors[leaf]:
            for index, left in (self._left.get(queue) or queue.guarantee_left()).items():
                if amounts[index] and left < copies * amounts[index]:
                    return True
        return False

    def is_overdrawn(self, leaf: QueueNode, shape: Shape) -> bool:
        return self._falls_short(leaf, shape.amounts, 0)

    def is_over(self, leaf: QueueNode, shape: Shape) -> bool:
        """A leaf that no guarantee protects is always over."""
        return not self.guarantors[leaf] or self._falls_short(leaf, shape.amounts, 0)

    def asker_can_take(self, amounts: Vector) -> bool:
        return not self._falls_short(self._asker, amounts, 1)
