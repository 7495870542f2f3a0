"""The middle of a v2 pass: fit the standing request, then groups, then other asks, adding nodes where needed."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from ...simulation.causes import Cause
from ...simulation.policies import Demand
from ...simulation.state import Application, Cluster, JobState, Node, NodePool, Shape
from ...simulation.vectors import times
from .causes import (
    ClusterAtMax,
    FitsNoPool,
    ForAsks,
    ForGroup,
    ForRequest,
    GroupTooLarge,
    PoolAtMax,
    RequestTooLarge,
)
from .draft import Draft
from .packing import Need, as_floats, fill, summed


@dataclass(slots=True)
class Plan:
    needed_by_request: set[Node] = field(default_factory=set)
    needed_by_pending: set[Node] = field(default_factory=set)
    obstacles: dict[Hashable, Cause] = field(default_factory=dict)
    """Why something gets no node, keyed by what stays the same while the obstacle lasts."""


class Planner:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._needs: dict[tuple[Shape, int, bool], Need] = {}

    def plan(self, draft: Draft, demand: Sequence[Demand]) -> Plan:
        """The draft comes with every node empty, and gains the nodes to add."""
        plan = Plan()
        if self._cluster.standing_request:
            self._fit_request(draft, plan)
            plan.needed_by_request = draft.nodes_in_use()
        if demand:
            draft.start_on_free_room()
            self._fit_groups(draft, plan, [each for each in demand if each.group])
            self._fit_asks(draft, plan, [each for each in demand if not each.group])
            plan.needed_by_pending = draft.nodes_in_use()
        return plan

    def _fit_request(self, draft: Draft, plan: Plan) -> None:
        wanted = Counter[Need]()
        for shape, count in self._cluster.standing_request:
            wanted[self._need(shape)] += count
        if left := draft.fit(wanted, ForRequest(wanted.total()), whole=True):
            plan.obstacles[self._cluster.standing_request] = RequestTooLarge(wanted.total(), sum(left.values()))

    def _fit_groups(self, draft: Draft, plan: Plan, groups: list[Demand]) -> None:
        failed: dict[tuple[Need, int], int] = {}
        for group, avoid in sorted(_with_nodes_to_avoid(groups), key=lambda pair: _group_rank(pair[0]), reverse=True):
            job = group.job
            bundles_in_one = group.count if group.group == "STRICT_PACK" else 1
            need = self._need(job.shape, bundles_in_one, one_per_node=group.group == "STRICT_SPREAD")
            count = group.count // bundles_in_one
            left = None if avoid else failed.get((need, count))
            if left is None:
                reason = ForGroup(job.spec.name, group.count)
                left = sum(draft.fit({need: count}, reason, whole=True, avoid=avoid).values())
            if not left:
                failed.clear()
                continue
            if not avoid:
                failed[need, count] = left
            if job not in plan.obstacles:
                plan.obstacles[job] = (
                    GroupTooLarge(job.spec.name, group.count, left * bundles_in_one)
                    if _pools_that_hold(need)
                    else self._fits_no_pool(job, bundles_in_one)
                )

    def _fit_asks(self, draft: Draft, plan: Plan, asks: list[Demand]) -> None:
        by_shape = Counter[Shape]()
        for each in asks:
            by_shape[each.job.shape] += each.count
        wanted = {self._need(shape): count for shape, count in by_shape.items()}
        left = draft.fit(wanted, ForAsks(by_shape.total()), whole=False)
        if not left:
            return
        headroom = draft.pool_headroom()
        held_by = Counter[NodePool | None]()
        for need, count in left.items():
            if pools := _pools_that_hold(need):
                for limit in [None] if any(headroom[pool] > 0 for pool in pools) else pools:
                    held_by[limit] += count
            else:
                jobs = (each.job for each in asks if each.job.shape is need.shape)
                plan.obstacles.update({job: self._fits_no_pool(job, 1) for job in jobs})
        for pool, count in held_by.items():
            most = pool.spec.max if pool else self._cluster.scenario.autoscaler.max_workers
            assert most is not None, "only a max keeps a pool that would hold the ask from growing"
            plan.obstacles[pool] = PoolAtMax(pool.spec.name, most, count) if pool else ClusterAtMax(most, count)

    def _fits_no_pool(self, job: JobState, bundles: int) -> FitsNoPool:
        resources = self._cluster.space.nonzero(times(job.shape.amounts, bundles))
        return FitsNoPool(job.spec.name, tuple(resources.items()), tuple(job.shape.selector.items()))

    def _need(self, shape: Shape, bundles: int = 1, *, one_per_node: bool = False) -> Need:
        key = (shape, bundles, one_per_node)
        if key not in self._needs:
            self._needs[key] = Need(shape, summed(as_floats(shape.amounts), bundles), one_per_node)
        return self._needs[key]


def _group_rank(group: Demand) -> tuple[bool, int]:
    return group.group in ("STRICT_PACK", "STRICT_SPREAD"), group.count


def _pools_that_hold(need: Need) -> list[NodePool]:
    workers = (pool for pool in need.shape.pools if not pool.is_head)
    return [pool for pool in workers if fill(pool, as_floats(pool.capacity), {need: 1})[0]]


def _with_nodes_to_avoid(groups: list[Demand]) -> Iterator[tuple[Demand, Collection[Node]]]:
    """A STRICT_SPREAD bundle that has lost its node may not join the rest of its group."""
    broken = (each.job for each in groups if each.group == "STRICT_SPREAD" and each.count < each.job.spec.count)
    in_use = {job: _nodes_of_waiting_groups(job) for job in broken}
    for group in groups:
        yield group, next(in_use[group.job]) if group.job in in_use else ()


def _nodes_of_waiting_groups(job: JobState) -> Iterator[set[Node]]:
    """For each of the job's groups that has pending bundles, oldest first like the demand."""
    nodes: dict[Application, set[Node]] = {ask.application: set() for ask in job.asks if not ask.node}
    for ask in job.asks:
        if ask.node and ask.application in nodes:
            nodes[ask.application].add(ask.node)
    return iter(nodes.values())
