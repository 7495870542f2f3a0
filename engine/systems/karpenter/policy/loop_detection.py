"""Lets a run with no duration end when Karpenter would repeat the same consolidation for ever.

Karpenter binds no pod. If the cluster's scheduler places the evicted pods differently from Karpenter's simulation, one
may be left pending. A node is then bought for it, and the same command is found again.
"""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from .consolidation import Command
from .offerings import total_price
from .snapshot import Snapshot

MAX_REPEATS = 3


@dataclass(slots=True)
class LoopDetector:
    is_enabled: bool
    _work_seen: int = 0
    _history: dict[Hashable, tuple[tuple[float, int], int]] = field(default_factory=dict)
    """For each command: the smallest cluster that it was carried out in, and how many times since then."""

    def copy(self) -> "LoopDetector":
        return replace(self, _history=dict(self._history))

    def forget(self) -> None:
        """Something other than consolidation has changed the cluster, so the same command may be needed again."""
        self._history.clear()

    def record(self, snapshot: Snapshot, command: Command) -> None:
        if self.is_enabled:
            key, size = _command_key(snapshot, command), _cluster_size(snapshot)
            self._forget_if_new_work(snapshot)
            smallest, repeats = self._history.get(key, (size, 0))
            self._history[key] = (size, 1) if size < smallest else (smallest, repeats + 1)

    def would_repeat(self, snapshot: Snapshot, command: Command) -> bool:
        self._forget_if_new_work(snapshot)
        earlier = self._history.get(_command_key(snapshot, command))
        return earlier is not None and earlier[1] >= MAX_REPEATS and _cluster_size(snapshot) >= earlier[0]

    def _forget_if_new_work(self, snapshot: Snapshot) -> None:
        if self._work_seen != len(snapshot.pod_cache.work_seen):
            self._work_seen = len(snapshot.pod_cache.work_seen)
            self.forget()


def _command_key(snapshot: Snapshot, command: Command) -> Hashable:
    """Commands count as the same if they remove the same offerings, whose jobs have as many pods left."""
    jobs = {pod.job for node in command.nodes for pod in snapshot.pods_on(node).pods}
    offerings = Counter(node.pool for node in command.nodes)
    return frozenset(offerings.items()), frozenset((job, len(job.asks)) for job in jobs)


def _cluster_size(snapshot: Snapshot) -> tuple[float, int]:
    return total_price(node.pool for node in snapshot.active), len(snapshot.active)
