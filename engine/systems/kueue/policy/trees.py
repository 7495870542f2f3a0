"""A tree of cohorts, or a ClusterQueue that is in none. What happens in one has no bearing on another's quota."""

from .backlog import Backlog
from .nomination import Nomination
from .outlook import Outlook
from .queues import ClusterQueue
from .quota_tree import Member
from .workloads import Workload

MOST_TURNS_PLAYED = 6
"""With no more turns than this to come, playing them all is quicker than an outlook."""


class Tree:
    def __init__(self, queues: list[ClusterQueue], *, fair_sharing: bool) -> None:
        """The queues are in the order of their numbers."""
        self.queues, self.line, self._fair_sharing = queues, queues[0].line, fair_sharing
        self.return_at: int | None = None
        """When what is set aside comes back."""
        self.idle_cycles = 0
        """Since the last change. In these, heads can still work their way through their flavors."""
        self.scanning: dict[Workload, ClusterQueue] = {}
        """At least the workloads whose next search begins at a later flavor."""
        self.nominations: dict[Member, Nomination] = {}
        """The latest of each queue. They hold until a workload is admitted, evicted or released."""
        self._backlog: Backlog | None = None

    def heads(self) -> list[Workload]:
        return [head.first for head, _ in self.line.heads() if self.queues[head.place[0]].is_active]

    def usage_changed(self, queue: ClusterQueue) -> None:
        self.nominations.clear()
        if self._backlog:
            self._backlog.usage_changed(queue)

    def queue_changed(self) -> None:
        self.nominations.clear()
        self._backlog = None

    def outlook(self) -> Outlook | None:
        """None if it is not worth working out."""
        if not self._has_many_turns():
            return None
        self._backlog = self._backlog or Backlog(self.queues, fair_sharing=self._fair_sharing)
        if self.scanning:
            self.scanning = {workload: queue for workload, queue in self.scanning.items() if workload.first_flavors}
        return Outlook(self._backlog, [queue.equals_of[workload] for workload, queue in self.scanning.items()])

    def _has_many_turns(self) -> bool:
        turns = 0
        for head, kinds in self.line.heads():
            queue = self.queues[head.place[0]]
            if queue.is_active and (turns := turns + (1 if queue.is_strict else kinds)) > MOST_TURNS_PLAYED:
                return True
        return False
