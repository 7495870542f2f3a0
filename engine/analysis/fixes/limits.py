"""How far the nodes that come whatever the limits say pass them: those at 0s, or added by hand."""

from collections import Counter

from ...notation.quantities import units
from ...run import Run
from ...simulation.causes import AtStart, Resized
from ...simulation.events import NodeLaunched, NodeRemoved
from ...systems.karpenter.settings import NODES

Limit = tuple[str | None, str]
"""A pool, or None for the cluster, and a resource or the number of nodes."""


def over_limits(run: Run) -> Counter[Limit]:
    """The most by which such a node takes the cluster past each limit."""
    limits = _limits(run)
    used, over = Counter[Limit](), Counter[Limit]()
    sizes: dict[str, Counter[Limit]] = {}
    for event in run.events if limits else ():
        if isinstance(event, NodeLaunched) and event.pool is not None:
            size: dict[Limit, float] = {(event.pool, name): amount for name, amount in event.machine.size.items()}
            size |= {(event.pool, NODES): 1, (None, NODES): 1}
            sizes[event.node] = Counter({key: units(each) for key, each in size.items()})
            used.update(sizes[event.node])
            if isinstance(event.cause, AtStart | Resized):
                over |= Counter({key: used[key] - limits[key] for key in sizes[event.node] if key in limits})
        elif isinstance(event, NodeRemoved) and event.pool is not None:
            used.subtract(sizes.pop(event.node))
    return over


def _limits(run: Run) -> dict[Limit, int]:
    scenario, autoscaler = run.scenario, run.scenario.autoscaler
    limits: dict[Limit, float] = {}
    if autoscaler.max_workers is not None and scenario.reads(type(autoscaler).model_fields["max_workers"]):
        limits[None, NODES] = autoscaler.max_workers
    for pool in scenario.pools:
        if scenario.reads(type(pool).model_fields["limits"]):
            limits |= {(pool.name, name): amount for name, amount in pool.limits.items()}
        if pool.max is not None:
            limits[pool.name, NODES] = min(pool.max, limits.get((pool.name, NODES), pool.max))
    return {key: units(amount) for key, amount in limits.items()}
