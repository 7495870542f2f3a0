"""Removes unneeded nodes, once the timers have run out and as far as the limits allow."""

from collections import Counter
from collections.abc import Iterable, Iterator

from ....notation.durations import TICKS_PER_SECOND, ticks
from ....simulation.cluster import Cluster
from ....simulation.decisions import Decision, Terminate
from ....simulation.state import Node, NodeState
from ..causes import Empty, ScaleDownHeld, Underused
from ..settings import ClusterAutoscalerSettings
from .drains import Drains
from .pods import PodLister
from .snapshot import Snapshot
from .unneeded_nodes import Unneeded, UnneededNodes


class ScaleDown:
    def __init__(self, cluster: Cluster, pods: PodLister) -> None:
        self._settings = ClusterAutoscalerSettings.of(cluster.scenario.autoscaler)
        self._drainability = pods.drainability
        self._allowance = pods.drainability.budgets.allowance()
        self._drains = Drains(cluster, pods.drainability.budgets)
        self.unneeded = UnneededNodes(cluster, pods, self._drains.given_up)
        self._unneeded_time = ticks(self._settings.scale_down_unneeded_time)
        self._add_delay_ends = 0
        self._delete_delay_ends = 0
        self._draining: list[Node] = []

    def record_scale_up(self, now: int) -> None:
        # Even with no delay, no node is removed in the same pass.
        self._add_delay_ends = now + max(ticks(self._settings.scale_down_delay_after_add), 1)

    def carry_on(self, now: int) -> list[Decision]:
        """Call this first in each pass. It goes on with the drains that a disruption budget holds up."""
        self._allowance = self._drainability.budgets.allowance()
        return self._drains.carry_on(self._allowance, now)

    @property
    def _failure_delay_ends(self) -> int:
        failed_at = self._drains.failed_at
        return 0 if failed_at is None else failed_at + ticks(self._settings.scale_down_delay_after_failure)

    def nodes_due(self, snapshot: Snapshot, now: int) -> list[Unneeded]:
        """The nodes that have been unneeded for long enough and that their group's min can spare, empty ones first."""
        unneeded = self.unneeded.update(snapshot, now)
        return above_min((each for each in unneeded if self.is_unneeded_long_enough(each.node, now)), snapshot)

    def is_unneeded_long_enough(self, node: Node, now: int) -> bool:
        return now >= self.unneeded.since.get(node, now) + self._unneeded_time

    def cooldown(self, nodes: int, now: int) -> ScaleDownHeld | None:
        """The delay after a scale-up, removal or failed drain that holds this many nodes back, if one is running."""
        until = max(self._add_delay_ends, self._delete_delay_ends, self._failure_delay_ends)
        if now >= until:
            return None
        if until == self._add_delay_ends:
            return ScaleDownHeld(nodes, "add", self._settings.scale_down_delay_after_add, until / TICKS_PER_SECOND)
        if until == self._failure_delay_ends:
            delay = self._settings.scale_down_delay_after_failure
            return ScaleDownHeld(nodes, "failure", delay, until / TICKS_PER_SECOND)
        return ScaleDownHeld(nodes, "delete", self._settings.scale_down_delay_after_delete, until / TICKS_PER_SECOND)

    def within_parallelism(self, due: list[Unneeded]) -> list[Unneeded]:
        """The nodes whose removal may begin, beside those that are already draining."""
        draining = sum(node.state is NodeState.DRAINING for node in self._draining)
        allowed = self._settings.max_scale_down_parallelism - draining
        empty = [candidate for candidate in due if not candidate.asks][:allowed]
        allowed = min(allowed - len(empty), self._settings.max_drain_parallelism - draining)
        return empty + [candidate for candidate in due if candidate.asks][:allowed]

    def remove(self, due: list[Unneeded], now: int) -> list[Decision]:
        self._draining = [node for node in self._draining if node.state is NodeState.DRAINING]
        chosen = self.within_parallelism(due)
        self._draining += [candidate.node for candidate in chosen if candidate.asks]
        if chosen:
            self._delete_delay_ends = now + ticks(self._settings.scale_down_delay_after_delete)
        return [decision for candidate in chosen for decision in self._removal(candidate, now)]

    def wakes(self, now: int) -> Iterator[int]:
        yield from self._drains.wakes(now)
        if self._settings.scale_down_enabled and self.unneeded.waits_for_system_pods:
            yield from self._drainability.wakes(now)
        if not self.unneeded.is_stable or self._drains.failed_at == now:
            yield now + 1
        if since := self.unneeded.since.values():
            times = [time + self._unneeded_time for time in since]
            times += [self._add_delay_ends, self._delete_delay_ends, self._failure_delay_ends]
            yield from (time for time in times if time > now)

    def _removal(self, candidate: Unneeded, now: int) -> list[Decision]:
        node, unneeded_time = candidate.node, self._settings.scale_down_unneeded_time
        if not candidate.asks:
            return [Terminate(node, Empty(unneeded_time, len(node.asks) - node.daemons))]
        utilization = self.unneeded.utilization(node)
        resource, share = utilization.highest(candidate.free)
        cause = Underused(unneeded_time, resource, share, utilization.threshold, candidate.asks)
        return self._drains.begin(node, cause, self._allowance, now)


def above_min(candidates: Iterable[Unneeded], snapshot: Snapshot) -> list[Unneeded]:
    """As many of the candidates, from the first, as each node group's min can spare."""
    spare = Counter({group: size - group.spec.min for group, size in snapshot.target_sizes.items()})
    spare.subtract(map(snapshot.group_of, snapshot.draining))
    removable = []
    for candidate in candidates:
        spare[group := snapshot.group_of(candidate.node)] -= 1
        if spare[group] >= 0:
            removable.append(candidate)
    return removable
