"""A pass of the autoscaler of Ray 1.0, which sizes its one pool by load."""

import math
from collections.abc import Iterator, Sequence

from .....simulation.causes import BelowMin, Cause
from .....simulation.common_reasons import on_booting_nodes
from .....simulation.decisions import Decision, Launch, Terminate
from .....simulation.policies import Demand
from .....simulation.reasons import JobReason, NodeReason, Reason
from .....simulation.reasons.no_node import ClusterMax, NextPass, PoolMax
from .....simulation.state import Node, NodeState
from .....simulation.vectors import added
from ...causes import (
    AboveClusterMax,
    AbovePoolMax,
    KeptForTarget,
    LoadAboveMax,
    LoadOnly,
    LoadTarget,
    QueueAddsNothing,
    WithinLimit,
)
from ...reasons import BatchLimit, ByLoad, RetriesNotSimulated
from .bin_packing import as_floats, headroom
from .launch_obstacles import Obstacles
from .standard_pass import PassState
from .why_chosen import why_this_many

DEFAULT_TARGET = 0.8
LAUNCHES_PER_PASS = 5
"""Ray's `AUTOSCALER_MAX_LAUNCH_BATCH`."""


class Pass10:
    """Its scenario has exactly one pool."""

    def __init__(self, state: PassState) -> None:
        self._state = state
        self._cluster = state.cluster
        self._obstacles = state.obstacles
        (self._pool,) = state.cluster.pools.values()
        self._fraction = state.settings.target_utilization_fraction or DEFAULT_TARGET
        of_pool, of_cluster = headroom(self._pool.spec.max, 0), headroom(self._cluster.max_workers, 0)
        self._most = min(of_pool, of_cluster)
        self._above_max: Cause = AbovePoolMax(of_pool) if of_pool <= of_cluster else AboveClusterMax(of_cluster)
        self._load = 0.0
        self._by_load = self._target = self._missing = 0
        self._kept_for_load: list[Node] = []

    def removals(self) -> list[Terminate]:
        """The target is set first, from the nodes as the pass finds them."""
        state = self._state
        self._load = self._nodes_in_use(queued=any(not each.group for each in state.demand))
        self._by_load = max(math.ceil(self._load / self._fraction) - 1, 0)
        self._target = min(self._most, max(self._pool.spec.min, self._by_load))
        timed_out = list(filter(state.has_timed_out, state.workers))
        spare = max(len(state.workers) - self._target, 0)
        idle, kept = timed_out[:spare], timed_out[spare:]
        self._kept_for_load, state.kept_for_min = (kept, []) if self._target > self._pool.spec.min else ([], kept)
        if self._kept_for_load:
            self._obstacles[KeptForTarget] = KeptForTarget(len(kept), self._load_target())
        return state.remove_idle_and_newest(idle, self._most, self._above_max)

    def launches(self) -> list[Launch]:
        workers, demand = self._state.workers, self._state.demand
        missing = self._missing = self._target - len(workers)
        self._note_obstacles(demand, stalled=missing <= 0 and all(node.state is NodeState.READY for node in workers))
        if missing <= 0:
            return []
        least = self._pool.spec.min
        reason = self._load_target() if self._by_load > least else BelowMin(least)
        limit = LAUNCHES_PER_PASS if missing > LAUNCHES_PER_PASS else None
        return [Launch(self._pool, min(missing, LAUNCHES_PER_PASS), WithinLimit(reason, limit))]

    def why_no_node(self, last_obstacles: Obstacles) -> Iterator[JobReason]:
        """It counts on no node for any ask, so those that the booting nodes will hold are worked out here."""
        launches, name, workers = self.launches(), self._pool.spec.name, self._state.workers
        reasons: list[Reason] = []
        if loop := last_obstacles.get(("loop", self._pool)):
            reasons.append(RetriesNotSimulated(loop))
        elif launches:
            held = self._missing > LAUNCHES_PER_PASS
            reasons.append(BatchLimit(name, self._missing, LAUNCHES_PER_PASS) if held else NextPass((name,)))
        else:
            most, of_cluster = self._pool.spec.max, self._cluster.max_workers
            if most is not None and len(workers) >= most:
                reasons.append(PoolMax(((name, most),)))
            if of_cluster is not None and len(workers) >= of_cluster:
                reasons.append(ClusterMax(of_cluster, (name,)))
        waiting = ((each.job, each.count) for each in self._state.demand)
        for job, coming, others in on_booting_nodes(self._cluster, waiting):
            ignored = self._obstacles.get(job) or QueueAddsNothing(others, self._load_target())
            yield from coming
            yield from (JobReason(job, others, reason) for reason in reasons or [ByLoad(ignored)])

    def why_kept(self, nodes: Sequence[Node]) -> Iterator[NodeReason]:
        if note := self._obstacles.get(KeptForTarget):
            yield NodeReason(list(filter(set(self._kept_for_load).__contains__, nodes)), ByLoad(note))

    def why_launched(self, launch: Launch, batch: Sequence[Decision]) -> Iterator[Reason]:
        yield why_this_many(launch, batch, self._missing - launch.count, None, self._obstacles)

    def _nodes_in_use(self, *, queued: bool) -> float:
        """Each node counts as the booked share of its most booked resource. A queue adds one node, however long."""
        nodes = [node for node in (*self._state.head, *self._state.metrics.last_used) if any(node.pool.capacity)]
        shares = list(map(_booked_share, nodes))
        if queued:
            return min(sum(share > 0 for share in shares) + 1, len(nodes))
        return added(shares)

    def _load_target(self) -> LoadTarget:
        return LoadTarget(self._load, self._fraction, self._by_load)

    def _note_obstacles(self, demand: Sequence[Demand], *, stalled: bool) -> None:
        if self._by_load > self._most:
            self._obstacles[LoadAboveMax] = LoadAboveMax(self._by_load, self._most)
        elif stalled and self._target < self._most and (tasks := sum(each.count for each in demand if not each.group)):
            self._obstacles[QueueAddsNothing] = QueueAddsNothing(tasks, self._load_target())
        for job in (each.job for each in demand if each.group):
            self._obstacles[job] = LoadOnly(job.spec.name)
        if self._cluster.standing_request:
            self._obstacles[self._cluster.standing_request] = LoadOnly(None)


def _booked_share(node: Node) -> float:
    amounts = zip(as_floats(node.pool.capacity), as_floats(node.free), strict=True)
    return max((total - free) / total for total, free in amounts if total)
