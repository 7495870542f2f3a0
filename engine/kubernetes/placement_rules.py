"""The one place that says whether a pod may run on a node, be that node real or only planned.

`room_for` applies every rule. The other functions apply some of them, so that callers can narrow a search first.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import TypeVar

from ..simulation.state import Ask, MachinePool, Node
from ..simulation.vectors import Vector, copies_that_fit, fits, minus, times
from .pods import Pod

AddedPods = tuple[tuple[Pod, int], ...]


@dataclass(slots=True, eq=False)
class NodeInfo:
    """A node as an autoscaler's scheduling simulation sees it. Unless it is an `ExistingNode`, it is only planned."""

    pool: MachinePool
    free: Vector
    added: AddedPods = ()
    """The pods that the simulation has put on it, in that order."""
    running: Collection[Ask] = ()

    def with_pods(self, pod: Pod, count: int) -> "NodeInfo":
        free = minus(self.free, times(pod.shape.amounts, count))
        return NodeInfo(self.pool, free, (*self.added, (pod, count)), self.running)


class ExistingNode(NodeInfo):
    """A node that is ready or booting."""

    __slots__ = ("node",)

    def __init__(self, node: Node, free: Vector) -> None:
        self.node = node
        self.pool = node.pool
        self.free = free
        self.added = ()
        self.running = node.asks


AnyNode = TypeVar("AnyNode", bound=NodeInfo)


def room_for(pod: Pod, node: NodeInfo, most: int) -> int:
    """How many such pods the node may take, up to `most`."""
    if node.pool not in pod.matching_pools or not fits(pod.shape.amounts, node.free):
        return 0
    if group := pod.spread_group:
        has_member = any(other.spread_group == group for other, _ in node.added)
        return 0 if has_member or any((ask.job, ask.application) == group for ask in node.running) else 1
    return copies_that_fit(pod.shape.amounts, node.free, most)


def depends_on_other_pods(pod: Pod) -> bool:
    """If not, `room_for` gives the same answer for all nodes of a pool that have the same free resources."""
    return pod.spread_group is not None


def nodes_with_room(pod: Pod, nodes: Iterable[AnyNode]) -> list[AnyNode]:
    """The nodes that pass the rules which do not depend on other pods. All pods of one shape get the same answer."""
    amounts, pools = pod.shape.amounts, pod.matching_pools
    # Comparing the tuples, which `fits` implies, rules out most full nodes much faster.
    return [node for node in nodes if amounts <= node.free and node.pool in pools and fits(amounts, node.free)]


def new_node_pools(pod: Pod) -> tuple[MachinePool, ...]:
    """The pools whose new, empty node would take the pod, as far as an autoscaler can tell before the node boots."""
    return pod.shape.expected_pools
