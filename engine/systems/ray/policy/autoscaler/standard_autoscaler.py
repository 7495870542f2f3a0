"""What v1, 1.3 and 1.0 share, as releases of Ray's `StandardAutoscaler`: a pass removes nodes, then launches."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import partial
from operator import attrgetter
from typing import Self

from .....notation.durations import ticks
from .....simulation.common_reasons import busy
from .....simulation.decisions import Decision, Launch, Terminate
from .....simulation.policies import Demand
from .....simulation.reasons import Held, Kept, Reason
from .....simulation.reasons.no_node import AutoscalerOff
from .....simulation.state import Cluster, Node, NodeState
from ...causes import IdleTooLong, LookedIdle, SelectorIgnored
from ...reasons import stored_results
from .launch_obstacles import Obstacles, news
from .loop_detection import CircleWatch
from .rejected_candidates import this_removal
from .why_up import for_min, for_timer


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
        self._demand: Sequence[Demand] = ()
        self._kept_for_min: list[Node] = []

    @abstractmethod
    def _read_idle_clocks(self, now: int, running: list[Node]) -> dict[Node, int]: ...

    @abstractmethod
    def _removals(self, now: int, workers: list[Node], demand: Sequence[Demand]) -> list[Terminate]: ...

    @abstractmethod
    def _launches(self, now: int, workers: list[Node], demand: Sequence[Demand]) -> list[Launch]: ...

    @abstractmethod
    def _waits(self, now: int, workers: list[Node], demand: Sequence[Demand], told: Obstacles) -> Iterable[Held]:
        """Why each ask has no node, asked of a rehearsal. `told` are the obstacles of the last real pass."""

    @abstractmethod
    def _spared(self, nodes: Sequence[Node]) -> Iterable[Kept]:
        """What else than the min and the idle timeout kept these nodes from `_removals`."""

    @abstractmethod
    def _why_launched(self, launch: Launch, batch: Sequence[Decision]) -> Iterable[Reason]: ...

    def decide(self, now: int, demand: Sequence[Demand]) -> Sequence[Decision]:
        told = self._obstacles
        removals, workers = self._begin_pass(now, demand)
        launches = self._launches(now, workers, demand)
        launches = self._circles.let_through(now, demand, removals, launches, self._obstacles)
        for job in (each.job for each in demand if each.job.shape.selector):
            self._obstacles["selector", job] = SelectorIgnored(job.spec.name)
        return [*removals, *launches, *news(self._obstacles, told)]

    def next_wake(self, now: int) -> int | None:
        return min(self._wakes, default=None)

    def why_off(self) -> AutoscalerOff | None:
        return None

    def why_no_node(self, now: int, demand: Sequence[Demand]) -> Iterable[Held]:
        rehearsal, workers = self._rehearse(now, demand)
        return rehearsal._waits(now, workers, demand, self._obstacles)

    def why_up(self, nodes: Sequence[Node], now: int, demand: Sequence[Demand]) -> Iterator[Kept]:
        rehearsal, workers = self._rehearse(now, demand)
        staying = {node for node in workers if node.pool is nodes[0].pool}
        if not (nodes := [node for node in nodes if node in staying]):
            return
        idle = [node for node in nodes if not self._is_busy(node)]
        timing = {node: rehearsal._last_used[node] for node in idle if not rehearsal._has_timed_out(node, now)}
        yield from busy(filter(self._is_busy, nodes))
        yield from stored_results(nodes)
        yield from for_min(nodes, set(idle).intersection(rehearsal._kept_for_min), len(staying))
        yield from rehearsal._spared(nodes)
        yield from for_timer(timing, now, self._settings.idle_timeout, "autoscaler.idle_timeout")

    def why_chosen(self, decision: Decision, batch: Sequence[Decision], now: int) -> Iterable[Reason]:
        if isinstance(decision, Terminate):
            return this_removal(decision, batch, partial(self.why_up, now=now, demand=self._demand))
        return self._why_launched(decision, batch) if isinstance(decision, Launch) else ()

    def _begin_pass(self, now: int, demand: Sequence[Demand]) -> tuple[list[Terminate], list[Node]]:
        """Gives the removals, and the workers that stay."""
        self._obstacles, self._wakes, self._kept_for_min, self._demand = {}, [], [], demand
        workers, ready = self._listed_workers(), NodeState.READY
        self._last_used = self._read_idle_clocks(now, [node for node in workers if node.state is ready])
        removals = self._removals(now, workers, demand)
        if gone := {removal.node for removal in removals}:
            workers = [node for node in workers if node not in gone]
        return removals, workers

    def _rehearse(self, now: int, demand: Sequence[Demand]) -> tuple[Self, list[Node]]:
        """A copy begins a pass. A shallow one will do, since a pass replaces whatever it keeps."""
        rehearsal = copy(self)
        return rehearsal, rehearsal._begin_pass(now, demand)[1]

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
