"""Splits each node's time and cost among the queues that ran on it. The rest is idle."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate

from ...simulation.events import NodeLaunched
from ...simulation.ledger import TICKS_PER_HOUR
from ...simulation.vectors import ResourceSpace, Vector, minus, plus

_WHOLE_NODE = 10**9
"""Weights are integers, so that a node's weights add up to exactly 0 again when it empties."""


def dominant_share(amounts: Vector, capacity: Vector) -> float:
    return max([amount / room for amount, room in zip(amounts, capacity, strict=True) if room], default=0.0)


def weight_of(amounts: Vector, capacity: Vector) -> int:
    """Asks share their node's price by this. One that needs nothing still keeps its node up."""
    return max(round(dominant_share(amounts, capacity) * _WHOLE_NODE), 1)


@dataclass(slots=True)
class NodeCost:
    launch: NodeLaunched
    capacity: Vector
    used: Vector
    settled_at: int
    weights: dict[str, int] = field(default_factory=dict)
    """By queue: the sum of its asks' dominant shares of the node."""
    keepers: int = 0
    """Its asks, without DaemonSets' pods."""
    ready_at: int | None = None
    removed_at: int | None = None
    idle: list[tuple[int, int]] = field(default_factory=list)
    """The periods in which it held no ask, or only DaemonSets' pods."""
    full_ticks: float = 0.0
    """Its time, weighted by how full it was."""

    @property
    def price(self) -> float:
        """The price of one tick."""
        return self.launch.machine.price_per_hour / TICKS_PER_HOUR

    @property
    def ticks(self) -> int:
        return self.settled_at - self.launch.time


class NodeCosts:
    def __init__(self, space: ResourceSpace) -> None:
        self._space = space
        self.nodes: dict[str, NodeCost] = {}
        self.by_queue: dict[str, float] = {}
        self._weight = cache(weight_of)

    def launch(self, event: NodeLaunched) -> None:
        capacity = self._space.vector(event.machine.resources)
        self.nodes[event.node] = NodeCost(event, capacity, self._space.zero, event.time)

    def remove(self, name: str, time: int) -> None:
        self._settle(self.nodes[name], time)
        self.nodes[name].removed_at = time

    def hold(self, name: str, time: int, queue: str, amounts: Vector, step: int, *, in_use: bool = True) -> None:
        """An ask starts (1) or ends (-1). A placeholder's room is paid for by its queue, but is not in use."""
        node = self.nodes[name]
        self._settle(node, time)
        if weight := node.weights.pop(queue, 0) + step * self._weight(amounts, node.capacity):
            node.weights[queue] = weight
        if in_use:
            node.used = (plus if step > 0 else minus)(node.used, amounts)

    def close(self, end: int) -> None:
        for node in self.nodes.values():
            if node.removed_at is None:
                self._settle(node, end)

    def _settle(self, node: NodeCost, time: int) -> None:
        since, node.settled_at = node.settled_at, time
        if time == since:
            return
        if not node.keepers:
            node.idle.append((since, time))
            return
        node.full_ticks += min(dominant_share(node.used, node.capacity), 1) * (time - since)
        each = node.price * (time - since) / sum(node.weights.values())
        for queue, weight in node.weights.items():
            self.by_queue[queue] = self.by_queue.get(queue, 0) + each * weight

    def idle_cost(self) -> float:
        return sum(node.price * (end - start) for node in self.nodes.values() for start, end in node.idle)

    def utilisation(self) -> float:
        nodes = [node for node in self.nodes.values() if any(node.capacity) and node.ticks]
        priced = any(node.price for node in nodes)
        weighed = [(node.price if priced else 1, node) for node in nodes]
        paid = sum(weight * node.ticks for weight, node in weighed)
        return sum(weight * node.full_ticks for weight, node in weighed) / paid if paid else 0.0

    def offered_hours(self) -> dict[str, float]:
        ticks = Counter[Vector]()
        for node in self.nodes.values():
            ticks[node.capacity] += node.ticks
        offers = [(self._space.amounts(capacity), up / TICKS_PER_HOUR) for capacity, up in ticks.items()]
        return {name: sum(amounts[name] * hours for amounts, hours in offers) for name in self._space.names}

    def peak_nodes(self) -> int:
        """As in a snapshot: after the events of an instant, and without the head node."""
        workers = [node for node in self.nodes.values() if node.launch.pool is not None]
        steps = Counter(node.launch.time for node in workers)
        steps.subtract(node.removed_at for node in workers if node.removed_at is not None)
        return max(accumulate(steps[time] for time in sorted(steps)), default=0)
