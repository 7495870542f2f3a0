"""Removing nodes: the timers and limits between a node's being unneeded and its going."""

from collections import Counter
from collections.abc import Iterator

from ...scenario.durations import TICKS_PER_SECOND, ticks
from ...simulation.decisions import Drain, Terminate
from ...simulation.state import Cluster, Node, NodeState
from .causes import Empty, ScaleDownHeld, Underused
from .pods import PodReader
from .snapshot import Snapshot
from .unneeded import Unneeded, UnneededNodes


class ScaleDown:
    def __init__(self, cluster: Cluster, reader: PodReader) -> None:
        self._settings = cluster.scenario.autoscaler
        self._unneeded = UnneededNodes(cluster, reader)
        self._unneeded_time = ticks(self._settings.scale_down_unneeded_time)
        self._added_until = 0
        self._deleted_until = 0
        self._draining: list[Node] = []

    def scaled_up(self, now: int) -> None:
        # Even with no delay, nothing goes in the same pass.
        self._added_until = now + max(ticks(self._settings.scale_down_delay_after_add), 1)

    def due(self, snapshot: Snapshot, now: int) -> list[Unneeded]:
        """The nodes that have been unneeded for long enough and that their pool's min can spare, empty ones first."""
        spare = Counter({pool: size - pool.spec.min for pool, size in snapshot.sizes.items()})
        spare.subtract(node.pool for node in snapshot.draining)
        due = []
        for candidate in self._unneeded.update(snapshot, now):
            node = candidate.node
            if now >= self._unneeded.since[node] + self._unneeded_time and spare[node.pool] > 0:
                spare[node.pool] -= 1
                due.append(candidate)
        return due

    def hold(self, nodes: int, now: int) -> ScaleDownHeld | None:
        until = max(self._added_until, self._deleted_until)
        if now >= until:
            return None
        if until == self._added_until:
            return ScaleDownHeld(nodes, "add", self._settings.scale_down_delay_after_add, until / TICKS_PER_SECOND)
        return ScaleDownHeld(nodes, "delete", self._settings.scale_down_delay_after_delete, until / TICKS_PER_SECOND)

    def remove(self, due: list[Unneeded], now: int) -> list[Terminate | Drain]:
        settings = self._settings
        self._draining = [node for node in self._draining if node.state is not NodeState.GONE]
        budget = settings.max_scale_down_parallelism - len(self._draining)
        empty = [candidate.node for candidate in due if not candidate.asks][:budget]
        budget = min(budget - len(empty), settings.max_drain_parallelism - len(self._draining))
        drains = [self._drain(candidate) for candidate in [each for each in due if each.asks][:budget]]
        self._draining += [drain.node for drain in drains]
        if empty or drains:
            self._deleted_until = now + ticks(settings.scale_down_delay_after_delete)
        return [*(Terminate(node, Empty(settings.scale_down_unneeded_time, len(node.asks))) for node in empty), *drains]

    def wakes(self, now: int) -> Iterator[int]:
        if not self._unneeded.settled:
            yield now + 1
        if since := self._unneeded.since.values():
            times = [time + self._unneeded_time for time in since] + [self._added_until, self._deleted_until]
            yield from (time for time in times if time > now)

    def _drain(self, candidate: Unneeded) -> Drain:
        settings, gauge = self._settings, self._unneeded.gauges[candidate.node.pool]
        resource, share = gauge.read(candidate.free)
        cause = Underused(settings.scale_down_unneeded_time, resource, share, gauge.threshold, candidate.asks)
        return Drain(candidate.node, cause, ticks(settings.max_graceful_termination))
