"""The cluster as Karpenter sees it in one pass."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from ....kubernetes.placement_rules import ExistingNode, nodes_with_room
from ....kubernetes.pods import Pod, PodCounts, count_pods
from ....notation.durations import ticks
from ....simulation.state import Ask, MachinePool, Node, NodeState, Shape
from ..settings import NodePoolSettings
from .pods import NodePods, PodCache, disruption_budget, do_not_disrupt_until

# Looking a member up on its enum is slow enough to show in a pass over 1,000 nodes.
READY, BOOTING, DRAINING = NodeState.READY, NodeState.BOOTING, NodeState.DRAINING


@dataclass
class Snapshot:
    now: int
    nodes: list[Node]
    """Those that are booting, ready or draining."""
    marked_for_deletion: Collection[Node]
    """A node that this pass marks still looks ready, because decisions are carried out after the pass."""
    pending: PodCounts
    unavailable: dict[MachinePool, int]
    """The offerings for which the cloud had no capacity, and until when they are avoided."""
    pod_cache: PodCache
    _with_room: dict[Shape, list[ExistingNode]] = field(default_factory=dict, init=False)

    @cached_property
    def deleting(self) -> list[Node]:
        return [node for node in self.nodes if node.state is DRAINING or node in self.marked_for_deletion]

    @cached_property
    def active(self) -> list[Node]:
        """The nodes that are not being deleted, ready ones first. Real names are random, so age stands in for them."""
        nodes = [node for node in self.nodes if node.state is not DRAINING and node not in self.marked_for_deletion]
        return sorted(nodes, key=lambda node: (node.state is BOOTING, node.launched_at, node.order))

    @cached_property
    def active_counts(self) -> Counter[MachinePool]:
        return Counter(node.pool for node in self.active)

    @cached_property
    def reschedulable(self) -> PodCounts:
        """The pods on deleting nodes that may be evicted, and so need room elsewhere."""
        by_node = (self.pod_cache.read(list(filter(self._may_be_evicted, node.asks))) for node in self.deleting)
        return count_pods(entry for pods in by_node for entry in pods.items())

    def pods_on(self, node: Node) -> NodePods:
        return self.pod_cache.on_node(node, self.now)

    def pool_size(self, pool: str) -> int:
        return sum(count for offering, count in self.active_counts.items() if offering.spec.name == pool)

    def nodes_with_room(self, pod: Pod) -> list[ExistingNode]:
        if pod.shape not in self._with_room:
            self._with_room[pod.shape] = nodes_with_room(pod, self._existing_nodes)
        return self._with_room[pod.shape]

    @cached_property
    def _existing_nodes(self) -> list[ExistingNode]:
        """Until a node has registered, Karpenter can only go by what it expects the node to offer."""
        return [ExistingNode(node, node.pool.expected if node.state is BOOTING else node.free) for node in self.active]

    def _may_be_evicted(self, ask: Ask) -> bool:
        return not ask.leaving and do_not_disrupt_until(ask) <= self.now and disruption_budget(ask) != 0


def consolidatable_at(node: Node) -> int:
    """When a ready node's `consolidate_after` runs out."""
    wait = NodePoolSettings.of(node.pool.spec).consolidate_after
    return node.changed_at + (0 if isinstance(wait, str) else ticks(wait))
