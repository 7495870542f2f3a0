"""YUNIKORN-2950: in v1.5.2 an allocation can overwrite a release, so that a queue's counter drifts upwards."""

from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import takewhile

from ....simulation.causes import ReleaseLost
from ....simulation.decisions import Decision, Note
from ....simulation.random_streams import generator
from ....simulation.state import Ask, Cluster
from .queues import QueueNode
from .scheduler import YuniKorn

_ALSO_LOST_ABOVE = 0.6
"""A parent's window lies within its child's. On the real core each level drifted about this much of the one below."""


class Bug2950(YuniKorn):
    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._chance = generator(cluster.scenario.seed, "YUNIKORN-2950")
        self._allocating: set[QueueNode] = set()
        self._released: dict[QueueNode, list[Ask]] = defaultdict(list)
        """With `_allocating`, what has happened in each leaf at this instant."""
        self._racing: deque[Ask] = deque()
        self._lost: list[tuple[QueueNode, Ask]] = []

    def ask_placed(self, ask: Ask) -> None:
        super().ask_placed(ask)
        leaf = self._apps[ask.application].backlog.leaf
        self._allocating.add(leaf)
        self._racing.extend(self._released.pop(leaf, ()))

    def ask_ended(self, ask: Ask) -> None:
        super().ask_ended(ask)
        if ask.node and not ask.placeholder:
            leaf = self._apps[ask.application].backlog.leaf
            (self._racing if leaf in self._allocating else self._released[leaf]).append(ask)

    def decide(self, now: int) -> Sequence[Decision]:
        while self._racing:
            ask = self._racing.popleft()
            if self._chance.random() < self._settings.race_chance:
                return [Note(self._lose(ask))]
        return super().decide(now)

    def _lose(self, ask: Ask) -> ReleaseLost:
        leaf, *ancestors = self._apps[ask.application].backlog.leaf.lineage
        queues = [leaf, *takewhile(lambda _: self._chance.random() < _ALSO_LOST_ABOVE, ancestors)]
        for queue in queues:
            queue.miscount(ask.shape.amounts)
            self._lost.append((queue, ask))
        self._changed = True
        return ReleaseLost(ask.job.spec.name, tuple(queue.path for queue in queues))

    def next_wake(self, now: int) -> int | None:
        """It is called once as each instant ends, which closes the window for a race."""
        self._allocating.clear()
        self._released.clear()
        return super().next_wake(now)

    def restarted(self) -> None:
        for queue, ask in self._lost:
            queue.miscount(tuple(-amount for amount in ask.shape.amounts))
        self._lost.clear()
        self._released.clear()
        super().restarted()
