"""A tree of cohorts, or a ClusterQueue that is in none. What happens in one has no bearing on another's quota."""

from functools import cached_property

from .backlog import Backlog
from .queues import ClusterQueue, Equals
from .workloads import Workload

MOST_REPLAYED = 64
"""Up to this many kinds of workload that are set aside all take their turns when they return, as in Kueue.

With more, every release of quota would cost a try of each. Then those that cannot succeed take no turn.
"""


class Tree:
    def __init__(self, queues: list[ClusterQueue], *, fair_sharing: bool) -> None:
        self.queues, self._fair_sharing = queues, fair_sharing
        self.return_at: int | None = None
        """When what is set aside comes back."""
        self.idle_cycles = 0
        """Since the last change. In these, heads can still work their way through their flavors."""
        self._in_line: dict[ClusterQueue, None] = {}
        """At least the queues that have a head."""
        self._set_aside: dict[Equals, ClusterQueue] = {}
        self._is_large = self._is_returning = False

    @cached_property
    def _backlog(self) -> Backlog:
        return Backlog(self.queues, fair_sharing=self._fair_sharing)

    def heads(self) -> list[Workload]:
        heads = {queue: head for queue in self._in_line if (head := queue.head())}
        self._in_line = dict.fromkeys(heads)
        return list(heads.values())

    def push(self, queue: ClusterQueue, workload: Workload) -> bool:
        """Returns whether it is now the head."""
        equals = queue.push(workload)
        self._in_line[queue] = None
        if equals.is_set_aside and self._is_large:
            self._backlog.put(equals, queue)
        return queue.head() is workload

    def usage_changed(self, queue: ClusterQueue) -> None:
        if self._is_large:
            self._backlog.usage_changed(queue)

    def queue_changed(self) -> None:
        self._in_line = dict.fromkeys(self.queues)
        vars(self).pop("_backlog", None)
        self._is_large = self._is_returning = False

    def set_aside(self, queue: ClusterQueue, workload: Workload) -> None:
        equals = queue.equals_of[workload]
        queue.set_aside(equals)
        self._set_aside[equals] = queue
        if self._is_large:
            self._backlog.put(equals, queue)

    @property
    def has_set_aside(self) -> bool:
        return bool(self._set_aside)

    def bring_back_all(self) -> None:
        if len(self._set_aside) <= MOST_REPLAYED:
            for equals in list(self._set_aside):
                self._bring_back(equals)
            return
        for equals, queue in () if self._is_large else self._set_aside.items():
            self._backlog.put(equals, queue)
        self._is_large = self._is_returning = True
        self._backlog.make_all_due()

    def bring_back_hopeful(self) -> None:
        """While a large backlog returns, call this before each cycle."""
        if self._is_returning:
            hopeful = self._backlog.next_hopeful()
            self._is_returning = bool(hopeful)
            for equals in hopeful:
                self._bring_back(equals)

    @property
    def is_returning(self) -> bool:
        return self._is_returning

    def _bring_back(self, equals: Equals) -> None:
        queue = self._set_aside.pop(equals)
        queue.bring_back(equals)
        self._in_line[queue] = None
        if self._is_large:
            self._backlog.drop(equals)
