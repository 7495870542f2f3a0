"""What the releases 1.0 and 1.3 share: they see a node only through its free resources, and only when a pass looks."""

from collections.abc import Iterator

from .....notation.durations import ticks
from .....simulation.causes import Cause
from .....simulation.decisions import Terminate
from .....simulation.state import Cluster, Node
from .standard_autoscaler import StandardAutoscaler


class EarlyAutoscaler(StandardAutoscaler):
    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._interval = ticks(self._settings.pass_interval)
        self._seen_busy: set[Node] = set()

    def _is_busy(self, node: Node) -> bool:
        """An ask that books nothing does not show, and nor does a parent that has lent out all that it booked."""
        return node.free != node.pool.capacity or bool(node.results)

    def _read_idle_clocks(self, now: int, running: list[Node]) -> dict[Node, int]:
        busy = set(filter(self._is_busy, running))
        last_pass = (now - 1) // self._interval * self._interval
        # The passes that were skipped would have seen what the last one saw.
        clocks = self._last_used | dict.fromkeys(self._seen_busy, last_pass) | dict.fromkeys(busy, now)
        self._seen_busy = busy
        return {node: clocks.get(node, now) for node in running}

    def _remove_newest(self, workers: list[Node], most: int, cause: Cause) -> Iterator[Terminate]:
        """Busy or not. These releases count each removal twice, so a pass takes only half of the surplus."""
        going = (len(workers) - most + 1) // 2
        yield from (Terminate(node, cause) for node in workers[::-1][: max(going, 0)])
