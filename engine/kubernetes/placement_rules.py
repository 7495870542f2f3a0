"""Nodes in a node autoscaler's scheduling simulation, and how many pods each may take.

`room_for` applies every rule. The other functions apply some of them, so that callers can narrow a search first.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import TypeVar

from ..simulation.state import Ask, MachinePool, Node
from ..simulation.vectors import Vector, copies_that_fit, fits, minus, times
from .checker import PlacementChecker
from .pods import Pod
from .topology import Site

AddedPods = tuple[tuple[Pod, int], ...]


@dataclass(slots=True, eq=False)
class NodeInfo:
    """A node as an autoscaler's scheduling simulation sees it. Unless it is an `ExistingNode`, it is only planned."""

    pool: MachinePool
    free: Vector
    added: AddedPods = ()
    """The pods that the simulation has put on it, in that order."""
    running: Collection[Ask] = ()
    site: Site | None = None
    """What gives it labels and taints. Without one, it stands for any new node of its machine."""

    def with_pods(self, pod: Pod, count: int) -> "NodeInfo":
        free = minus(self.free, pod.shape.amounts if count == 1 else times(pod.shape.amounts, count))
        return NodeInfo(self.pool, free, (*self.added, (pod, count)), self.running, self.site)


class ExistingNode(NodeInfo):
    """A node that is ready or booting."""

    __slots__ = ("node",)

    def __init__(self, node: Node, free: Vector) -> None:
        self.node = self.site = node
        self.pool = node.pool
        self.free = free
        self.added = ()
        self.running = node.asks


AnyNode = TypeVar("AnyNode", bound=NodeInfo)


def room_for(pod: Pod, node: NodeInfo, most: int, checker: PlacementChecker | None = None) -> int:
    """How many such pods the node may take, up to `most`. The rules about other pods need a checker and a site."""
    if not (fits(pod.shape.needs, node.free) and _suits(pod, node)):
        return 0
    if group := pod.spread_group:
        has_member = any(other.spread_group == group for other, _ in node.added)
        return 0 if has_member or any((ask.job, ask.application) == group for ask in node.running) else 1
    if checker and node.site and pod.rules.depends_on_other_pods:
        return checker.room_for(pod.job, node.site, most, node.free)
    return copies_that_fit(pod.shape.amounts, node.free, most)


def _suits(pod: Pod, node: NodeInfo) -> bool:
    return pod.shape.allows[node.site.kind] if node.site else node.pool in pod.shape.matching_pools


def depends_on_other_pods(pod: Pod) -> bool:
    """If not, `room_for` gives the same answer for all nodes of a kind that have the same free resources."""
    return pod.spread_group is not None or pod.rules.depends_on_other_pods


def nodes_with_room(pod: Pod, nodes: Iterable[AnyNode]) -> list[AnyNode]:
    """The nodes that pass the rules which do not depend on other pods. All pods of one shape get the same answer."""
    needs = pod.shape.needs
    # Comparing the tuples, which `fits` implies, rules out most full nodes much faster.
    return [node for node in nodes if needs <= node.free and fits(needs, node.free) and _suits(pod, node)]


def new_node_pools(pod: Pod) -> tuple[MachinePool, ...]:
    """The pools whose new, empty node would take the pod, as far as an autoscaler can tell before the node boots."""
    return pod.shape.expected_pools
