"""What Karpenter reads from the pods on a node: the cost of disrupting them, and what protects them from eviction."""

import math
from dataclasses import dataclass, field

from ....kubernetes.pods import PodCounts, PodReader
from ....notation.durations import ticks
from ....simulation.state import Ask, JobState, Node
from ....simulation.vectors import added
from ..settings import KarpenterJobSettings

_PRIORITY_SCALE = 2**25
_MAX_POD_COST = 10
_NODE_COST = 1.0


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
