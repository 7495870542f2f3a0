"""First-fit packing of pods onto nodes, for the node autoscalers' scheduling simulations."""

from collections.abc import Iterable

from ..simulation.vectors import Vector
from .checker import PlacementChecker
from .placement_rules import AddedPods, AnyNode, NodeInfo, depends_on_other_pods, room_for
from .pods import Pod, PodCounts


class Trial:
    """Placements that leave the nodes as they are until they are committed.

    The checker counts them at once, so call `roll_back` to abandon a trial that has one.
    """

    def __init__(self, checker: PlacementChecker | None = None) -> None:
        self._changed: dict[NodeInfo, NodeInfo] = {}
        self._checker = checker
        self._mark = checker.mark() if checker else 0

    def place(self, pod: Pod, count: int, nodes: Iterable[AnyNode]) -> dict[AnyNode, int]:
        """Put each of the pods on the first node that has room. Returns how many each node took."""
        placed: dict[AnyNode, int] = {}
        if not pod.rules.spread:
            self._place_in_turn(pod, count, nodes, placed)
            return placed
        nodes = list(nodes)  # A pod in one domain can open a node that refused the last pod.
        while count and (taken := self._place_in_turn(pod, count, nodes, placed)):
            count -= taken
        return placed

    def _place_in_turn(self, pod: Pod, count: int, nodes: Iterable[AnyNode], placed: dict[AnyNode, int]) -> int:
        left = count
        for node in nodes:
            current = self._changed.get(node, node)
            if taken := room_for(pod, current, left, self._checker):
                self._changed[node] = _with_pods(current, pod, taken, self._checker)
                placed[node] = placed.get(node, 0) + taken
                left -= taken
                if not left:
                    break
        return count - left

    def roll_back(self) -> None:
        if self._checker:
            self._checker.roll_back(self._mark)

    def commit(self) -> None:
        for node, changed in self._changed.items():
            node.free, node.added = changed.free, changed.added


def fill_nodes(
    pods: PodCounts, order: Iterable[Pod], nodes: Iterable[NodeInfo], checker: PlacementChecker | None = None
) -> PodCounts:
    """Pack the pods that `order` lists onto nodes of one pool. Returns all the pods that are left.

    Filling one node at a time gives the same packing as placing one pod at a time. It lets `nodes` be endless, and
    nodes with the same free resources are filled in the same way for as long as the pods last. Pods with spread
    constraints keep to them, but are not offered a node twice, as `Trial.place` does.
    """
    left, waiting = dict(pods), list(order)
    can_reuse = not any(
        depends_on_other_pods(pod) or (checker and checker.rules.is_involved(pod.job)) for pod in waiting
    )
    fills: dict[object, tuple[AddedPods, Vector]] = {}
    for node in nodes if waiting else ():
        key = (node.site and node.site.kind, node.free)
        fill = fills.get(key) if can_reuse else None
        if fill is None or (fill[0] and any(left.get(pod, 0) < count for pod, count in fill[0])):
            fill = fills[key] = _fill(node, waiting, left, checker)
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


def _fill(
    node: NodeInfo, waiting: list[Pod], left: PodCounts, checker: PlacementChecker | None
) -> tuple[AddedPods, Vector]:
    """The pods that the node would take, and the resources that would then be free."""
    filled = node
    for pod in waiting:
        if count := room_for(pod, filled, left[pod], checker):
            filled = _with_pods(filled, pod, count, checker)
    return filled.added[len(node.added) :], filled.free


def _with_pods(node: NodeInfo, pod: Pod, count: int, checker: PlacementChecker | None) -> NodeInfo:
    if checker and node.site and checker.rules.is_involved(pod.job):
        checker.add_pods(pod.job, node.site, count)
    return node.with_pods(pod, count)
