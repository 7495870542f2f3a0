"""A node that the scheduler picked for a pod is nominated, which keeps it from consolidation for a while."""

from collections.abc import Iterable

from ....notation.durations import ticks
from ....simulation.state import Node
from .timers import earliest

_MIN_WINDOW_SECONDS = 10


class Nominations:
    def __init__(self, batch_max: float) -> None:
        self.window = ticks(max(2 * batch_max, _MIN_WINDOW_SECONDS))
        self._until: dict[Node, int] = {}
        self.renewed = frozenset[Node]()
        """The nodes that each retry of the provisioner will nominate again, for as long as nothing changes."""

    def nominate(self, nodes: Iterable[Node], time: int) -> None:
        self._until.update(dict.fromkeys(nodes, time + self.window))

    def is_nominated(self, node: Node, now: int) -> bool:
        return self._until.get(node, 0) > now

    def forget_expired(self, now: int) -> None:
        self._until = {node: until for node, until in self._until.items() if until > now}

    def next_expiry(self) -> int | None:
        """It lies in the past if a nomination has expired and has not been forgotten yet."""
        return earliest(until for node, until in self._until.items() if node not in self.renewed)
