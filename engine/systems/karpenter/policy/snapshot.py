"""The cluster as Karpenter sees it in one pass: its nodes, and the pods on each with what protects them."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from ....kubernetes.placement_rules import ExistingNode, nodes_with_room
from ....kubernetes.pods import Pod, PodCounts, PodReader, count_pods
from ....notation.durations import ticks
from ....simulation.state import Ask, JobState, MachinePool, Node, NodeState, Shape
from ....simulation.vectors import added
from ..settings import KarpenterJobSettings, NodePoolSettings

_PRIORITY_SCALE = 2**25
_MAX_POD_COST = 10
_NODE_COST = 1.0
# Looking a member up on its enum is slow enough to show in a pass over 1,000 nodes.
READY, BOOTING, DRAINING = NodeState.READY, NodeState.BOOTING, NodeState.DRAINING


@dataclass(frozen=True, slots=True)
class NodePods:
    """The pods on one node, without those that are already terminating."""

    pods: PodCounts
    disruption_cost: float
    do_not_disrupt: dict[JobState, float]
    """The jobs that are marked do-not-disrupt, and until when."""
    jobs_with_budget: tuple[JobState, ...]
    read_at: int

    @property
    def is_empty(self) -> bool:
        return self.disruption_cost <= _NODE_COST


@dataclass(slots=True)
class PodCache:
    reader: PodReader
    work_seen: set[tuple[str, JobState]] = field(default_factory=set)
    """Each application and job that has been seen on a node. Work that starts again adds nothing to it."""
    _nodes: dict[Node, NodePods] = field(default_factory=dict)

    def copy(self) -> "PodCache":
        return PodCache(self.reader, set(self.work_seen))

    def read(self, asks: list[Ask]) -> PodCounts:
        self.work_seen.update((ask.application.name, ask.job) for ask in asks)
        return self.reader.running(asks)

    def on_node(self, node: Node, now: int) -> NodePods:
        cached = self._nodes.get(node)
        if cached is None or cached.read_at <= node.changed_at:
            cached = self._nodes[node] = self._read_node(node, now)
        return cached

    def _read_node(self, node: Node, now: int) -> NodePods:
        asks = [ask for ask in node.asks if not ask.leaving]
        pods = self.read(asks)
        cost = _NODE_COST + added(_eviction_cost(pod.job) * pod.asks * count for pod, count in pods.items())
        do_not_disrupt: dict[JobState, float] = {}
        for ask in asks:
            if until := do_not_disrupt_until(ask):
                do_not_disrupt[ask.job] = max(until, do_not_disrupt.get(ask.job, 0))
        with_budget = dict.fromkeys(ask.job for ask in asks if disruption_budget(ask) is not None)
        return NodePods(pods, cost, do_not_disrupt, tuple(with_budget), now)


def do_not_disrupt_until(ask: Ask) -> float:
    """A gang's placeholders are the scheduler's own pods, which lack their job's annotations and labels."""
    setting = KarpenterJobSettings.of(ask.job.spec).do_not_disrupt
    if ask.placeholder or not setting:
        return 0
    return math.inf if setting is True else ask.started_at + ticks(setting)


def disruption_budget(ask: Ask) -> int | None:
    return None if ask.placeholder else ask.job.spec.max_unavailable


def _eviction_cost(job: JobState) -> float:
    return min(max(1 + job.spec.priority / _PRIORITY_SCALE, 0), _MAX_POD_COST)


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
