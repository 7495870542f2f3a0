"""Karpenter's scheduling simulation, which serves both provisioning and consolidation. It binds no pod.

It works on counts of equal pods, and gives the same result as taking one pod at a time.
"""

import sys
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from ....kubernetes.packing import Trial
from ....kubernetes.placement_rules import new_node_pools
from ....kubernetes.pods import Pod, count_pods
from ....scenario.model.cluster import Pool
from ....simulation.causes import Cause
from ....simulation.state import Cluster, MachinePool, Node
from ....simulation.vectors import Vector, minus
from ..causes import LimitsReached, NoTypeLeft
from ..settings import NodePoolSettings
from .node_claims import NodeClaim, meets_min_values, share_out
from .offerings import Limits
from .snapshot import BOOTING, Snapshot, consolidatable_at


class Origin(Enum):
    """Where a pod that needs room is now."""

    CANDIDATE = "on a node that consolidation is trying to remove"
    DELETING = "on a node that is being deleted"
    PENDING = "on no node"


class Assignment(NamedTuple):
    pod: Pod
    pods: int
    target: Node | str
    """An existing node, or the NodePool of a new NodeClaim."""


@dataclass(slots=True)
class Results:
    unavailable: frozenset[MachinePool]
    remaining_limits: dict[str, Vector]
    node_claims: list[NodeClaim] = field(default_factory=list)
    nominated: set[Node] = field(default_factory=set)
    """The existing nodes that were given pods."""
    asks_on_node_claims: Counter[tuple[str, Origin]] = field(default_factory=Counter)
    """By the name of the NodePool."""
    assignments: list[Assignment] = field(default_factory=list)
    """Where the pending pods went."""
    unschedulable: list[Pod] = field(default_factory=list)
    strands_pods: bool = False
    """Whether a pod that is running would have nowhere to go."""


class Scheduler:
    def __init__(self, cluster: Cluster) -> None:
        self.limits = {
            pool.name: Limits(pool, cluster.offerings[pool.name]) for pool in by_weight(cluster.scenario.pools)
        }
        self._sorted_by = cluster.space.positions("cpu", "memory")
        # Consolidation asks the same questions at every poll.
        self._empty_node_claim = lru_cache(256)(lambda offerings: NodeClaim(offerings, cluster.space.zero))
        self._cached_node_claim = lru_cache(4096)(self._new_node_claim)

    def solve(self, snapshot: Snapshot, candidates: Sequence[Node] = ()) -> Results:
        """With candidates, it simulates their removal and stops as soon as that has failed."""
        displaced = count_pods(entry for node in candidates for entry in snapshot.pods_on(node).pods.items())
        # Of equal pods the oldest goes first, and running pods are taken to be older than pending ones.
        by_origin = zip(Origin, (displaced, snapshot.reschedulable, snapshot.pending), strict=True)
        queue = [(pod, count, origin) for origin, pods in by_origin for pod, count in pods.items()]
        queue.sort(key=lambda entry: [-entry[0].shape.amounts[index] for index in self._sorted_by])

        removed, node_counts = set(candidates), dict(snapshot.active_counts)
        for node in candidates:
            node_counts[node.pool] -= 1
        remaining = {pool: limits.remaining(node_counts) for pool, limits in self.limits.items()}
        results, trial = Results(frozenset(snapshot.unavailable), remaining), Trial()
        for pod, count, origin in queue:
            if left := _add_to_existing_nodes(results, trial, snapshot, pod, count, origin, removed):
                self._add_to_node_claims(results, pod, left, origin, 2 if candidates else sys.maxsize)
            if candidates and (results.strands_pods or len(results.node_claims) > 1):
                break
        return results

    def why_unschedulable(self, results: Results, pod: Pod) -> Cause:
        """The results must have no NodeClaim, because each is charged more against the limits than it will use."""
        job = pod.job.spec.name
        if not new_node_pools(pod):
            return NoTypeLeft(job, "group" if pod.asks > 1 else "fit")
        pools = [pool for pool in self.limits if meets_min_values(_compatible_offerings(pool, pod))]
        if not pools:
            return NoTypeLeft(job, "min values")
        exceeded = tuple(
            limit
            for pool in pools
            if meets_min_values(available := _compatible_offerings(pool, pod, results.unavailable))
            and (limit := self.limits[pool].first_exceeded(available, results.remaining_limits[pool]))
        )
        return LimitsReached(job, exceeded) if exceeded else NoTypeLeft(job, "sold out")

    def _add_to_node_claims(self, results: Results, pod: Pod, count: int, origin: Origin, max_claims: int) -> None:
        for pool, taken in self._fill_node_claims(results, pod, count, max_claims):
            count -= taken
            results.asks_on_node_claims[pool, origin] += taken * pod.asks
            if origin is Origin.PENDING:
                results.assignments.append(Assignment(pod, taken, pool))
        if count:
            results.unschedulable.append(pod)
            results.strands_pods |= origin is not Origin.PENDING

    def _fill_node_claims(self, results: Results, pod: Pod, count: int, max_claims: int) -> Iterator[tuple[str, int]]:
        """Use the NodeClaims that there are, then new ones. Yields the NodePool of each, and the pods that it took."""
        claims, remaining = results.node_claims, results.remaining_limits
        for index, taken in share_out(claims, pod, count).items():
            claims[index] = claims[index].with_pods(pod, taken)
            count -= taken
            yield claims[index].pool, taken
        for pool in self.limits:
            while count and len(claims) < max_claims:
                claim, charge = self._cached_node_claim(pool, pod, remaining[pool], results.unavailable)
                if not (taken := min(claim.room_for(pod), count)):
                    break
                claims.append(claim.with_pods(pod, taken))
                remaining[pool] = minus(remaining[pool], charge)
                count -= taken
                yield pool, taken

    def _new_node_claim(
        self, pool: str, pod: Pod, remaining: Vector, unavailable: frozenset[MachinePool]
    ) -> tuple[NodeClaim, Vector]:
        """An empty NodeClaim, and its charge against the limits: that of the largest type open to its first pod."""
        offerings = self.limits[pool].within(_compatible_offerings(pool, pod, unavailable), remaining)
        return self._empty_node_claim(offerings), self.limits[pool].largest(offerings)


def by_weight(pools: Iterable[Pool]) -> list[Pool]:
    """The order in which NodePools are tried for a new node."""
    return sorted(pools, key=lambda pool: (NodePoolSettings.of(pool).weight or 0, pool.name), reverse=True)


def _compatible_offerings(pool: str, pod: Pod, unavailable: Collection[MachinePool] = ()) -> list[MachinePool]:
    return [each for each in new_node_pools(pod) if each.spec.name == pool and each not in unavailable]


def _add_to_existing_nodes(
    results: Results, trial: Trial, snapshot: Snapshot, pod: Pod, count: int, origin: Origin, removed: set[Node]
) -> int:
    """Returns how many pods are left. A candidate's pods avoid nodes whose `consolidate_after` has not run out."""
    is_displaced = origin is Origin.CANDIDATE
    targets = (
        each
        for each in snapshot.nodes_with_room(pod)
        if each.node not in removed
        and (not is_displaced or each.node.state is BOOTING or consolidatable_at(each.node) <= snapshot.now)
    )
    for target, taken in trial.place(pod, count, targets).items():
        count -= taken
        results.nominated.add(target.node)
        results.strands_pods |= is_displaced and target.node.state is BOOTING
        if origin is Origin.PENDING:
            results.assignments.append(Assignment(pod, taken, target.node))
    return count
