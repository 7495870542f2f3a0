"""Why something gets no node. Each obstacle is logged once, and again if it goes away and comes back."""

from collections import Counter
from collections.abc import Hashable, Mapping

from .....simulation.causes import Cause
from .....simulation.cluster import Cluster
from .....simulation.decisions import Note
from .....simulation.policies import Demand
from .....simulation.state import JobState, MachinePool, Shape
from .....simulation.vectors import times
from ...causes import ClusterAtMax, FitsNoPool, GroupTooLarge, PoolAtMax
from .bin_packing import Need
from .resource_demands import Needs, pools_that_hold

Obstacles = dict[Hashable, Cause]
"""Keyed by what stays the same while the obstacle lasts."""


def new_notes(obstacles: Obstacles, before: Obstacles) -> list[Note]:
    return [Note(cause) for key, cause in obstacles.items() if key not in before]


def _fits_no_pool(cluster: Cluster, job: JobState, need: Need) -> FitsNoPool:
    resources = cluster.space.nonzero(times(need.shape.amounts, need.bundles))
    return FitsNoPool(job.spec.name, tuple(resources.items()), tuple(need.shape.selector.items()))


def group_obstacle(cluster: Cluster, group: Demand, need: Need, unplaced: int) -> Cause:
    """For a placement group that does not fit as a whole."""
    if pools_that_hold(need):
        return GroupTooLarge(group.job.spec.name, group.count, unplaced * need.bundles)
    return _fits_no_pool(cluster, group.job, need)


def unmet_demand_obstacles(
    cluster: Cluster, needs: Needs, demand: list[Demand], left: Mapping[Need, int], headroom: Mapping[MachinePool, int]
) -> Obstacles:
    """For asks that no pool would hold, or that a max keeps waiting."""
    obstacles: Obstacles = {}
    held_by = Counter[MachinePool | None]()
    jobs: dict[tuple[Shape, int], list[JobState]] = {}
    for need, count in left.items():
        if pools := pools_that_hold(need):
            for limit in [None] if any(headroom[pool] > 0 for pool in pools) else pools:
                held_by[limit] += count * need.bundles
        else:
            jobs = jobs or needs.jobs_by_need(demand)
            obstacles.update({job: _fits_no_pool(cluster, job, need) for job in jobs[need.shape, need.bundles]})
    for pool, count in held_by.items():
        most = pool.spec.max if pool else cluster.max_workers
        assert most is not None, "only a max keeps a pool that would hold the ask from growing"
        obstacles[pool] = PoolAtMax(pool.spec.name, most, count) if pool else ClusterAtMax(most, count)
    return obstacles
