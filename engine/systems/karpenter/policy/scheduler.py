"""Karpenter's scheduling simulation, which serves both provisioning and consolidation. It binds no pod."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from typing import NamedTuple

from ....kubernetes.pod_rules import RuleBook
from ....kubernetes.pods import Pod, count_pods
from ....kubernetes.topology import Topology as RunningPods
from ....scenario.model.cluster import Pool
from ....simulation.cluster import Cluster
from ....simulation.state import JobState, Node
from ..settings import KarpenterSettings, NodePoolSettings
from .existing_nodes import ExistingNodes
from .node_claims import NodeClaim
from .packing import Packing, Placed
from .preferences import Preferences, Stage
from .snapshot import Snapshot, is_initialised
from .templates import Template
from .topology import OfferedDomains, Topology


class Origin(Enum):
    """Where a pod that needs room is now."""

    CANDIDATE = "on a node that consolidation is trying to remove"
    DELETING = "on a node that is being deleted"
    PENDING = "on no node"


_ORIGINS = tuple(Origin)  # Iterating over an enum is slow.


class Assignment(NamedTuple):
    pod: Pod
    pods: int
    target: Node | str
    """An existing node, or the NodePool of a new NodeClaim."""


_Queue = list[tuple[Pod, int, Origin]]


@dataclass(slots=True)
class Results:
    packing: Packing
    nominated: set[Node] = field(default_factory=set)
    """The existing nodes that were given pods."""
    asks_on_node_claims: Counter[tuple[str, Origin]] = field(default_factory=Counter)
    """By the name of the NodePool."""
    assignments: list[Assignment] = field(default_factory=list)
    """Where the pending pods went."""
    unschedulable: list[Pod] = field(default_factory=list)
    left_over: dict[Pod, Stage] = field(default_factory=dict)
    """The candidates' pods that no existing node took, and how far each had been relaxed."""
    strands_pods: bool = False
    """Whether a pod that is running would have nowhere to go."""

    @property
    def node_claims(self) -> list[NodeClaim]:
        return self.packing.claims

    def record(self, pod: Pod, origin: Origin, placed: Placed) -> None:
        target, count, stage = placed
        if isinstance(target, Node):
            self.nominated.add(target)
            self.strands_pods |= origin is Origin.CANDIDATE and not is_initialised(target)
        else:
            self.asks_on_node_claims[target.pool, origin] += count * pod.asks
            if origin is Origin.CANDIDATE:
                self.left_over[pod] = stage
        if origin is Origin.PENDING:
            self.assignments.append(Assignment(pod, count, target if isinstance(target, Node) else target.pool))


class Scheduler:
    def __init__(self, cluster: Cluster, rules: RuleBook) -> None:
        node_pools = (pool for pool in cluster.scenario.pools if NodePoolSettings.of(pool).managed)
        self.templates = {pool.name: Template(cluster, pool.name) for pool in by_weight(node_pools)}
        self.stages = Preferences(cluster, rules).stages
        self._domains = OfferedDomains(self.templates.values())
        self._relaxes_min_values = KarpenterSettings.of(cluster.scenario.autoscaler).min_values_policy == "BestEffort"
        self._no_topology = None if rules else Topology(RunningPods(cluster), self._domains, (), (), ())
        """Where no job has a rule about other pods, one that counts nothing serves every simulation."""
        sorted_by = cluster.space.positions("cpu", "memory")
        self._rank = cache(lambda pod: [-pod.shape.amounts[index] for index in sorted_by])
        self._daemon_sets: tuple[JobState, ...] = ()

    def solve(self, snapshot: Snapshot, candidates: Sequence[Node] = ()) -> Results:
        """With candidates, it simulates their removal and stops as soon as that has failed."""
        displaced = count_pods(entry for node in candidates for entry in snapshot.pods_on(node).pods.items())
        # Of equal pods the oldest goes first, and running pods are taken to be older than pending ones.
        by_origin = zip(_ORIGINS, (displaced, snapshot.reschedulable, snapshot.pending), strict=True)
        queue = [(pod, count, origin) for origin, pods in by_origin for pod, count in pods.items()]
        queue.sort(key=lambda entry: self._rank(entry[0]))
        results = Results(self._packing(snapshot, candidates, queue))
        while queue:
            failed = self._round(results, queue, stops_early=bool(candidates))
            queue = failed if failed != queue else []
            if not queue:
                for entry in failed:
                    self._give_up(results, *entry)
        return results

    def _round(self, results: Results, queue: _Queue, *, stops_early: bool) -> _Queue:
        """Returns the pods that failed and may yet succeed, because their rules depend on where others went."""
        packing, failed = results.packing, []
        for pod, count, origin in queue:
            stages = self.stages(pod.job)
            for placed in packing.place(pod, stages, count, is_displaced=origin is Origin.CANDIDATE):
                count -= placed.pods
                results.record(pod, origin, placed)
            if count and packing.topology.terms(stages[-1]):
                failed.append((pod, count, origin))
            elif count:
                self._give_up(results, pod, count, origin)
            if stops_early and (results.strands_pods or len(packing.claims) > 1):
                return []
        return failed

    def _give_up(self, results: Results, pod: Pod, _: int, origin: Origin) -> None:
        results.unschedulable.append(pod)
        results.strands_pods |= origin is not Origin.PENDING
        if origin is Origin.CANDIDATE:
            results.left_over.setdefault(pod, self.stages(pod.job)[-1])

    def _packing(self, snapshot: Snapshot, candidates: Sequence[Node], queue: _Queue) -> Packing:
        templates = self.templates.values()
        if snapshot.daemon_sets != self._daemon_sets:
            self._daemon_sets = snapshot.daemon_sets
            for template in templates:
                template.charge_daemon_sets(self._daemon_sets)
        node_counts = dict(snapshot.active_counts)
        for node in candidates:
            node_counts[node.pool] -= 1
        return Packing(
            ExistingNodes(snapshot, set(candidates)),
            self._no_topology or self._topology(snapshot, candidates, queue),
            {each: each.table.all & ~snapshot.sold_out(each.table) for each in templates},
            {each: each.limits.remaining(node_counts) for each in templates},
            self._relaxes_min_values,
            2 if candidates else sys.maxsize,
        )

    def _topology(self, snapshot: Snapshot, candidates: Sequence[Node], queue: _Queue) -> Topology:
        stages = [stage for pod, _, _ in queue for stage in self.stages(pod.job)]
        moving = [*((node, snapshot.pods_on(node).pods) for node in candidates), *snapshot.leaving.items()]
        leaving = ((pod.job, node, count * pod.asks) for node, pods in moving for pod, count in pods.items())
        return Topology(snapshot.running_pods, self._domains, stages, leaving, {*candidates, *snapshot.deleting})


def by_weight(pools: Iterable[Pool]) -> list[Pool]:
    """The order in which NodePools are tried for a new node."""
    return sorted(pools, key=lambda pool: (NodePoolSettings.of(pool).weight or 0, pool.name), reverse=True)
