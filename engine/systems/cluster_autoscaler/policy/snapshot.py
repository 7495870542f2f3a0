"""The cluster as Cluster Autoscaler sees it in one pass: the room on each node, and the size of each node group."""

from collections.abc import Collection
from functools import reduce

from ....kubernetes.packing import fill_nodes
from ....kubernetes.placement_rules import ExistingNode
from ....kubernetes.pods import PodCounts
from ....simulation.state import Cluster, JobState, MachinePool, Node, NodeState
from ....simulation.vectors import Vector, fits, plus, times
from .estimator import largest_first

# Looking a member up on its enum is slow enough to show in a pass over 1,000 nodes.
READY, BOOTING = NodeState.READY, NodeState.BOOTING


class Snapshot:
    def __init__(self, cluster: Cluster, expendable: Collection[JobState], removed: Collection[Node]) -> None:
        """Expendable pods are left out, so the room that they hold counts as free."""
        self._space = cluster.space
        self.target_sizes: dict[MachinePool, int] = {}
        """Booting and draining nodes count, and so do those that this pass has launched."""
        self.ready: dict[MachinePool, list[ExistingNode]] = {}
        self.draining: list[Node] = []
        launches: dict[tuple[int, int], list[ExistingNode]] = {}
        for group in cluster.pools.values():
            nodes = [node for node in group.nodes.values() if node not in removed] if removed else group.nodes.values()
            self.target_sizes[group] = len(nodes)
            self.ready[group] = [
                ExistingNode(node, _free_without(node, expendable) if expendable else node.free)
                for node in nodes
                if node.state is READY
            ]
            for node in nodes if len(self.ready[group]) < len(nodes) else ():
                if node.state is BOOTING:
                    launches.setdefault((node.launched_at, group.index), []).append(ExistingNode(node, group.expected))
                elif node.state is not READY:
                    self.draining.append(node)
        self.upcoming = [launches[launch] for launch in sorted(launches)]
        """The booting nodes of each launch, oldest first. In this order, pods find the nodes bought for them."""

    @property
    def registered_count(self) -> int:
        """The number of nodes that Kubernetes knows of."""
        return sum(map(len, self.ready.values())) + len(self.draining)

    def place(self, pods: PodCounts) -> PodCounts:
        """Put pods on the ready nodes, then on the upcoming ones. Returns the pods that fit on neither."""
        for nodes in (*self.ready.values(), *self.upcoming):
            if pods and nodes:
                pods = fill_nodes(pods, largest_first(pods, nodes[0].pool, self._space), nodes)
        return pods


def needs_expendable_room(info: ExistingNode) -> bool:
    """Whether the pods that this pass put on the node fit only because its expendable pods were left out."""
    if not (info.added and info.running):
        return False
    return not fits(reduce(plus, (times(pod.shape.amounts, count) for pod, count in info.added)), info.node.free)


def _free_without(node: Node, expendable: Collection[JobState]) -> Vector:
    return reduce(plus, [ask.shape.amounts for ask in node.asks if ask.job in expendable], node.free)
