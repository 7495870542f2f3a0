"""Finds the nodes that consolidation may consider, and puts them in order."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from ....simulation.state import JobState, Node
from ..causes import EvictionBlocked, PoolNotDisruptable
from ..settings import NodePoolSettings
from .nominations import Nominations
from .pods import NodePods
from .snapshot import READY, Snapshot, consolidatable_at

Protection = PoolNotDisruptable | EvictionBlocked
"""A do-not-disrupt mark, or a pod disruption budget that is used up."""


@dataclass(slots=True)
class Candidates:
    """Each list of nodes starts with the one that has the highest price for its disruption cost."""

    empty: list[Node] = field(default_factory=list)
    in_use: list[Node] = field(default_factory=list)
    protections: list[Protection] = field(default_factory=list)
    changes_at: float = math.inf
    """When a node's `consolidate_after` or a pod's do-not-disrupt next runs out."""


def find_candidates(snapshot: Snapshot, nominations: Nominations) -> Candidates:
    found, now, evictions_allowed = Candidates(), snapshot.now, cache(JobState.disruptions_allowed)
    price_for_cost: dict[Node, float] = {}
    for node in snapshot.active:
        if not policy_allows_disruption(node, snapshot):
            continue
        pods = snapshot.pods_on(node)
        if (due := consolidatable_at(node)) > now:
            found.changes_at = min(found.changes_at, due)
        protections, until = protections_of(node, pods, now, evictions_allowed)
        found.changes_at = min(found.changes_at, until)
        found.protections += protections
        if not protections and due <= now and not nominations.is_nominated(node, now):
            (found.empty if pods.is_empty else found.in_use).append(node)
            price_for_cost[node] = node.pool.machine.price_per_hour / pods.disruption_cost
    for nodes in (found.empty, found.in_use):
        nodes.sort(key=price_for_cost.__getitem__, reverse=True)
    return found


def policy_allows_disruption(node: Node, snapshot: Snapshot) -> bool:
    """Whether its NodePool lets the node be consolidated as it is, now or once `consolidate_after` has run out."""
    settings = NodePoolSettings.of(node.pool.spec)
    if node.state is not READY or settings.consolidate_after == "never":
        return False
    return settings.consolidation_policy != "WhenEmpty" or snapshot.pods_on(node).is_empty


def protections_of(
    node: Node, pods: NodePods, now: int, evictions_allowed: Callable[[JobState], float]
) -> tuple[list[Protection], float]:
    """What protects the node from consolidation, and when the first of its pods' do-not-disrupt marks runs out."""
    pool, first_expiry = node.pool.spec, math.inf
    protections: list[Protection] = [PoolNotDisruptable(pool.name)] if NodePoolSettings.of(pool).do_not_disrupt else []
    for job, until in pods.do_not_disrupt.items():
        if until > now:
            protections.append(EvictionBlocked(job.spec.name, None))
            first_expiry = min(first_expiry, until)
    out_of_budget = (job.spec for job in pods.jobs_with_budget if evictions_allowed(job) <= 0)
    protections += [EvictionBlocked(job.name, job.max_unavailable) for job in out_of_budget]
    return protections, first_expiry
