"""First-fit packing of pods onto nodes, for the node autoscalers' scheduling simulations."""

from collections.abc import Iterable

from ..simulation.vectors import Vector
from .placement_rules import AddedPods, AnyNode, NodeInfo, depends_on_other_pods, room_for
from .pods import Pod, PodCounts


class Trial:
    """Placements that leave the nodes as they are until they are committed."""

    def __init__(self) -> None:
        self._changed: dict[NodeInfo, NodeInfo] = {}

    def place(self, pod: Pod, count: int, nodes: Iterable[AnyNode]) -> dict[AnyNode, int]:
        """Put each of the pods on the first node that has room. Returns how many each node took."""
        placed = {}
        for node in nodes:
            current = self._changed.get(node, node)
            if taken := room_for(pod, current, count):
                self._changed[node] = current.with_pods(pod, taken)
                placed[node] = taken
                count -= taken
                if not count:
                    break
        return placed

    def commit(self) -> None:
        for node, changed in self._changed.items():
            node.free, node.added = changed.free, changed.added


def fill_nodes(pods: PodCounts, order: Iterable[Pod], nodes: Iterable[NodeInfo]) -> PodCounts:
    """Pack the pods that `order` lists onto nodes of one pool. Returns all the pods that are left.

    Filling one node at a time gives the same packing as placing one pod at a time. It lets `nodes` be endless, and
    nodes with the same free resources are filled in the same way for as long as the pods last.
    """
    left, waiting = dict(pods), list(order)
    can_reuse = not any(map(depends_on_other_pods, waiting))
    fills: dict[Vector, tuple[AddedPods, Vector]] = {}
    for node in nodes if waiting else ():
        fill = fills.get(node.free) if can_reuse else None
        if fill is None or (fill[0] and any(left.get(pod, 0) < count for pod, count in fill[0])):
            fill = fills[node.free] = _fill(node, waiting, left)
        if not fill[0]:
            continue
        added, node.free = fill
        node.added += added
        for pod, count in added:
            left[pod] -= count
            if not left[pod]:
                del left[pod]
                waiting.remove(pod)
        if not waiting:
            break
    return left


def _fill(node: NodeInfo, waiting: list[Pod], left: PodCounts) -> tuple[AddedPods, Vector]:
    """The pods that the node would take, and the resources that would then be free."""
    filled = node
    for pod in waiting:
        if count := room_for(pod, filled, left[pod]):
            filled = filled.with_pods(pod, count)
    return filled.added[len(node.added) :], filled.free
