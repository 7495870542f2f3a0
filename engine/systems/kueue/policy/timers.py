"""The times at which a workload or a tree needs attention. A timer is cancelled by clearing its owner's field."""

from heapq import heappop, heappush
from itertools import count

from .trees import Tree
from .workloads import Workload


class Timers:
    def __init__(self) -> None:
        self._heap: list[tuple[int, int, Workload | Tree]] = []
        self._serials = count()

    def set(self, owner: Workload | Tree, time: int) -> int:
        """Returns the time, for the owner to keep."""
        heappush(self._heap, (time, next(self._serials), owner))
        return time

    def next_time(self) -> int | None:
        while self._heap:
            time, _, owner = self._heap[0]
            if time in _times_of(owner):
                return time
            heappop(self._heap)
        return None

    def pop(self) -> Workload | Tree:
        """The owner of the timer at `next_time`."""
        return heappop(self._heap)[2]


def _times_of(owner: Workload | Tree) -> tuple[int | None, ...]:
    if isinstance(owner, Tree):
        return (owner.return_at,)
    return owner.ready_deadline, owner.requeue_at, owner.next_preemption_at
