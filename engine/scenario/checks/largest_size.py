"""How large a scenario's cluster can ever become."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ...systems.karpenter.settings import NODES
from ...systems.vertex.pools import as_served
from ..model.actions import Scale
from ..model.cluster import Pool
from ..model.pool_machines import as_launched, head_machine, machines

if TYPE_CHECKING:
    from ..model.scenario import Scenario


def most_nodes(scenario: Scenario, pool: Pool) -> float:
    """Infinite if nothing limits the pool."""
    return max(placed_by_hand(scenario, pool), _most_bought(scenario, pool))


def most_offered(scenario: Scenario, resource: str) -> float:
    """An upper bound on what all nodes together offer of a resource at one time."""
    settings, head = scenario.autoscaler, head_machine(scenario)
    sizes = {
        pool.name: max(as_launched(scenario, each).resources.get(resource, 0) for each in machines(scenario, pool))
        for pool in scenario.pools
    }
    nodes_left = most_workers(scenario)
    total = head.resources.get(resource, 0) if head else 0
    pools = [as_served(scenario, pool) for pool in scenario.pools if sizes[pool.name]]
    for pool in sorted(pools, key=lambda pool: -sizes[pool.name]):
        nodes = min(most_nodes(scenario, pool), nodes_left)
        limit = pool.limits.get(resource, math.inf) if settings.kind == "karpenter" else math.inf
        total += min(nodes * sizes[pool.name], max(limit, placed_by_hand(scenario, pool) * sizes[pool.name]))
        nodes_left -= nodes if math.isfinite(nodes_left) else 0
    return total


def most_workers(scenario: Scenario) -> float:
    """The limit on all pools together; infinite if the autoscaler has none."""
    settings = scenario.autoscaler
    if settings.max_workers is None or settings.kind not in ("ray", "cluster-autoscaler"):
        return math.inf
    return max(settings.max_workers, sum(placed_by_hand(scenario, pool) for pool in scenario.pools))


def placed_by_hand(scenario: Scenario, pool: Pool) -> int:
    sizes = [action.to for action in scenario.actions if isinstance(action, Scale) and action.pool == pool.name]
    return max([pool.initial_nodes, *sizes])


def _most_bought(scenario: Scenario, pool: Pool) -> float:
    settings = scenario.autoscaler
    if not settings.scales:
        return 0
    limits: list[float | None] = [pool.max]
    if settings.kind == "karpenter":
        sizes = [{NODES: 1, **machine.size} for machine in machines(scenario, pool)]
        for name, limit in pool.limits.items():
            least = min(size.get(name, 0) for size in sizes)
            limits.append(limit // least if least else None)
    elif settings.kind != "vertex":
        limits.append(settings.max_workers)
    return min((limit for limit in limits if limit is not None), default=math.inf)
