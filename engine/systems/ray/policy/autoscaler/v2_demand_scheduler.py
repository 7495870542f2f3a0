"""v2's `ResourceDemandScheduler`: it fits the standing request, placement groups and then tasks, adding nodes."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from .....simulation.cluster import Cluster
from .....simulation.policies import Demand
from .....simulation.state import Application, JobState, Node, Shape
from ...causes import ForAsks, ForGroup, ForRequest, RequestTooLarge
from .bin_packing import Need
from .launch_obstacles import Obstacles, group_obstacle, unmet_demand_obstacles
from .node_sets import FitResult
from .planned_cluster import PlannedCluster
from .resource_demands import Needs


@dataclass(slots=True)
class SchedulingReply:
    needed_by_request: set[Node] = field(default_factory=set)
    needed_by_pending: set[Node] = field(default_factory=set)
    obstacles: Obstacles = field(default_factory=dict)
    results: list[tuple[list[Demand], FitResult]] = field(default_factory=list)

    def needs(self, node: Node) -> bool:
        return node in self.needed_by_request or node in self.needed_by_pending

    def counting_on(self, nodes: Iterable[Node]) -> Iterator[Demand]:
        among = set(nodes)
        for demand, result in self.results:
            placed_there = (taken for node_set, taken in result.placed if not among.isdisjoint(node_set.nodes))
            shapes = {need.shape for taken in placed_there for need in taken}
            yield from (each for each in demand if each.job.shape in shapes and not result.rolled_back)


class DemandSchedulerV2:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.needs = Needs(cluster, reads_labels=True)

    def schedule(self, planned: PlannedCluster, demand: Sequence[Demand]) -> SchedulingReply:
        """The planned cluster comes with every node empty, and gains the nodes to add."""
        reply = SchedulingReply()
        if self._cluster.standing_request:
            self._fit_request(planned, reply)
            reply.needed_by_request = planned.nodes_in_use()
        if demand:
            planned.start_on_free_room()
            self._fit_groups(planned, reply, [each for each in demand if each.group])
            self._fit_asks(planned, reply, [each for each in demand if not each.group])
            reply.needed_by_pending = planned.nodes_in_use()
            if self._cluster.scenario.faults.ignore_pending_groups:
                reply.needed_by_pending = {node for node_set in planned.last_filled for node in node_set.nodes}
        return reply

    def _fit_request(self, planned: PlannedCluster, reply: SchedulingReply) -> None:
        wanted = self.needs.of_request()
        bundles = sum(wanted.values())
        if left := planned.fit(wanted, ForRequest(bundles), whole=True):
            reply.obstacles[self._cluster.standing_request] = RequestTooLarge(bundles, sum(left.values()))

    def _fit_groups(self, planned: PlannedCluster, reply: SchedulingReply, groups: list[Demand]) -> None:
        failed: dict[tuple[Need, int], FitResult] = {}
        for group, avoid in sorted(_with_nodes_to_avoid(groups), key=lambda pair: _group_rank(pair[0]), reverse=True):
            job = group.job
            need, count = self.needs.of_group(group)
            result = None if avoid else failed.get((need, count))
            if result is None:
                planned.fit({need: count}, ForGroup(job.spec.name, group.count), whole=True, avoid=avoid)
                result = planned.last_result
            reply.results.append(([group], result))
            if not (left := sum(result.left.values())):
                failed.clear()
                continue
            if not avoid:
                failed[need, count] = result
            if job not in reply.obstacles:
                reply.obstacles[job] = group_obstacle(self._cluster, group, need, left)

    def _fit_asks(self, planned: PlannedCluster, reply: SchedulingReply, asks: list[Demand]) -> None:
        by_shape: dict[Shape, int] = {}
        for each in asks:
            by_shape[each.job.shape] = by_shape.get(each.job.shape, 0) + each.count
        wanted = {self.needs.of(shape): count for shape, count in by_shape.items()}
        left = planned.fit(wanted, ForAsks(sum(by_shape.values())), whole=False)
        reply.results.append((asks, planned.last_result))
        if left:
            reply.obstacles |= unmet_demand_obstacles(self._cluster, self.needs, asks, left, planned.pool_headroom())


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
