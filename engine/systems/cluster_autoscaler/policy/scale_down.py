"""Removing nodes: the timers and limits between a node's being unneeded and its going."""

from collections import Counter
from collections.abc import Iterable, Iterator

from ....notation.durations import TICKS_PER_SECOND, ticks
from ....simulation.decisions import Drain, Terminate
from ....simulation.state import Cluster, Node, NodeState
from ..causes import Empty, ScaleDownHeld, Underused
from .pods import PodReader
from .snapshot import Snapshot
from .unneeded_nodes import Unneeded, UnneededNodes


class ScaleDown:
    def __init__(self, cluster: Cluster, reader: PodReader) -> None:
        self._settings = cluster.scenario.autoscaler
        self.unneeded = UnneededNodes(cluster, reader)
        self._unneeded_time = ticks(self._settings.scale_down_unneeded_time)
        self._added_until = 0
        self._deleted_until = 0
        self._draining: list[Node] = []

    def scaled_up(self, now: int) -> None:
        # Even with no delay, nothing goes in the same pass.
        self._added_until = now + max(ticks(self._settings.scale_down_delay_after_add), 1)

    def due(self, snapshot: Snapshot, now: int) -> list[Unneeded]:
        """The nodes that have been unneeded for long enough and that their pool's min can spare, empty ones first."""
        timed_out = (each for each in self.unneeded.update(snapshot, now) if self.has_timed_out(each.node, now))
        return above_min(timed_out, snapshot)

    def has_timed_out(self, node: Node, now: int) -> bool:
        return now >= self.unneeded.since.get(node, now) + self._unneeded_time

    def hold(self, nodes: int, now: int) -> ScaleDownHeld | None:
        until = max(self._added_until, self._deleted_until)
        if now >= until:
            return None
        if until == self._added_until:
            return ScaleDownHeld(nodes, "add", self._settings.scale_down_delay_after_add, until / TICKS_PER_SECOND)
        return ScaleDownHeld(nodes, "delete", self._settings.scale_down_delay_after_delete, until / TICKS_PER_SECOND)

    def within_limits(self, due: list[Unneeded]) -> list[Unneeded]:
        """Those that may start to go beside the ones that drain already."""
        draining = sum(node.state is not NodeState.GONE for node in self._draining)
        budget = self._settings.max_scale_down_parallelism - draining
        empty = [candidate for candidate in due if not candidate.asks][:budget]
        budget = min(budget - len(empty), self._settings.max_drain_parallelism - draining)
        return empty + [candidate for candidate in due if candidate.asks][:budget]

    def remove(self, due: list[Unneeded], now: int) -> list[Terminate | Drain]:
        settings = self._settings
        self._draining = [node for node in self._draining if node.state is not NodeState.GONE]
        going = self.within_limits(due)
        empty = [candidate.node for candidate in going if not candidate.asks]
        drains = [self._drain(candidate) for candidate in going if candidate.asks]
        self._draining += [drain.node for drain in drains]
        if empty or drains:
            self._deleted_until = now + ticks(settings.scale_down_delay_after_delete)
        return [*(Terminate(node, Empty(settings.scale_down_unneeded_time, len(node.asks))) for node in empty), *drains]

    def wakes(self, now: int) -> Iterator[int]:
        if not self.unneeded.settled:
            yield now + 1
        if since := self.unneeded.since.values():
            times = [time + self._unneeded_time for time in since] + [self._added_until, self._deleted_until]
            yield from (time for time in times if time > now)

    def _drain(self, candidate: Unneeded) -> Drain:
        settings, gauge = self._settings, self.unneeded.gauges[candidate.node.pool]
        resource, share = gauge.read(candidate.free)
        cause = Underused(settings.scale_down_unneeded_time, resource, share, gauge.threshold, candidate.asks)
        return Drain(candidate.node, cause, ticks(settings.max_graceful_termination))


def above_min(candidates: Iterable[Unneeded], snapshot: Snapshot) -> list[Unneeded]:
    """Those, from the first, that their pool's min can spare."""
    spare = Counter({pool: size - pool.spec.min for pool, size in snapshot.sizes.items()})
    spare.subtract(node.pool for node in snapshot.draining)
    spared = []
    for candidate in candidates:
        spare[candidate.node.pool] -= 1
        if spare[candidate.node.pool] >= 0:
            spared.append(candidate)
    return spared
