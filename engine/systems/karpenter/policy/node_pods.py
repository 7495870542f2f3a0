"""The pods on each node, with what it costs to disrupt them and what protects them."""

import math
from copy import copy
from dataclasses import dataclass
from functools import cache

from ....kubernetes.budgets import Budget, DisruptionBudgets
from ....kubernetes.pods import Pod, PodCounts, PodReader
from ....notation.durations import ticks
from ....notation.taints import untolerated
from ....simulation.cluster import Cluster
from ....simulation.state import Ask, JobState, Node
from ....simulation.vectors import added
from ..settings import KarpenterJobSettings

_DISRUPTED = ("karpenter.sh/disrupted:NoSchedule",)
_PRIORITY_SCALE = 2**25
_MAX_POD_COST = 10
_NODE_COST = 1.0


@dataclass(frozen=True, slots=True)
class NodePods:
    """The pods on one node, without those that are already terminating."""

    pods: PodCounts
    """Those that would need room elsewhere, which a DaemonSet's do not."""
    disruption_cost: float
    do_not_disrupt: dict[JobState, float]
    """The jobs that are marked do-not-disrupt, and until when."""
    with_budget: tuple[Ask, ...]
    """One pod of each job that a PodDisruptionBudget selects."""
    read_at: int
    asks: int

    @property
    def is_empty(self) -> bool:
        return self.disruption_cost <= _NODE_COST


class PodCache:
    def __init__(self, cluster: Cluster, reader: PodReader, budgets: DisruptionBudgets) -> None:
        self._reader, self.budgets = reader, budgets
        jobs = cluster.jobs.values()
        self._protected = {job for job in jobs if budgets.of(job) or KarpenterJobSettings.of(job.spec).do_not_disrupt}
        self._cost_of = cache(_eviction_cost)
        self._tracks_work = cluster.scenario.duration is None
        self.work_seen: set[tuple[str, JobState]] = set()
        """Each application and job that has been seen on a node. Work that starts again adds nothing to it.

        It is for detecting loops, so a run with a duration leaves it empty.
        """
        self._nodes: dict[Node, NodePods] = {}

    def copy(self) -> "PodCache":
        other = copy(self)
        other.work_seen, other._nodes = set(self.work_seen), {}
        return other

    def read(self, asks: list[Ask]) -> PodCounts:
        if self._tracks_work:
            self.work_seen.update([(ask.application.name, ask.job) for ask in asks])
        return self._reader.running(asks)

    def on_node(self, node: Node, now: int) -> NodePods:
        cached = self._nodes.get(node)
        if cached is None or cached.read_at <= node.changed_at or cached.asks != len(node.asks):
            cached = self._nodes[node] = self._read_node(node, now)
        return cached

    def evictable(self, node: Node, now: int) -> PodCounts:
        """Those that a drain may evict, and that then need room elsewhere."""
        return self.read([ask for ask in _workloads(node) if ask.job not in self._protected or self._moves(ask, now)])

    def _read_node(self, node: Node, now: int) -> NodePods:
        pods = self.read(_workloads(node))
        cost = _NODE_COST + added([self._cost_of(pod) * count for pod, count in pods.items()])
        do_not_disrupt: dict[JobState, float] = {}
        with_budget: dict[JobState, Ask] = {}
        for ask in node.asks if self._protected else ():
            if ask.job in self._protected and not ask.leaving:
                if until := do_not_disrupt_until(ask):
                    do_not_disrupt[ask.job] = max(until, do_not_disrupt.get(ask.job, 0))
                if self.budgets.covering(ask) and is_drained(ask):
                    with_budget[ask.job] = ask
        return NodePods(pods, cost, do_not_disrupt, tuple(with_budget.values()), now, len(node.asks))

    def _moves(self, ask: Ask, now: int) -> bool:
        if do_not_disrupt_until(ask) > now:
            return False
        budgets = self.budgets.covering(ask) if is_drained(ask) else ()
        return sum(budget.spec is not None for budget in budgets) < 2 and not any(map(_is_fully_blocking, budgets))


def do_not_disrupt_until(ask: Ask) -> float:
    """A gang's placeholders are the scheduler's own pods, which lack their job's annotations and labels."""
    setting = KarpenterJobSettings.of(ask.job.spec).do_not_disrupt
    if ask.placeholder or not setting:
        return 0
    return math.inf if setting is True else ask.started_at + ticks(setting)


def is_drained(ask: Ask) -> bool:
    """A pod that tolerates the taint which Karpenter puts on the node is not evicted, and ends with the node."""
    return bool(untolerated(ask.shape.tolerations, _DISRUPTED))


def _workloads(node: Node) -> list[Ask]:
    """Its pods, but for DaemonSets' and those that are terminating."""
    return [ask for ask in node.asks if not (ask.leaving or ask.job.is_daemon)]


def _is_fully_blocking(budget: Budget) -> bool:
    if budget.spec is None:
        return budget.jobs[0].spec.max_unavailable == 0
    return budget.spec.max_unavailable in ("0", "0%") or budget.spec.min_available == "100%"


def _eviction_cost(pod: Pod) -> float:
    return min(max(1 + pod.job.spec.priority / _PRIORITY_SCALE, 0), _MAX_POD_COST) * pod.asks
