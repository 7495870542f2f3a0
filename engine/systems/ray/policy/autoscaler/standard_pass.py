"""One pass of the `StandardAutoscaler`: the state that it works on, and the steps in which its releases differ."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Protocol

from .....notation.durations import ticks
from .....simulation.causes import Cause
from .....simulation.cluster import Cluster
from .....simulation.decisions import Decision, Launch, Terminate
from .....simulation.policies import Demand
from .....simulation.reasons import JobReason, NodeReason, Reason
from .....simulation.state import Node, NodeState
from ...causes import IdleTooLong, LookedIdle, PassFailed
from ...settings import RaySettings
from .launch_obstacles import Obstacles
from .load_metrics import LoadMetrics


class PassFailure(Exception):
    def __init__(self, cause: PassFailed) -> None:
        self.cause = cause


class ReleasePass(Protocol):
    """It is built from a `PassState`, anew for each pass and for each question. `removals` is always called first."""

    def removals(self) -> list[Terminate]: ...

    def launches(self) -> list[Launch]:
        """Raises `PassFailure` where Ray would raise an exception."""

    def why_no_node(self, last_obstacles: Obstacles) -> Iterable[JobReason]:
        """Called in place of `launches`, with the obstacles of the last real pass."""

    def why_kept(self, nodes: Sequence[Node]) -> Iterable[NodeReason]:
        """What kept these nodes, apart from the min and the idle timeout."""

    def why_launched(self, launch: Launch, batch: Sequence[Decision]) -> Iterable[Reason]: ...


class PassState:
    def __init__(self, cluster: Cluster, now: int, demand: Sequence[Demand], metrics: LoadMetrics) -> None:
        self.cluster = cluster
        self.settings = RaySettings.of(cluster.scenario.autoscaler)
        self.now = now
        self.demand = demand
        self.head = list(cluster.head.nodes.values()) if cluster.head else []
        ready, draining = NodeState.READY, NodeState.DRAINING
        listed = [node for pool in cluster.pools.values() for node in pool.nodes.values() if node.state is not draining]
        self.workers = sorted(listed, key=attrgetter("launched_at"))
        """In the provider's order, taken to be that of launch. Nodes leave the list once they are to be removed."""
        self.metrics = metrics.updated(now, [node for node in self.workers if node.state is ready])
        self.obstacles: Obstacles = {}
        self.wakes: list[int] = []
        self.kept_for_min: list[Node] = []
        self._idle_wait = ticks(self.settings.idle_timeout) + 1

    def has_timed_out(self, node: Node) -> bool:
        """If it is idle but its time is not up, a pass is due when it is."""
        if node not in self.metrics.last_used or self.metrics.is_busy(node):
            return False
        due = self.metrics.last_used[node] + self._idle_wait
        if due > self.now:
            self.wakes.append(due)
        return due <= self.now

    def remove_as_idle(self, node: Node) -> Terminate:
        timeout = self.settings.idle_timeout
        return Terminate(node, IdleTooLong(timeout) if node.is_empty else LookedIdle(timeout, len(node.asks)))

    def remove_idle_and_newest(self, idle: Iterable[Node], most: int, above_max: Cause) -> list[Terminate]:
        """Ray 1.0 and 1.3 then remove the newest, busy or not. They count each twice, so half of the surplus goes."""
        removals = {node: self.remove_as_idle(node) for node in idle}
        others = [node for node in reversed(self.workers) if node not in removals]
        newest = others[: max((len(others) - most + 1) // 2, 0)]
        return [*removals.values(), *(Terminate(node, above_max) for node in newest)]
