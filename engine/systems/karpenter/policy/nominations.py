"""Nodes that were picked for a pod, and so are safe from consolidation for a while."""

from collections.abc import Collection, Iterable

from ....notation.durations import ticks
from ....simulation.state import Node
from .timers import earliest

_SHORTEST_SECONDS = 10


class Nominations:
    def __init__(self, batch_max: float) -> None:
        self.window = ticks(max(2 * batch_max, _SHORTEST_SECONDS))
        self._until: dict[Node, int] = {}
        self.standing: Collection[Node] = frozenset()
        """Those that each retry will pick again, for as long as nothing changes."""

    def nominate(self, nodes: Iterable[Node], time: int) -> None:
        self._until.update(dict.fromkeys(nodes, time + self.window))

    def holds(self, node: Node, now: int) -> bool:
        return self._until.get(node, 0) > now

    def forget_lapsed(self, now: int) -> None:
        self._until = {node: until for node, until in self._until.items() if until > now}

    def next_lapse(self) -> int | None:
        """The first that has not been forgotten, which may lie in the past."""
        return earliest(until for node, until in self._until.items() if node not in self.standing)
