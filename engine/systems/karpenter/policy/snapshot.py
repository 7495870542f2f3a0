"""The cluster as Karpenter sees it in one pass: its nodes, their pods, and the pods that need room."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property, reduce

from ....kubernetes.daemon_sets import DaemonSets
from ....kubernetes.placement_rules import ExistingNode, nodes_with_room
from ....kubernetes.pods import Pod, PodCounts, count_pods
from ....kubernetes.topology import PlannedNode, Topology
from ....notation.durations import ticks
from ....notation.taints import parse_taint
from ....simulation.cluster import Cluster
from ....simulation.state import JobState, MachinePool, Node, NodeState, Shape
from ....simulation.vectors import minus
from ..settings import NodePoolSettings
from .node_pods import NodePods, PodCache
from .offering_table import Mask, OfferingTable

# Looking a member up on its enum is slow enough to show in a pass over 1,000 nodes.
READY, BOOTING, DRAINING = NodeState.READY, NodeState.BOOTING, NodeState.DRAINING


@dataclass
class Snapshot:
    cluster: Cluster
    now: int
    nodes: list[Node]
    """Those that are booting, ready or draining."""
    marked_for_deletion: Collection[Node]
    """A node that this pass marks still looks ready, because decisions are carried out after the pass."""
    pending: PodCounts
    unavailable: dict[MachinePool, int]
    """The offerings for which the cloud had no capacity, and until when they are avoided."""
    pod_cache: PodCache
    all_daemon_sets: DaemonSets
    _sold_out: dict[OfferingTable, Mask] = field(default_factory=dict, init=False)
    _with_room: dict[Shape, list[ExistingNode]] = field(default_factory=dict, init=False)

    @cached_property
    def states(self) -> list[NodeState]:
        return [node.state for node in self.nodes]

    @cached_property
    def deleting(self) -> list[Node]:
        return [node for node in self.nodes if node.state is DRAINING or node in self.marked_for_deletion]

    @cached_property
    def active(self) -> list[Node]:
        """The nodes that are not being deleted, ready ones first. Real names are random, so age stands in for them."""
        nodes = [node for node in self.nodes if node.state is not DRAINING and node not in self.marked_for_deletion]
        return sorted(nodes, key=lambda node: (not is_initialised(node), node.launched_at, node.order))

    @cached_property
    def settling(self) -> frozenset[Node]:
        """The ready nodes whose `consolidate_after` has not run out."""
        return frozenset(node for node in self.active if consolidatable_at(node) > self.now and is_initialised(node))

    @cached_property
    def active_counts(self) -> Counter[MachinePool]:
        return Counter(node.pool for node in self.active)

    @cached_property
    def leaving(self) -> dict[Node, PodCounts]:
        """The pods on each deleting node that may be evicted, and so need room elsewhere."""
        return {node: self.pod_cache.evictable(node, self.now) for node in self.deleting}

    @cached_property
    def reschedulable(self) -> PodCounts:
        """The same, and a StatefulSet's terminating pods, whose successors are not created until they have gone."""
        terminating = [ask for node in self.deleting for ask in node.asks if ask.leaving]
        ending = (self.pod_cache.read([ask]) for ask in terminating if ask.job.spec.controller == "StatefulSet")
        return count_pods(entry for pods in (*self.leaving.values(), *ending) for entry in pods.items())

    @cached_property
    def daemon_sets(self) -> tuple[JobState, ...]:
        return self.all_daemon_sets.existing()

    @cached_property
    def running_pods(self) -> Topology:
        return Topology(self.cluster)

    def sold_out(self, table: OfferingTable) -> Mask:
        if table not in self._sold_out:
            self._sold_out[table] = table.mask_of(self.unavailable)
        return self._sold_out[table]

    def expected_daemons(self, node: Node) -> list[JobState]:
        """The DaemonSets whose pods belong on the node and are not there yet."""
        if node.state is BOOTING:
            return self.all_daemon_sets.on_new_node(node.labels, node.kind.taints)
        return self._waiting_daemons.get(node, [])

    def pods_on(self, node: Node) -> NodePods:
        return self.pod_cache.on_node(node, self.now)

    def pool_size(self, pool: str) -> int:
        return sum(count for offering, count in self.active_counts.items() if offering.spec.name == pool)

    def nodes_with_room(self, pod: Pod) -> list[ExistingNode]:
        if pod.shape not in self._with_room:
            self._with_room[pod.shape] = nodes_with_room(pod, self.existing_nodes)
        return self._with_room[pod.shape]

    @cached_property
    def existing_nodes(self) -> list[ExistingNode]:
        return list(map(self._existing_node, self.active))

    def _existing_node(self, node: Node) -> ExistingNode:
        """Until a node has registered, Karpenter can only go by what it expects the node to offer."""
        free = node.pool.expected if node.state is BOOTING else node.free
        if self.daemon_sets:
            free = reduce(minus, (job.shape.amounts for job in self.expected_daemons(node)), free)
        existing = ExistingNode(node, free)
        if waiting := startup_taints(node):
            kind, taints = node.kind, tuple(each for each in node.kind.taints if each not in waiting)
            kind = self.cluster.kinds.of(node.pool, node.name, node.labels, taints, unschedulable=kind.unschedulable)
            existing.site = PlannedNode(kind, node.labels, free)
        return existing

    @cached_property
    def _waiting_daemons(self) -> dict[Node, list[JobState]]:
        waiting: dict[Node, list[JobState]] = {}
        for job in self.daemon_sets:
            for ask in job.asks:
                if ask.tied_to and not ask.node:
                    waiting.setdefault(ask.tied_to, []).append(job)
        return waiting


def startup_taints(node: Node) -> tuple[str, ...]:
    """Those that a listed node still has. A launched node loses them when its boot time ends."""
    if node.kind.taints == node.pool.spec.taints:
        return ()
    named = {parse_taint(each).key for each in NodePoolSettings.of(node.pool.spec).startup_taints}
    return tuple(each for each in node.kind.taints if parse_taint(each).key in named)


def is_initialised(node: Node) -> bool:
    return node.state is not BOOTING and not startup_taints(node)


def consolidatable_at(node: Node) -> int:
    """When a ready node's `consolidate_after` runs out."""
    settings = NodePoolSettings.of(node.pool.spec)
    wait = settings.consolidate_after
    return node.changed_at + (0 if isinstance(wait, str) or not settings.managed else ticks(wait))
