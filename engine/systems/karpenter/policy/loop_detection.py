"""Lets a run with no duration settle where Karpenter would make a consolidation, and have it undone, for ever.

Karpenter binds nothing. If the scheduler places evicted pods otherwise than the trial did, one may be left over,
a node is bought for it, and the same move is found again.
"""

from collections import Counter
from collections.abc import Hashable

from .consolidation_trial import Move
from .offerings import price_of
from .snapshot import View

MOST_ROUNDS = 3


class Circles:
    def __init__(self, *, must_settle: bool) -> None:
        self._must_settle = must_settle
        self._work_seen = 0
        self._made: dict[Hashable, tuple[tuple[float, int], int]] = {}
        """For each move: the smallest cluster that it was made in, and how often it has been made since then."""

    def copy(self) -> "Circles":
        other = Circles(must_settle=self._must_settle)
        other._work_seen, other._made = self._work_seen, dict(self._made)
        return other

    def forget(self) -> None:
        """Something from outside has stirred the cluster, so the same move may be needed again."""
        self._made.clear()

    def record(self, view: View, move: Move) -> None:
        if not self._must_settle:
            return
        key, size = _likeness(view, move), _size(view)
        smallest, rounds = self._history(view).get(key, (size, 0))
        self._made[key] = (size, 1) if size < smallest else (smallest, rounds + 1)

    def is_futile(self, view: View, move: Move) -> bool:
        made = self._history(view).get(_likeness(view, move))
        return made is not None and made[1] >= MOST_ROUNDS and _size(view) >= made[0]

    def _history(self, view: View) -> dict[Hashable, tuple[tuple[float, int], int]]:
        if self._work_seen != len(view.reader.work_seen):
            self._work_seen = len(view.reader.work_seen)
            self.forget()
        return self._made


def _likeness(view: View, move: Move) -> Hashable:
    """The machines, and the jobs on them with how much each has left to do."""
    jobs = {pod.job for node in move.nodes for pod, _ in view.reader.tenants(node, view.now).pods}
    machines = Counter(node.pool for node in move.nodes)
    return frozenset(machines.items()), frozenset((job, len(job.asks)) for job in jobs)


def _size(view: View) -> tuple[float, int]:
    return price_of(node.pool for node in view.staying), len(view.staying)
