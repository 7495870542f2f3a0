"""Asks as Karpenter sees them: pods, counted by kind."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ....notation.durations import ticks
from ....simulation.placement_groups import WaitingGroups
from ....simulation.policies import Demand
from ....simulation.state import Application, Ask, Cluster, JobState, Node, Shape
from ....simulation.vectors import added, times

_PRIORITY_SCALE = 2**25
_MOST_POD_COST = 10
NODE_COST = 1.0


class Pod(NamedTuple):
    job: JobState
    shape: Shape
    asks: int = 1
    """More than one if it stands for the bundles of a STRICT_PACK group."""
    apart: Application | None = None
    """The STRICT_SPREAD group, no two of whose pods share a node."""


Pods = tuple[tuple[Pod, int], ...]


@dataclass(frozen=True, slots=True)
class Tenants:
    """What runs on a node. Asks that are already leaving do not count."""

    pods: Pods
    disruption_cost: float
    shields: tuple[tuple[JobState, float], ...]
    """The jobs that say do-not-disrupt, and until when."""
    budgeted: tuple[JobState, ...]
    """The jobs that have a pod disruption budget."""
    read_at: int


def merged(pods: Iterable[tuple[Pod, int]]) -> Pods:
    counts: dict[Pod, int] = {}
    for pod, count in pods:
        counts[pod] = counts.get(pod, 0) + count
    return tuple(counts.items())


def shielded_until(ask: Ask) -> float:
    """Placeholders are pods of YuniKorn's own, without their job's annotations or labels."""
    setting = ask.job.spec.do_not_disrupt
    if ask.placeholder or not setting:
        return 0
    return math.inf if setting is True else ask.started_at + ticks(setting)


def disruption_budget(ask: Ask) -> int | None:
    return None if ask.placeholder else ask.job.spec.max_unavailable


class PodReader:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._has_groups = cluster.scenario.scheduler_kind == "ray"
        self._tenants: dict[Node, Tenants] = {}
        self.work_seen: set[tuple[str, JobState]] = set()
        """By application. It grows with new work, but not with work that starts again."""

    def copy(self) -> "PodReader":
        """Reading through it leaves this one as it is."""
        other = PodReader(self._cluster)
        other.work_seen = set(self.work_seen)
        return other

    def pending(self, demand: Sequence[Demand]) -> Pods:
        return merged(self._pending(demand))

    def _pending(self, demand: Sequence[Demand]) -> Iterator[tuple[Pod, int]]:
        groups = WaitingGroups()
        for each in demand:
            group = groups.next_of(each.job) if each.group == "STRICT_SPREAD" else None
            if each.count:
                yield self._pods(each.job, group, each.count)

    def placed(self, asks: Iterable[Ask]) -> Pods:
        """The asks of one node."""
        counts = Counter((ask.job, ask.application) for ask in asks)
        self.work_seen.update((application.name, job) for job, application in counts)
        return merged(self._pods(job, application, count) for (job, application), count in counts.items())

    def _pods(self, job: JobState, application: Application | None, count: int) -> tuple[Pod, int]:
        shape, strategy = job.shape, job.spec.placement_group if self._has_groups else None
        if strategy == "STRICT_PACK":
            summed = self._cluster.shape(times(shape.amounts, count), shape.selector, shape.tolerations)
            return Pod(job, summed, count), 1
        return Pod(job, shape, apart=application if strategy == "STRICT_SPREAD" else None), count

    def tenants(self, node: Node, now: int) -> Tenants:
        known = self._tenants.get(node)
        if known is None or known.read_at <= node.changed_at:
            known = self._tenants[node] = self._read(node, now)
        return known

    def _read(self, node: Node, now: int) -> Tenants:
        staying = [ask for ask in node.asks if not ask.leaving]
        pods = self.placed(staying)
        cost = NODE_COST + added(_eviction_cost(pod.job) * pod.asks * count for pod, count in pods)
        shields: dict[JobState, float] = {}
        budgeted: dict[JobState, None] = {}
        if any(pod.job.spec.do_not_disrupt or pod.job.spec.max_unavailable is not None for pod, _ in pods):
            for ask in staying:
                if until := shielded_until(ask):
                    shields[ask.job] = max(until, shields.get(ask.job, 0))
                if disruption_budget(ask) is not None:
                    budgeted[ask.job] = None
        return Tenants(pods, cost, tuple(shields.items()), tuple(budgeted), now)


def _eviction_cost(job: JobState) -> float:
    return min(max(1 + job.spec.priority / _PRIORITY_SCALE, 0), _MOST_POD_COST)
