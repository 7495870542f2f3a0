"""Checks that a node's pods fit on the other nodes, counting the moves already planned for earlier removals."""

from collections.abc import Iterator, Sequence

from ....kubernetes.checker import PlacementChecker
from ....kubernetes.packing import Trial
from ....kubernetes.placement_rules import ExistingNode, NodeInfo, room_for
from ....kubernetes.pods import Pod, PodCounts


class RemovalSimulator:
    def __init__(self, destinations: Sequence[NodeInfo], checker: PlacementChecker | None) -> None:
        """Pods go to the first destination that has room."""
        self._destinations = destinations
        self._checker = checker
        self._removed: set[NodeInfo] = set()
        self._may_have_room: dict[Pod, list[NodeInfo]] = {}
        """Each list is reversed. Room only shrinks, so a node that refuses a pod is struck off its list for good."""

    def remove(self, node: ExistingNode, pods: PodCounts) -> Pod | None:
        """Move all the pods off the node and remove it, or else change nothing and return a pod that has no place."""
        checker, trial = self._checker, Trial(self._checker)
        if checker:
            checker.remove_node(node.node)
            # While it drains, the empty node is still a domain, unless the constraints heed the taint that it gets.
            if any(each.spec.node_taints_policy == "Ignore" for pod in pods for each in pod.rules.spread):
                checker.add_node(node.node)
        for pod in sorted(pods, key=lambda pod: pod.shape.amounts, reverse=True):
            if sum(trial.place(pod, pods[pod], self._destinations_for(pod, node)).values()) < pods[pod]:
                trial.roll_back()
                return pod
        trial.commit()
        if checker:
            checker.remove_node(node.node)
        self._removed.add(node)
        return None

    def has_room_but_for_other_pods(self, pod: Pod, source: NodeInfo) -> bool:
        return pod.rules.depends_on_other_pods and any(self._destinations_for(pod, source))

    def _destinations_for(self, pod: Pod, source: NodeInfo) -> Iterator[NodeInfo]:
        if pod not in self._may_have_room:
            self._may_have_room[pod] = list(reversed(self._destinations))
        nodes = self._may_have_room[pod]
        for position in reversed(range(len(nodes))):
            node = nodes[position]
            if node in self._removed or not room_for(pod, node, 1):
                del nodes[position]
            elif node is not source:
                yield node
