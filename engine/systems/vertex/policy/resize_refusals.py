"""Which requests to resize a pool the service refuses."""

from itertools import dropwhile

from ....scenario.model.actions import Scale
from ....simulation.cluster import Cluster
from ....simulation.state import NodeState
from ..causes import AboveCeiling, AboveOwnMax, BelowOneNode, OutsideLimits, PoolsAlike, Refused
from ..pools import is_merged_with_head, machine_spec, node_ceiling, nodes_at_creation
from ..settings import VertexSettings


def refusal(cluster: Cluster, action: Scale) -> Refused | None:
    return _pools_alike(cluster, action) or _bad_count(cluster, action) or _above_ceiling(cluster, action)


def size(cluster: Cluster, pool: str) -> int:
    return sum(node.state is not NodeState.DRAINING for node in cluster.nodes_of(pool))


def _pools_alike(cluster: Cluster, action: Scale) -> Refused | None:
    """An update lists every worker type, so two alike block it whichever pool it resizes."""
    first_with: dict[object, str] = {}
    for pool in cluster.scenario.pools:
        if (spec := machine_spec(cluster.scenario, pool)) and first_with.setdefault(spec, pool.name) != pool.name:
            return PoolsAlike(action.pool, action.to, first_with[spec], pool.name)
    return None


def _bad_count(cluster: Cluster, action: Scale) -> Refused | None:
    scenario, pool = cluster.scenario, cluster.pools[action.pool].spec
    if action.to < 1 and not is_merged_with_head(scenario, pool):
        return BelowOneNode(action.pool, action.to)
    if pool.max is None:
        return None
    if VertexSettings.of(scenario.autoscaler).mode == "manual":
        return AboveOwnMax(action.pool, action.to, pool.max) if action.to > pool.max else None
    return None if pool.min <= action.to <= pool.max else OutsideLimits(action.pool, action.to, pool.min, pool.max)


def _above_ceiling(cluster: Cluster, action: Scale) -> Refused | None:
    scenario = cluster.scenario
    if (ceiling := node_ceiling(scenario)) is None:
        return None
    sizes = {name: size(cluster, name) for name in cluster.pools}
    # One request may resize several pools, so a shrink at this instant makes room wherever it is listed.
    for later in dropwhile(lambda each: each is not action, scenario.actions):
        if isinstance(later, Scale) and later.at == action.at and not _bad_count(cluster, later):
            sizes[later.pool] = min(sizes[later.pool], later.to)
    total = 1 + sum((sizes | {action.pool: action.to}).values())
    return (
        AboveCeiling(action.pool, action.to, total, nodes_at_creation(scenario), ceiling) if total > ceiling else None
    )
