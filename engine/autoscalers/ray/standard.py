"""What v1, 1.3 and 1.0 share, as releases of Ray's `StandardAutoscaler`: a pass removes nodes, then launches."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from operator import attrgetter

from ...scenario.durations import ticks
from ...simulation.decisions import Decision, Launch, Terminate
from ...simulation.policies import Demand
from ...simulation.state import Cluster, Node, NodeState
from .causes import IdleTooLong, LookedIdle, SelectorIgnored
from .circles import CircleWatch
from .obstacles import Obstacles, news


class StandardAutoscaler(ABC):
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._settings = cluster.scenario.autoscaler
        self._idle_wait = ticks(self._settings.idle_timeout) + 1
        self._circles = CircleWatch(cluster)
        self._head = cluster.head.nodes if cluster.head else {}
        self._last_used: dict[Node, int] = {}
        """When each running worker was last busy, or joined."""
        self._obstacles: Obstacles = {}
        self._wakes: list[int] = []

    @abstractmethod
    def _read_idle_clocks(self, now: int, running: list[Node]) -> dict[Node, int]: ...

    @abstractmethod
    def _removals(self, now: int, workers: list[Node], demand: Sequence[Demand]) -> list[Terminate]: ...

    @abstractmethod
    def _launches(self, now: int, workers: list[Node], demand: Sequence[Demand]) -> list[Launch]: ...

    def decide(self, now: int, demand: Sequence[Demand]) -> Sequence[Decision]:
        told, self._obstacles, self._wakes = self._obstacles, {}, []
        workers, ready = self._listed_workers(), NodeState.READY
        self._last_used = self._read_idle_clocks(now, [node for node in workers if node.state is ready])
        removals = self._removals(now, workers, demand)
        if gone := {removal.node for removal in removals}:
            workers = [node for node in workers if node not in gone]
        launches = self._launches(now, workers, demand)
        launches = self._circles.let_through(now, demand, removals, launches, self._obstacles)
        for job in (each.job for each in demand if each.job.shape.selector):
            self._obstacles["selector", job] = SelectorIgnored(job.spec.name)
        return [*removals, *launches, *news(self._obstacles, told)]

    def next_wake(self, now: int) -> int | None:
        return min(self._wakes, default=None)

    def _listed_workers(self) -> list[Node]:
        """In the provider's order, taken to be that of launch. One that is draining is as good as gone."""
        draining, pools = NodeState.DRAINING, self._cluster.pools.values()
        workers = [node for pool in pools for node in pool.nodes.values() if node.state is not draining]
        return sorted(workers, key=attrgetter("launched_at"))

    def _is_busy(self, node: Node) -> bool:
        return node.idle_since is None

    def _has_timed_out(self, node: Node, now: int) -> bool:
        """If it is idle but its time is not up, a pass is due when it is."""
        if node not in self._last_used or self._is_busy(node):
            return False
        due = self._last_used[node] + self._idle_wait
        if due > now:
            self._wakes.append(due)
        return due <= now

    def _remove_as_idle(self, node: Node) -> Terminate:
        timeout = self._settings.idle_timeout
        return Terminate(node, LookedIdle(timeout, len(node.asks)) if node.asks else IdleTooLong(timeout))
