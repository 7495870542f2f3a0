"""What is left of each queue's guarantee, as one asking leaf sees it, while victims are moved on trial."""

from collections.abc import Iterator

from ...simulation.state import Shape
from ...simulation.vectors import Vector, minus, plus
from .queues import QueueNode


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


class Trial:
    """Use as it would be after some moves. Victims already chosen count as gone."""

    def __init__(self, asker: QueueNode) -> None:
        self._asker = asker
        self._guarantors: dict[QueueNode, list[QueueNode]] = {}
        self._used: dict[QueueNode, Vector] = {}

    def reset(self) -> None:
        self._used.clear()

    def add(self, leaf: QueueNode, amounts: Vector) -> None:
        for queue in leaf.lineage:
            if queue.guaranteed:
                self._used[queue] = plus(self._use(queue), amounts)

    def take(self, leaf: QueueNode, amounts: Vector) -> None:
        for queue in leaf.lineage:
            if queue.guaranteed:
                self._used[queue] = minus(self._use(queue), amounts)

    def _use(self, queue: QueueNode) -> Vector:
        return self._used[queue] if queue in self._used else minus(queue.allocated, queue.leaving)

    def guarantors(self, leaf: QueueNode) -> list[QueueNode]:
        if leaf not in self._guarantors:
            self._guarantors[leaf] = guarantors(leaf, self._asker)
        return self._guarantors[leaf]

    def left(self, leaf: QueueNode) -> Iterator[tuple[int, int]]:
        """Each resource's position with what is left of it, once for each guarantor that names it."""
        for queue in self.guarantors(leaf):
            used = self._use(queue)
            for index, guaranteed in queue.guaranteed.items():
                yield index, guaranteed - used[index]

    def is_overdrawn(self, leaf: QueueNode, shape: Shape) -> bool:
        return any(left < 0 and shape.amounts[index] for index, left in self.left(leaf))

    def is_over(self, leaf: QueueNode, shape: Shape) -> bool:
        """A leaf that no guarantee protects is always over."""
        return not self.guarantors(leaf) or self.is_overdrawn(leaf, shape)

    def asker_can_take(self, amounts: Vector) -> bool:
        return all(amounts[index] <= left for index, left in self.left(self._asker) if amounts[index])
