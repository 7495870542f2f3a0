"""Cluster Autoscaler's main loop. Each pool of the scenario is one of its node groups."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from ....kubernetes.placement_rules import new_node_pools
from ....kubernetes.pods import Pod, PodCounts, count_pods
from ....simulation.causes import Cause
from ....simulation.cluster import Cluster
from ....simulation.decisions import Decision, Launch, Terminate
from ....simulation.notices import Notices
from ....simulation.policies import Demand
from ....simulation.reasons import JobReason, NodeReason, Reason
from ....simulation.reasons.no_node import AutoscalerOff
from ....simulation.state import Node
from ..causes import Expendable, FitsNoPool, RoomHeldByExpendable, Unschedulable, fact_of
from ..reasons import IsExpendable
from ..settings import ClusterAutoscalerSettings
from .backoff import Backoff
from .pods import PodLister
from .scale_down import ScaleDown
from .scale_up import ScaleUp
from .snapshot import Snapshot, needs_expendable_room
from .templates import Templates
from .why_no_node import WhyNoNode, why_this_node_group
from .why_up import WhyUp


class ClusterAutoscaler:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._settings = ClusterAutoscalerSettings.of(cluster.scenario.autoscaler)
        self._pods = PodLister(cluster)
        self._templates = Templates(cluster)
        self._backoff = Backoff(cluster)
        self._scale_up = ScaleUp(cluster, self._backoff)
        self._scale_down = ScaleDown(cluster, self._pods)
        self._notices = Notices(fact_of)

    def decide(self, now: int, demand: Sequence[Demand]) -> Sequence[Decision]:
        decisions = self._backoff.handle_failed_launches(now)
        removed = {decision.node for decision in decisions if isinstance(decision, Terminate)}
        snapshot, unschedulable, notices = self._filter_out_schedulable(demand, removed)

        if self._pods.expendable:
            notices += self._expendable_notices(demand, snapshot)
        if unschedulable:
            if at_max := self._scale_up.maximums_reached(unschedulable, snapshot):
                notices.append(at_max)
            notices += [FitsNoPool(pod.job.spec.name, False) for pod in unschedulable if not snapshot.groups_for(pod)]
            if launches := self._scale_up.for_pods(unschedulable, snapshot, now):
                decisions += launches
                self._scale_down.record_scale_up(now)

        decisions += self._scale_down.carry_on(now)
        if self._settings.scale_down_enabled and (due := self._scale_down.nodes_due(snapshot, now)):
            if not (cooldown := self._scale_down.cooldown(len(due), now)):
                decisions += self._scale_down.remove(due, now)
            elif cooldown.delay:
                notices.append(cooldown)

        if self._settings.enforce_node_group_min_size and (launches := list(self._scale_up.to_min(snapshot, now))):
            decisions += launches
            self._scale_down.record_scale_up(now)
        return [*decisions, *self._notices.news(notices)]

    def next_wake(self, now: int) -> int | None:
        return min((*self._backoff.wakes(now), *self._scale_down.wakes(now)), default=None)

    def why_off(self) -> AutoscalerOff | None:
        return None

    def why_no_node(self, now: int, demand: Sequence[Demand]) -> Iterator[JobReason]:
        for each in demand:
            if each.job in self._pods.expendable:
                yield JobReason(each.job, each.count, IsExpendable(each.job.spec.priority, self._pods.cutoff))
        snapshot, unschedulable, _ = self._filter_out_schedulable(demand)
        why = WhyNoNode(self._cluster, self._pods.cutoff, self._scale_up, self._backoff, snapshot, now)
        yield from why.reasons(self._pods.pending(demand), unschedulable)

    def why_up(self, nodes: Sequence[Node], now: int, demand: Sequence[Demand]) -> Iterator[NodeReason]:
        snapshot, _, _ = self._filter_out_schedulable(demand)
        why = WhyUp(self._settings, self._pods, self._scale_down, snapshot, now)
        return why.reasons(nodes, list(self._pods.pending(demand)))

    def why_chosen(self, decision: Decision, batch: Sequence[Decision], now: int) -> Iterator[Reason]:
        choice = self._scale_up.last_choice
        if choice and isinstance(decision, Launch) and isinstance(decision.cause, Unschedulable):
            yield from why_this_node_group(self._cluster, choice)

    def _filter_out_schedulable(
        self, demand: Sequence[Demand], removed: Collection[Node] = ()
    ) -> tuple[Snapshot, PodCounts, list[Cause]]:
        """Put the pending pods on a snapshot's nodes, highest priority first.

        Also returns the pods that need a new node, and a notice for each job that no node group could run.
        """
        snapshot = Snapshot(self._cluster, self._pods, self._templates, removed)
        by_priority: dict[int, list[tuple[Pod, int]]] = defaultdict(list)
        notices: list[Cause] = []
        for job, pod, count in self._pods.pending(demand):
            if new_node_pools(pod):
                by_priority[job.spec.priority].append((pod, count))
            else:
                notices.append(FitsNoPool(job.spec.name, whole_group=pod.asks > 1))
        left = [snapshot.place(count_pods(by_priority[priority])) for priority in sorted(by_priority, reverse=True)]
        return snapshot, count_pods(entry for pods in left for entry in pods.items()), notices

    def _expendable_notices(self, demand: Sequence[Demand], snapshot: Snapshot) -> Iterator[Cause]:
        for each in demand:
            if each.job in self._pods.expendable:
                yield Expendable(each.job.spec.name, each.job.spec.priority, self._pods.cutoff)
        if any(needs_expendable_room(info) for nodes in snapshot.ready.values() for info in nodes):
            yield RoomHeldByExpendable(self._pods.cutoff)
