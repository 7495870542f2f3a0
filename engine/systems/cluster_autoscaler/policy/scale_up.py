"""Grows one node group in each pass, for the pods that fit on no node that is ready or booting."""

from collections.abc import Iterator
from dataclasses import dataclass

from ....kubernetes.placement_rules import new_node_pools
from ....kubernetes.pods import PodCounts, count_asks
from ....simulation.causes import BelowMin
from ....simulation.decisions import Launch
from ....simulation.state import Cluster, MachinePool
from ..causes import ClusterAtMax, Limit, PoolsAtMax, Unschedulable
from ..reasons import LostBy
from ..settings import ClusterAutoscalerSettings, Expander
from .backoff import Backoff
from .estimator import Option, estimate
from .expanders import Expanders
from .snapshot import Snapshot


@dataclass(frozen=True, slots=True)
class ScaleUpChoice:
    pods: PodCounts
    headroom: dict[MachinePool, tuple[int, Limit]]
    best: Option
    losses: dict[MachinePool, LostBy]

    @property
    def deciding_expander(self) -> Expander | None:
        """The expander that ruled out the winner's last rival. None if it had no rival."""
        return next((loss.expander for loss in reversed(self.losses.values())), None)


class ScaleUp:
    def __init__(self, cluster: Cluster, backoff: Backoff) -> None:
        self._space = cluster.space
        self._max_nodes_total = cluster.scenario.autoscaler.max_workers
        self._max_nodes_per_scaleup = ClusterAutoscalerSettings.of(cluster.scenario.autoscaler).max_nodes_per_scaleup
        self._backoff = backoff
        self._expanders = Expanders(cluster)
        self.last_choice: ScaleUpChoice | None = None

    def for_pods(self, pods: PodCounts, snapshot: Snapshot, now: int) -> Launch | None:
        headroom = {group: self.headroom(group, snapshot) for group in snapshot.target_sizes}
        options = [
            option
            for group, (room, _) in headroom.items()
            if not self._backoff.is_backed_off(group, now) and (option := estimate(pods, group, room, self._space))
        ]
        if not options:
            return None
        best, losses = self._expanders.choose(options, snapshot.registered_count)
        self.last_choice = choice = ScaleUpChoice(pods, headroom, best, losses)
        passed_over = tuple(option.group.spec.name for option in options if option is not best)
        limit = headroom[best.group][1] if best.left else None
        snapshot.target_sizes[best.group] += best.nodes
        cause = Unschedulable(count_asks(pods), best.asks, choice.deciding_expander, passed_over, limit)
        return Launch(best.group, best.nodes, cause)

    def to_min(self, snapshot: Snapshot, now: int) -> Iterator[Launch]:
        for group, size in snapshot.target_sizes.items():
            count = min(group.spec.min - size, self.headroom(group, snapshot)[0])
            if count > 0 and not self._backoff.is_backed_off(group, now):
                snapshot.target_sizes[group] += count
                yield Launch(group, count, BelowMin(group.spec.min))

    def maximums_reached(self, pods: PodCounts, snapshot: Snapshot) -> PoolsAtMax | ClusterAtMax | None:
        """The maximums that leave some of the pods with no node group that could grow."""
        headroom = {group: self.headroom(group, snapshot) for group in snapshot.target_sizes}
        full = {group: limit for group, (room, limit) in headroom.items() if room <= 0}
        stuck = {pod: count for pod, count in pods.items() if all(group in full for group in new_node_pools(pod))}
        wanted = {group: limit for group, limit in full.items() if any(group in new_node_pools(pod) for pod in stuck)}
        for limit in wanted.values():
            if limit.kind == "cluster_max":
                return ClusterAtMax(count_asks(stuck), limit.nodes)
        maximums = tuple((group.spec.name, limit.nodes) for group, limit in wanted.items())
        return PoolsAtMax(count_asks(stuck), maximums) if maximums else None

    def headroom(self, group: MachinePool, snapshot: Snapshot) -> tuple[int, Limit]:
        """How many nodes the group may gain in this pass, and the limit that says so."""
        limits = []
        if (most := group.spec.max) is not None:
            limits.append((most - snapshot.target_sizes[group], Limit("pool_max", most)))
        if (most := self._max_nodes_total) is not None:
            limits.append((most - sum(snapshot.target_sizes.values()), Limit("cluster_max", most)))
        limits.append((self._max_nodes_per_scaleup, Limit("launch_limit", self._max_nodes_per_scaleup)))
        return min(limits, key=lambda entry: entry[0])
