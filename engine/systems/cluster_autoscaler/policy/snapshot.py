"""One pass's picture of the cluster: the room on each node, and the size of each pool."""

from collections.abc import Collection
from itertools import chain

from ....simulation.state import Cluster, JobState, MachinePool, Node, NodeState
from ....simulation.vectors import Vector, plus
from .packing import Bin, pack
from .pods import Pods

# Looking a member up on its enum is slow enough to show in a pass over 1,000 nodes.
_READY, _BOOTING = NodeState.READY, NodeState.BOOTING


class Snapshot:
    def __init__(self, cluster: Cluster, expendable: Collection[JobState], without: Collection[Node]) -> None:
        """Expendable pods are left out, so the room that they hold counts as free."""
        self._space = cluster.space
        self.sizes: dict[MachinePool, int] = {}
        """Booting and draining nodes count, and so do those that this pass has launched."""
        self.ready: dict[MachinePool, list[Bin]] = {}
        self.draining: list[Node] = []
        booting: dict[tuple[int, int], list[Bin]] = {}
        for pool in cluster.pools.values():
            nodes = [node for node in pool.nodes.values() if node not in without] if without else pool.nodes.values()
            self.sizes[pool] = len(nodes)
            self.ready[pool] = [
                Bin(pool, _free_of(node, expendable) if expendable else node.free, node)
                for node in nodes
                if node.state is _READY
            ]
            for node in nodes if len(self.ready[pool]) < len(nodes) else ():
                if node.state is _BOOTING:
                    booting.setdefault((node.launched_at, pool.index), []).append(Bin(pool, pool.expected, node))
                elif node.state is not _READY:
                    self.draining.append(node)
        self.booting = [booting[launch] for launch in sorted(booting)]
        """Launch by launch, oldest first: packed in that order, pods find the nodes that were bought for them."""

    @property
    def registered(self) -> int:
        """The nodes that Kubernetes knows of."""
        return sum(map(len, self.ready.values())) + len(self.draining)

    def place(self, pods: Pods) -> Pods:
        """Put pods on the ready nodes, then on the booting ones. Returns those that fit on neither."""
        for bins in (*self.ready.values(), *self.booting):
            if pods and bins:
                pods = pack(pods, bins[0].pool, bins, self._space)
        return pods

    def counts_on_expendable_room(self) -> bool:
        return any(each.is_overbooked() for each in chain.from_iterable(self.ready.values()))


def _free_of(node: Node, expendable: Collection[JobState]) -> Vector:
    free = node.free
    for ask in node.asks:
        if ask.job in expendable:
            free = plus(free, ask.shape.amounts)
    return free
