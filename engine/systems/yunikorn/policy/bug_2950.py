"""YUNIKORN-2950: in v1.5.2 an allocation can overwrite a release, so that a queue's counter drifts upwards."""

from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import takewhile

from ....simulation.causes import ReleaseLost
from ....simulation.cluster import Cluster
from ....simulation.decisions import Decision, Note
from ....simulation.random_streams import generator
from ....simulation.state import Ask
from .allocations import Allocations
from .queues import QueueState
from .scheduler_cache import SchedulerCache

_ALSO_LOST_ABOVE = 0.6
"""A parent's window lies within its child's. On the real core each level drifted about this much of the one below."""


class SchedulerCache2950(SchedulerCache):
    def __init__(
        self, cluster: Cluster, queue_type: type[QueueState] = QueueState, allocations: type[Allocations] = Allocations
    ) -> None:
        super().__init__(cluster, queue_type, allocations)
        self._chance = generator(cluster.scenario.seed, "YUNIKORN-2950")
        self._allocating: set[QueueState] = set()
        self._released: dict[QueueState, list[Ask]] = defaultdict(list)
        """With `_allocating`, what has happened in each leaf at this instant."""
        self._racing: deque[Ask] = deque()
        self._lost: list[tuple[QueueState, Ask]] = []

    def ask_placed(self, ask: Ask) -> None:
        super().ask_placed(ask)
        leaf = self.apps[ask.application].backlog.leaf
        self._allocating.add(leaf)
        self._racing.extend(self._released.pop(leaf, ()))

    def ask_ended(self, ask: Ask) -> None:
        super().ask_ended(ask)
        if ask.node and not ask.placeholder:
            leaf = self.apps[ask.application].backlog.leaf
            (self._racing if leaf in self._allocating else self._released[leaf]).append(ask)

    def begin_cycle(self, now: int) -> Sequence[Decision]:
        while self._racing:
            ask = self._racing.popleft()
            if self._chance.random() < self.settings.race_chance:
                return [Note(self._lose(ask))]
        return super().begin_cycle(now)

    def _lose(self, ask: Ask) -> ReleaseLost:
        leaf, *ancestors = self.apps[ask.application].backlog.leaf.lineage
        queues = [leaf, *takewhile(lambda _: self._chance.random() < _ALSO_LOST_ABOVE, ancestors)]
        for queue in queues:
            queue.add_phantom_usage(ask.shape.amounts)
            self._lost.append((queue, ask))
        self._changed = True
        return ReleaseLost(ask.job.spec.name, tuple(queue.path for queue in queues))

    def end_instant(self) -> int | None:
        """An allocation and a release can race only within one instant."""
        self._allocating.clear()
        self._released.clear()
        return super().end_instant()

    def restarted(self) -> None:
        for queue, ask in self._lost:
            queue.add_phantom_usage(tuple(-amount for amount in ask.shape.amounts))
        self._lost.clear()
        self._released.clear()
        super().restarted()
