"""Finds the nodes that the cluster could do without, and remembers since when."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial

from ....kubernetes.placement_rules import ExistingNode
from ....kubernetes.pods import count_asks, count_pods
from ....kubernetes.reasons import NoRoomElsewhere
from ....notation.durations import ticks
from ....simulation.cluster import Cluster
from ....simulation.reasons import Reason
from ....simulation.state import Ask, Node
from ....simulation.vectors import Vector, fits, minus
from ..reasons import RulesLeaveNoNode, SystemPod
from ..settings import EVERY_NODE, ClusterAutoscalerSettings, NodeGroupSettings
from .drainability import RemainingBudgets
from .pods import PodLister
from .removal_simulator import RemovalSimulator
from .snapshot import Snapshot
from .utilization import Utilization


@dataclass(slots=True)
class Unneeded:
    node: Node
    free: Vector
    """Its free resources before any other node's pods were moved onto it."""
    asks: int
    """Its own asks and the pending ones that this pass expects it to take, without the expendable ones."""


@dataclass(slots=True)
class Unremovable:
    """An underutilised node whose pods cannot all move elsewhere."""

    node: Node
    reasons: list[Reason]
    """Empty if only a pending pod that this pass expects there keeps it."""


class UnneededNodes:
    def __init__(self, cluster: Cluster, pods: PodLister, given_up: Mapping[Node, Reason]) -> None:
        """`given_up` holds the nodes that are not tried again, each with the reason."""
        settings = ClusterAutoscalerSettings.of(cluster.scenario.autoscaler)
        self._pods = pods
        self._given_up = given_up
        # It looks for no more nodes than it could remove in one unneeded time and one more pass.
        passes = max(ticks(settings.scale_down_unneeded_time) // ticks(cluster.scenario.autoscaler.pass_interval), 1)
        self._max_nodes = settings.max_scale_down_parallelism * (passes + 1)
        self._max_new_nodes = settings.max_scale_down_parallelism * 2
        self._ignores_daemons = settings.ignore_daemonsets_utilization
        self._utilization = cache(partial(Utilization, space=cluster.space, settings=settings))
        self._disabled = {
            name: frozenset(NodeGroupSettings.of(group.spec).scale_down_disabled)
            for name, group in cluster.pools.items()
        }
        self.since: dict[Node, int] = {}
        """The nodes are in the order in which they were tried."""
        self.is_stable = True
        """Whether another pass over the same cluster would try the same order, and so find the same nodes."""
        self.waits_for_system_pods = False
        """Whether a kube-system pod kept an underutilised node in the last pass, which it may stop doing with age."""

    def utilization(self, node: Node) -> Utilization:
        capacity = node.pool.capacity
        for ask in node.asks if self._ignores_daemons and node.daemons else ():
            if ask.job.is_daemon:
                capacity = minus(capacity, ask.shape.amounts)
        return self._utilization(capacity)

    def is_disabled(self, node: Node) -> bool:
        names = self._disabled[node.pool.spec.name]
        return node.name in names or EVERY_NODE in names

    def update(self, snapshot: Snapshot, now: int) -> list[Unneeded]:
        """Returns the nodes that are unneeded now, the empty ones first."""
        most = min(self._max_nodes, len(self.since) + self._max_new_nodes)
        self.waits_for_system_pods = False
        unneeded: list[Unneeded] = []
        for verdict in self.categorize(snapshot, now):
            if isinstance(verdict, Unremovable):
                self.waits_for_system_pods |= any(isinstance(each, SystemPod) for each in verdict.reasons)
                continue
            unneeded.append(verdict)
            if len(unneeded) == most:
                break
        since = {each.node: self.since.get(each.node, now) for each in unneeded}
        self.is_stable = list(since) == list(self.since)
        self.since = since
        return unneeded

    def categorize(self, snapshot: Snapshot, now: int) -> Iterator[Unneeded | Unremovable]:
        """Judge each underutilised node of the node groups that are above their min."""
        for node in snapshot.draining:
            # The pods of a draining node will be pending again, and their room must not be promised twice.
            snapshot.place(self._pods.as_pods(filter(_comes_back_later, self._pods.to_move(node.asks))))
        candidates: dict[Node, ExistingNode] = {}
        others: list[ExistingNode] = []
        for group, nodes in snapshot.ready.items():
            if snapshot.target_sizes[group] <= group.spec.min:
                others += nodes
                continue
            for info, is_candidate in zip(nodes, self._are_candidates(nodes), strict=True):
                if is_candidate:
                    candidates[info.node] = info
                else:
                    others.append(info)
        # Nodes that were unneeded before go first, so that a newcomer cannot take their room and reset their timers.
        order = dict.fromkeys([*filter(candidates.__contains__, self.since), *candidates])
        return self._simulate_removals([candidates[node] for node in order], others, snapshot, now)

    def _are_candidates(self, nodes: list[ExistingNode]) -> list[bool]:
        """The nodes are of one group. Usually they have one machine, and equal ones are then judged once."""
        if not nodes:
            return []
        first = nodes[0].node
        if self._ignores_daemons or first.pool is not nodes[-1].pool or self._disabled[first.pool.spec.name]:
            return [
                fits(self.utilization(info.node).free_at_threshold, info.free) and not self.is_disabled(info.node)
                for info in nodes
            ]
        least_free = self.utilization(first).free_at_threshold
        verdicts = {free: fits(least_free, free) for free in {info.free for info in nodes}}
        return [verdicts[info.free] for info in nodes]

    def _simulate_removals(
        self, candidates: list[ExistingNode], others: list[ExistingNode], snapshot: Snapshot, now: int
    ) -> Iterator[Unneeded | Unremovable]:
        occupied, drainability = [], self._pods.drainability
        for info in candidates:
            if info.added or self._pods.to_move(info.running):
                occupied.append((info, info.free, info.added))
                continue
            if snapshot.checker:
                snapshot.checker.remove_node(info.node)
            yield Unneeded(info.node, info.free, 0)
        simulator = RemovalSimulator(others + [info for info, _, _ in reversed(occupied)], snapshot.checker)
        budgets = RemainingBudgets(drainability.budgets)
        for info, free, pending in occupied:
            own = self._pods.to_move(info.running)
            reasons = [self._given_up[info.node]] if info.node in self._given_up else []
            reasons = reasons or drainability.blockers(own, budgets, now)
            if reasons or any(drainability.blocks_when_new(pod.job) for pod, _ in pending):
                yield Unremovable(info.node, reasons)
                continue
            pods = self._pods.as_pods(own)
            asks = count_asks(pods)
            if info.added:  # Beside pending pods, it may have been given those of nodes tried earlier. All must move.
                asks += count_asks(count_pods(pending))
                pods = count_pods([*pods.items(), *info.added])
            if (stuck := simulator.remove(info, pods)) is None:
                budgets.charge(own)
                yield Unneeded(info.node, free, asks)
            elif simulator.has_room_but_for_other_pods(stuck, info):
                yield Unremovable(info.node, [RulesLeaveNoNode(stuck.job.spec.name)])
            else:
                yield Unremovable(info.node, [NoRoomElsewhere()])


def _comes_back_later(ask: Ask) -> bool:
    """A Deployment or a Job has already replaced a pod that is terminating."""
    spec = ask.job.spec
    return spec.on_preempt == "requeue" and not (ask.leaving and spec.controller in ("Deployment", "Job"))
