"""One pass of Cluster Autoscaler's loop."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ....simulation.causes import Cause
from ....simulation.decisions import Decision, Launch, Terminate
from ....simulation.notices import Notices
from ....simulation.policies import Demand
from ....simulation.reasons import Held, Kept, Reason
from ....simulation.reasons.no_node import AutoscalerOff
from ....simulation.state import Cluster, Node
from ..causes import Expendable, FitsNoPool, RoomHeldByExpendable, Unschedulable, fact_of
from ..reasons import IsExpendable
from .backoff import Provisioning
from .pods import PodReader, Pods, add
from .scale_down import ScaleDown
from .scale_up import ScaleUp
from .snapshot import Snapshot
from .why_no_node import NoNode, why_this_pool
from .why_up import Keeping


class ClusterAutoscaler:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._settings = cluster.scenario.autoscaler
        self._reader = PodReader(cluster)
        self._provisioning = Provisioning(cluster)
        self._scale_up = ScaleUp(cluster, self._provisioning)
        self._scale_down = ScaleDown(cluster, self._reader)
        self._notices = Notices(fact_of)

    def decide(self, now: int, demand: Sequence[Demand]) -> Sequence[Decision]:
        decided = self._provisioning.give_up(now)
        given_up = {decision.node for decision in decided if isinstance(decision, Terminate)}
        snapshot = Snapshot(self._cluster, self._reader.expendable, given_up)

        unschedulable, reasons = self._filter_out_schedulable(demand, snapshot)
        if self._reader.expendable:
            reasons += self._expendable(demand, snapshot)
        if unschedulable:
            if at_max := self._scale_up.at_max(unschedulable, snapshot):
                reasons.append(at_max)
            if launch := self._scale_up.for_pods(unschedulable, snapshot, now):
                decided.append(launch)
                self._scale_down.scaled_up(now)

        if self._settings.scale_down_enabled and (due := self._scale_down.due(snapshot, now)):
            if not (hold := self._scale_down.hold(len(due), now)):
                decided += self._scale_down.remove(due, now)
            elif hold.delay:
                reasons.append(hold)

        if self._settings.enforce_node_group_min_size and (launches := list(self._scale_up.to_min(snapshot, now))):
            decided += launches
            self._scale_down.scaled_up(now)
        return [*decided, *self._notices.news(reasons)]

    def next_wake(self, now: int) -> int | None:
        return min((*self._provisioning.wakes(now), *self._scale_down.wakes(now)), default=None)

    def why_off(self) -> AutoscalerOff | None:
        return None

    def why_no_node(self, now: int, demand: Sequence[Demand]) -> Iterator[Held]:
        cutoff = self._settings.expendable_pods_priority_cutoff
        for each in demand:
            if each.job in self._reader.expendable:
                yield Held(each.job, each.count, IsExpendable(each.job.spec.priority, cutoff))
        snapshot = Snapshot(self._cluster, self._reader.expendable, ())
        unschedulable, _ = self._filter_out_schedulable(demand, snapshot)
        no_node = NoNode(self._cluster, self._scale_up, self._provisioning)
        yield from no_node.held(self._reader.pending(demand), unschedulable, snapshot, now)

    def why_up(self, nodes: Sequence[Node], now: int, demand: Sequence[Demand]) -> Iterator[Kept]:
        snapshot = Snapshot(self._cluster, self._reader.expendable, ())
        self._filter_out_schedulable(demand, snapshot)
        keeping = Keeping(self._settings, self._reader, self._scale_down, snapshot, now)
        return keeping.reasons(nodes, list(self._reader.pending(demand)))

    def why_chosen(self, decision: Decision, batch: Sequence[Decision], now: int) -> Iterator[Reason]:
        choice = self._scale_up.last_choice
        if choice and isinstance(decision, Launch) and isinstance(decision.cause, Unschedulable):
            yield from why_this_pool(self._cluster, choice)

    def _filter_out_schedulable(self, demand: Sequence[Demand], snapshot: Snapshot) -> tuple[Pods, list[Cause]]:
        """The pods that need a new node, once those of higher priority have had first pick of the room there is."""
        by_priority: dict[int, Pods] = defaultdict(dict)
        misfits: list[Cause] = []
        for job, pod, count in self._reader.pending(demand):
            if pod.shape.expected_pools:
                add(by_priority[job.spec.priority], [(pod, count)])
            else:
                misfits.append(FitsNoPool(job.spec.name, whole_group=pod.asks > 1))
        unschedulable: Pods = {}
        for priority in sorted(by_priority, reverse=True):
            add(unschedulable, snapshot.place(by_priority[priority]).items())
        return unschedulable, misfits

    def _expendable(self, demand: Sequence[Demand], snapshot: Snapshot) -> Iterator[Cause]:
        cutoff = self._settings.expendable_pods_priority_cutoff
        for each in demand:
            if each.job in self._reader.expendable:
                yield Expendable(each.job.spec.name, each.job.spec.priority, cutoff)
        if snapshot.counts_on_expendable_room():
            yield RoomHeldByExpendable(cutoff)
