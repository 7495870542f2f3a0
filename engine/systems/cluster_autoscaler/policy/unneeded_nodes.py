"""Finds the nodes that the cluster could do without, and remembers since when."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from ....kubernetes.packing import Trial
from ....kubernetes.placement_rules import ExistingNode, NodeInfo, room_for
from ....kubernetes.pods import Pod, PodCounts, count_asks, count_pods
from ....notation.durations import ticks
from ....simulation.state import Cluster, MachinePool, Node
from ....simulation.vectors import ResourceSpace, Vector, fits
from ..settings import ClusterAutoscalerSettings
from .pods import PodLister
from .snapshot import Snapshot


class Utilization:
    """The share of a node's GPUs that pods request, or in a group without GPUs the higher of CPU and memory."""

    def __init__(self, group: MachinePool, space: ResourceSpace, settings: ClusterAutoscalerSettings) -> None:
        resources = {name: index for name, index in space.index.items() if group.capacity[index]}
        if "gpu" in resources:
            self.threshold, names = settings.scale_down_gpu_utilization_threshold, ["gpu"]
        else:
            self.threshold, names = settings.scale_down_utilization_threshold, ["cpu", "memory"]
        self._capacity = group.capacity
        self._counted = {name: resources[name] for name in names if name in resources}
        # A decimal fraction keeps 3 cores of 10 exactly at a threshold of 0.3.
        free_share = 1 - Fraction(repr(self.threshold))
        self.free_at_threshold: Vector = tuple(
            math.ceil(amount * free_share) if index in self._counted.values() else 0
            for index, amount in enumerate(group.capacity)
        )
        """A node that has at least this much free is at or below the threshold."""

    def highest(self, free: Vector) -> tuple[str | None, float]:
        """The resource that sets the node's utilisation, and the share of it that is requested."""
        shares = [(name, 1 - free[index] / self._capacity[index]) for name, index in self._counted.items()]
        return max(shares, key=lambda entry: entry[1], default=(None, 0.0))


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
    is_drainable: bool
    """Whether its pods may be evicted. If so, it stays because there is no room for them."""


class UnneededNodes:
    def __init__(self, cluster: Cluster, pods: PodLister) -> None:
        settings = ClusterAutoscalerSettings.of(cluster.scenario.autoscaler)
        self._pods = pods
        # It looks for no more nodes than it could remove in one unneeded time and one more pass.
        passes = max(ticks(settings.scale_down_unneeded_time) // ticks(cluster.scenario.autoscaler.pass_interval), 1)
        self._max_nodes = settings.max_scale_down_parallelism * (passes + 1)
        self._max_new_nodes = settings.max_scale_down_parallelism * 2
        self.utilization = {group: Utilization(group, cluster.space, settings) for group in cluster.pools.values()}
        self.since: dict[Node, int] = {}
        """The nodes are in the order in which they were tried."""
        self.is_stable = True
        """Whether another pass over the same cluster would try the same order, and so find the same nodes."""

    def update(self, snapshot: Snapshot, now: int) -> list[Unneeded]:
        """Returns the nodes that are unneeded now, the empty ones first."""
        most = min(self._max_nodes, len(self.since) + self._max_new_nodes)
        unneeded = list(islice((each for each in self.categorize(snapshot) if isinstance(each, Unneeded)), most))
        since = {each.node: self.since.get(each.node, now) for each in unneeded}
        self.is_stable = list(since) == list(self.since)
        self.since = since
        return unneeded

    def categorize(self, snapshot: Snapshot) -> Iterator[Unneeded | Unremovable]:
        """Judge each underutilised node of the node groups that are above their min."""
        for node in snapshot.draining:
            # The pods of a draining node will be pending again, and their room must not be promised twice.
            snapshot.place(self._pods.running(ask for ask in node.asks if ask.job.spec.on_preempt == "requeue"))
        candidates: dict[Node, ExistingNode] = {}
        others: list[ExistingNode] = []
        for group, nodes in snapshot.ready.items():
            distinct = {info.free for info in nodes} if snapshot.target_sizes[group] > group.spec.min else ()
            underutilised = {free for free in distinct if fits(self.utilization[group].free_at_threshold, free)}
            for info in nodes:
                if info.free in underutilised:
                    candidates[info.node] = info
                else:
                    others.append(info)
        # Nodes that were unneeded before go first, so that a newcomer cannot take their room and reset their timers.
        order = dict.fromkeys([*filter(candidates.__contains__, self.since), *candidates])
        return self._simulate_removals([candidates[node] for node in order], others)

    def _simulate_removals(
        self, candidates: list[ExistingNode], others: list[ExistingNode]
    ) -> Iterator[Unneeded | Unremovable]:
        occupied = []
        for info in candidates:
            if info.added or not self._pods.are_all_expendable(info.running):
                occupied.append((info, info.free, info.added))
            else:
                yield Unneeded(info.node, info.free, 0)
        simulator = RemovalSimulator(others + [info for info, _, _ in reversed(occupied)])
        for info, free, pending in occupied:
            pods = self._pods.running(info.running)
            asks = count_asks(pods)
            if info.added:  # Beside pending pods, it may have been given those of nodes tried earlier. All must move.
                asks += count_asks(count_pods(pending))
                pods = count_pods([*pods.items(), *info.added])
            is_safe = not any(pod.job in self._pods.unsafe_to_evict for pod in pods)
            is_drainable = is_safe and not self._pods.jobs_out_of_budget(info.running)
            if is_drainable and simulator.remove(info, pods):
                yield Unneeded(info.node, free, asks)
            else:
                yield Unremovable(info.node, is_drainable)


class RemovalSimulator:
    """Checks that a node's pods fit on the other nodes, counting the moves already planned for earlier removals."""

    def __init__(self, destinations: Sequence[NodeInfo]) -> None:
        """Pods go to the first destination that has room."""
        self._destinations = destinations
        self._removed: set[NodeInfo] = set()
        self._may_have_room: dict[Pod, list[NodeInfo]] = {}
        """Each list is reversed. Room only shrinks, so a node that refuses a pod is struck off its list for good."""

    def remove(self, node: NodeInfo, pods: PodCounts) -> bool:
        """Move all the pods off the node and remove it, or else change nothing."""
        trial = Trial()
        for pod in sorted(pods, key=lambda pod: pod.shape.amounts, reverse=True):
            if sum(trial.place(pod, pods[pod], self._destinations_for(pod, node)).values()) < pods[pod]:
                return False
        trial.commit()
        self._removed.add(node)
        return True

    def _destinations_for(self, pod: Pod, source: NodeInfo) -> Iterator[NodeInfo]:
        if pod not in self._may_have_room:
            self._may_have_room[pod] = list(reversed(self._destinations))
        nodes = self._may_have_room[pod]
        for position in reversed(range(len(nodes))):
            node = nodes[position]
            if node in self._removed or not room_for(pod, node, 1):
                del nodes[position]
            elif node is not source:
                yield node
