"""Every queue by its path, under a root whose max follows the cluster's size."""

from collections.abc import Mapping

from ....scenario.model.queues import ROOT, Queue, parent_of
from ....simulation.vectors import ResourceSpace, Vector, plus
from .queues import QueueState


class QueueTree:
    def __init__(
        self, specs: Mapping[str, Queue], space: ResourceSpace, queue_type: type[QueueState] = QueueState
    ) -> None:
        self.queues: dict[str, QueueState] = {}
        for position, (path, spec) in enumerate(specs.items()):
            parent = self.queues.get(parent_of(path) or "")
            self.queues[path] = queue_type(spec, parent, position, space)
            if parent:
                parent.children.append(self.queues[path])
                parent.waiting_leaves = parent.order
        self.root = self.queues[ROOT]
        self._orders = [queue.order for queue in self.queues.values() if queue.children]
        self._capacity = space.zero
        self.limits_changed()

    def add_capacity(self, amounts: Vector) -> None:
        """The root's max is the sum of the ready nodes, and any queue's share may depend on it."""
        self._capacity = plus(self._capacity, amounts)
        self._set_root_max()
        for order in self._orders:
            order.all_changed()

    def limits_changed(self) -> None:
        self._set_root_max()
        for queue in self.queues.values():
            queue.limits_changed()

    def _set_root_max(self) -> None:
        self.root.max = {index: amount for index, amount in enumerate(self._capacity) if amount}
