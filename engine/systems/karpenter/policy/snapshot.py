"""One pass's picture of the cluster."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from ....notation.durations import ticks
from ....simulation.state import MachinePool, Node, NodeState, Shape
from ....simulation.vectors import Vector, fits
from .pods import PodReader, Pods, disruption_budget, merged, shielded_until

# Looking a member up on its enum is slow enough to show in a pass over 1,000 nodes.
READY, BOOTING, DRAINING = NodeState.READY, NodeState.BOOTING, NodeState.DRAINING


@dataclass
class View:
    now: int
    nodes: list[Node]
    """Booting, ready and draining."""
    marked: Collection[Node]
    """Those that Karpenter is deleting. The cluster learns of this pass's only when the pass is over."""
    pending: Pods
    sold_out: dict[MachinePool, int]
    reader: PodReader
    _with_room: dict[Shape, list[Node]] = field(default_factory=dict, init=False)

    @cached_property
    def deleting(self) -> list[Node]:
        return [node for node in self.nodes if node.state is DRAINING or node in self.marked]

    @cached_property
    def staying(self) -> list[Node]:
        """Ready nodes first. Real names are random, so age stands in for them."""
        nodes = [node for node in self.nodes if node.state is not DRAINING and node not in self.marked]
        return sorted(nodes, key=lambda node: (node.state is BOOTING, node.launched_at, node.order))

    @cached_property
    def counts(self) -> Counter[MachinePool]:
        return Counter(node.pool for node in self.staying)

    @cached_property
    def moving(self) -> Pods:
        """The pods of deleting nodes that are free to move, and so need room elsewhere."""
        return merged(
            entry
            for node in self.deleting
            for entry in self.reader.placed(
                ask
                for ask in node.asks
                if not ask.leaving and shielded_until(ask) <= self.now and disruption_budget(ask) != 0
            )
        )

    def size_of(self, pool: str) -> int:
        return sum(count for offering, count in self.counts.items() if offering.spec.name == pool)

    def with_room(self, shape: Shape) -> list[Node]:
        """The staying nodes that would take one such pod."""
        if shape not in self._with_room:
            suited = {READY: set(shape.pools), BOOTING: set(shape.expected_pools)}
            self._with_room[shape] = [
                node for node in self.staying if fits(shape.amounts, room_of(node)) and node.pool in suited[node.state]
            ]
        return self._with_room[shape]


def room_of(node: Node) -> Vector:
    """Until a node has joined, Karpenter can only reckon what it offers."""
    return node.pool.expected if node.state is BOOTING else node.free


def quiet_from(node: Node) -> int:
    """When a ready node's `consolidate_after` runs out."""
    wait = node.pool.spec.consolidate_after
    return node.changed_at + (0 if isinstance(wait, str) else ticks(wait))
