"""Which nodes consolidation may look at, and in what order."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from ....simulation.causes import Cause
from ....simulation.state import JobState, Node
from ..causes import PoolShielded, Shielded
from .nominations import Nominations
from .pods import NODE_COST, Tenants
from .snapshot import READY, View, quiet_from


@dataclass(slots=True)
class Candidates:
    """Each list has the highest price for the least disruption first."""

    empty: list[Node] = field(default_factory=list)
    in_use: list[Node] = field(default_factory=list)
    shields: list[Cause] = field(default_factory=list)
    changes_at: float = math.inf
    """When a node's wait or a pod's do-not-disrupt next runs out."""


def survey(view: View, nominations: Nominations) -> Candidates:
    found, now, allowed = Candidates(), view.now, cache(JobState.disruptions_allowed)
    ratios: dict[Node, float] = {}
    for node in view.staying:
        if not may_go(node, view):
            continue
        tenants = view.reader.tenants(node, now)
        if (quiet := quiet_from(node)) > now:
            found.changes_at = min(found.changes_at, quiet)
        shields, until = shields_of(node, tenants, now, allowed)
        found.changes_at = min(found.changes_at, until)
        found.shields += shields
        if not shields and quiet <= now and not nominations.holds(node, now):
            (found.empty if is_empty(tenants) else found.in_use).append(node)
            ratios[node] = node.pool.machine.price_per_hour / tenants.disruption_cost
    for nodes in (found.empty, found.in_use):
        nodes.sort(key=ratios.__getitem__, reverse=True)
    return found


def may_go(node: Node, view: View) -> bool:
    """Whether its pool's policy lets consolidation have it as it is, now or after a wait."""
    pool = node.pool.spec
    if node.state is not READY or pool.consolidate_after == "never":
        return False
    return pool.consolidation_policy != "WhenEmpty" or is_empty(view.reader.tenants(node, view.now))


def is_empty(tenants: Tenants) -> bool:
    return tenants.disruption_cost <= NODE_COST


def shields_of(
    node: Node, tenants: Tenants, now: int, allowed: Callable[[JobState], float]
) -> tuple[list[Cause], float]:
    """What keeps consolidation off the node, and when the first do-not-disrupt runs out."""
    pool, first_lapse = node.pool.spec, math.inf
    shields: list[Cause] = [PoolShielded(pool.name)] if pool.do_not_disrupt else []
    for job, until in tenants.shields:
        if until > now:
            shields.append(Shielded(job.spec.name, None))
            first_lapse = min(first_lapse, until)
    shields += [Shielded(job.spec.name, job.spec.max_unavailable) for job in tenants.budgeted if allowed(job) <= 0]
    return shields, first_lapse
