"""The middle of a v2 pass: fit the standing request, then groups, then other asks, adding nodes where needed."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from .....simulation.policies import Demand
from .....simulation.state import Application, Cluster, JobState, Node, Shape
from ...causes import ForAsks, ForGroup, ForRequest, GroupTooLarge, RequestTooLarge
from .bin_packing import Need
from .fit_results import Fitting
from .launch_obstacles import Obstacles, fits_no_pool, without_a_node
from .planned_cluster import Draft
from .resource_demands import Needs, pools_that_hold


@dataclass(slots=True)
class Plan:
    needed_by_request: set[Node] = field(default_factory=set)
    needed_by_pending: set[Node] = field(default_factory=set)
    obstacles: Obstacles = field(default_factory=dict)
    fittings: list[tuple[list[Demand], Fitting]] = field(default_factory=list)

    def needs(self, node: Node) -> bool:
        return node in self.needed_by_request or node in self.needed_by_pending

    def counting_on(self, nodes: Iterable[Node]) -> Iterator[Demand]:
        among = set(nodes)
        for demand, fitting in self.fittings:
            shapes = {need.shape for lot, taken in fitting.placed if not among.isdisjoint(lot.nodes) for need in taken}
            yield from (each for each in demand if each.job.shape in shapes and not fitting.undone)


class Planner:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.needs = Needs(cluster, reads_labels=True)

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
            if self._cluster.scenario.faults.ignore_pending_groups:
                plan.needed_by_pending = {node for lot in draft.last_filled for node in lot.nodes}
        return plan

    def _fit_request(self, draft: Draft, plan: Plan) -> None:
        wanted = self.needs.of_request()
        bundles = sum(wanted.values())
        if left := draft.fit(wanted, ForRequest(bundles), whole=True):
            plan.obstacles[self._cluster.standing_request] = RequestTooLarge(bundles, sum(left.values()))

    def _fit_groups(self, draft: Draft, plan: Plan, groups: list[Demand]) -> None:
        failed: dict[tuple[Need, int], Fitting] = {}
        for group, avoid in sorted(_with_nodes_to_avoid(groups), key=lambda pair: _group_rank(pair[0]), reverse=True):
            job = group.job
            need, count = self.needs.of_group(group)
            fitting = None if avoid else failed.get((need, count))
            if fitting is None:
                draft.fit({need: count}, ForGroup(job.spec.name, group.count), whole=True, avoid=avoid)
                fitting = draft.last_fitting
            plan.fittings.append(([group], fitting))
            if not (left := sum(fitting.left.values())):
                failed.clear()
                continue
            if not avoid:
                failed[need, count] = fitting
            if job not in plan.obstacles:
                plan.obstacles[job] = (
                    GroupTooLarge(job.spec.name, group.count, left * need.bundles)
                    if pools_that_hold(need)
                    else fits_no_pool(self._cluster, job, need)
                )

    def _fit_asks(self, draft: Draft, plan: Plan, asks: list[Demand]) -> None:
        by_shape = Counter[Shape]()
        for each in asks:
            by_shape[each.job.shape] += each.count
        wanted = {self.needs.of(shape): count for shape, count in by_shape.items()}
        left = draft.fit(wanted, ForAsks(by_shape.total()), whole=False)
        plan.fittings.append((asks, draft.last_fitting))
        if not left:
            return
        jobs: dict[Shape, list[JobState]] = {}
        for each in asks:
            jobs.setdefault(each.job.shape, []).append(each.job)
        plan.obstacles |= without_a_node(self._cluster, left, lambda need: jobs[need.shape], draft.pool_headroom())


def _group_rank(group: Demand) -> tuple[bool, int]:
    return group.group in ("STRICT_PACK", "STRICT_SPREAD"), group.count


def _with_nodes_to_avoid(groups: list[Demand]) -> Iterator[tuple[Demand, Collection[Node]]]:
    """A STRICT_SPREAD bundle that has lost its node may not join the rest of its group."""
    broken = (each.job for each in groups if each.group == "STRICT_SPREAD" and each.count < each.job.spec.count)
    in_use = {job: _nodes_of_waiting_groups(job) for job in broken}
    for group in groups:
        # Demand that is reported late may be of a group that has been placed since.
        yield group, next(in_use[group.job], ()) if group.job in in_use else ()


def _nodes_of_waiting_groups(job: JobState) -> Iterator[set[Node]]:
    """For each of the job's groups that has pending bundles, oldest first like the demand."""
    nodes: dict[Application, set[Node]] = {ask.application: set() for ask in job.asks if not ask.node}
    for ask in job.asks:
        if ask.node and ask.application in nodes:
            nodes[ask.application].add(ask.node)
    return iter(nodes.values())
