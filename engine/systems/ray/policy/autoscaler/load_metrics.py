"""Ray's `LoadMetrics`: which nodes the autoscaler takes to be busy, and when each was last used."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from .....simulation.state import Node


@dataclass(frozen=True)
class LoadMetrics:
    last_used: Mapping[Node, int] = field(default_factory=dict)
    """When each running worker was last busy, or joined."""

    def is_busy(self, node: Node) -> bool:
        return node.idle_since is None

    def updated(self, now: int, running: list[Node]) -> "LoadMetrics":
        return LoadMetrics({node: now if node.idle_since is None else node.idle_since for node in running})


@dataclass(frozen=True, kw_only=True)
class SampledLoadMetrics(LoadMetrics):
    """Ray 1.0 and 1.3 see a node only through its free resources, and only when a pass looks."""

    interval: int
    seen_busy: Collection[Node] = ()

    def is_busy(self, node: Node) -> bool:
        """An ask that books nothing does not show, and nor does a parent that has lent out all that it booked."""
        return node.free != node.pool.capacity or bool(node.results)

    def updated(self, now: int, running: list[Node]) -> LoadMetrics:
        busy = list(filter(self.is_busy, running))
        last_pass = (now - 1) // self.interval * self.interval
        # The passes that were skipped would have seen what the last one saw.
        times = {**self.last_used, **dict.fromkeys(self.seen_busy, last_pass), **dict.fromkeys(busy, now)}
        last_used = {node: times.get(node, now) for node in running}
        return SampledLoadMetrics(last_used, interval=self.interval, seen_busy=busy)
