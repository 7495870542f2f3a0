"""How large a scenario's cluster can ever become."""

import math

from ...registry import Feature
from ..model.actions import Scale
from ..model.cluster import Pool
from ..model.pool_machines import Machines, as_launched, as_served, head_machine, machines
from ..model.scenario import Scenario


def most_nodes(scenario: Scenario, pool: Pool) -> float:
    """Infinite if nothing limits the pool."""
    if not scenario.autoscaler.scales:
        return placed_by_hand(scenario, pool)
    within_limits = Machines.of(scenario.node_autoscaler).nodes_within_limits(scenario, pool)
    added = min(math.inf if pool.max is None else pool.max, within_limits, _max_workers(scenario))
    return max(placed_by_hand(scenario, pool), added)


def most_offered(scenario: Scenario, resource: str) -> float:
    """An upper bound on what all nodes together offer of a resource at one time."""
    sizes = {
        pool.name: max(as_launched(scenario, each).resources.get(resource, 0) for each in machines(scenario, pool))
        for pool in scenario.pools
    }
    nodes_left = most_workers(scenario)
    total = head.resources.get(resource, 0) if (head := head_machine(scenario)) else 0
    pools = [as_served(scenario, pool) for pool in scenario.pools if sizes[pool.name]]
    for pool in sorted(pools, key=lambda pool: -sizes[pool.name]):
        nodes = min(most_nodes(scenario, pool), nodes_left)
        limit = Machines.of(scenario.node_autoscaler).capacity_limits(pool).get(resource, math.inf)
        total += min(nodes * sizes[pool.name], max(limit, placed_by_hand(scenario, pool) * sizes[pool.name]))
        nodes_left -= nodes if math.isfinite(nodes_left) else 0
    return total


def most_workers(scenario: Scenario) -> float:
    """The most nodes in all pools together. Infinite if the autoscaler has no such limit."""
    if math.isinf(most := _max_workers(scenario)):
        return most
    return max(most, sum(placed_by_hand(scenario, pool) for pool in scenario.pools))


def placed_by_hand(scenario: Scenario, pool: Pool) -> int:
    """The largest size that the pool has at the start, or that a scale action gives it."""
    sizes = [action.to for action in scenario.actions if isinstance(action, Scale) and action.pool == pool.name]
    return max([pool.initial_nodes, *sizes])


def _max_workers(scenario: Scenario) -> float:
    most = scenario.autoscaler.max_workers
    return most if most is not None and scenario.autoscaler.has(Feature.CLUSTER_MAX) else math.inf
