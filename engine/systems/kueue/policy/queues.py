"""A ClusterQueue's waiting and admitted workloads."""

from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter

from ....scenario.model.queues import Queue
from ....simulation.state import JobState
from ..flavors import PodNeeds, QueueFlavors
from ..settings import KueueSettings
from .quota_tree import Member, Pair
from .workloads import Workload

_ORDER, _VICTIM_ORDER = attrgetter("order"), attrgetter("victim_order")


@dataclass(slots=True, eq=False)
class Equals:
    """The waiting workloads of one priority, count and pod shape. When one fails, all are set aside."""

    key: Hashable
    workloads: list[Workload] = field(default_factory=list)
    is_set_aside: bool = False

    @property
    def order(self) -> tuple[int, int, int]:
        return self.workloads[0].order


@dataclass(slots=True)
class Holders:
    """The workloads that hold quota anywhere in one tree."""

    in_victim_order: list[Workload] = field(default_factory=list)
    evicted: dict[Workload, None] = field(default_factory=dict)


class ClusterQueue:
    def __init__(self, member: Member, kueue: KueueSettings, holders: Holders, *, is_listed: bool) -> None:
        self.member, self.path, self._kueue, self.holders = member, member.path, kueue, holders
        self.usage_by_priority = defaultdict[int, Counter[Pair]](Counter)
        self.exists = is_listed and not member.settings.missing
        self.admitted: dict[int, dict[Workload, None]] = {}
        """By priority. This includes evicted workloads that still hold their quota."""
        self.preemptor: Workload | None = None
        """Under BestEffortFIFO, a workload that has preempted stays in front until it is admitted."""
        self.equals_of: dict[Workload, Equals] = {}
        """For every waiting workload."""
        self._equals: dict[Hashable, Equals] = {}
        self._in_line: list[Equals] = []
        """Those that have workloads and are not set aside, in order."""
        self.configure(member.queue)

    def configure(self, queue: Queue) -> None:
        self.member.configure(queue)
        self.settings = self.member.settings
        self.flavors = QueueFlavors(queue, self._kueue)
        self.is_active = self.exists and self.settings.stop_policy == "None" and not self.flavors.missing
        self.is_strict = self.settings.queueing_strategy == "StrictFIFO"
        self._needs: dict[JobState, PodNeeds] = {}

    def needs(self, job: JobState) -> PodNeeds:
        if job not in self._needs:
            self._needs[job] = self.flavors.needs(job.spec)
        return self._needs[job]

    def head(self) -> Workload | None:
        if not (self._in_line and self.is_active):
            return None
        if self.preemptor and not self.is_set_aside(self.preemptor):
            return self.preemptor
        return self._in_line[0].workloads[0]

    def in_order(self) -> list[Workload]:
        """All that wait, whether or not they are set aside."""
        return sorted(self.equals_of, key=lambda each: (each is not self.preemptor, each.order))

    def is_set_aside(self, workload: Workload) -> bool:
        return self.equals_of[workload].is_set_aside

    def push(self, workload: Workload) -> Equals:
        shapes = tuple((job.shape, tuple(job.spec.resources), pods) for job, pods in workload.wanted.items())
        key = (workload.priority, shapes, workload if workload.admitted_pods else None)
        equals = self.equals_of[workload] = self._equals.get(key) or self._equals.setdefault(key, Equals(key))
        self._leave_line(equals)
        insort(equals.workloads, workload, key=_ORDER)
        self._join_line(equals)
        return equals

    def pop(self, workload: Workload) -> None:
        equals = self.equals_of.pop(workload)
        self._leave_line(equals)
        del equals.workloads[bisect_left(equals.workloads, workload.order, key=_ORDER)]
        self._join_line(equals)
        if self.preemptor is workload:
            self.preemptor = None

    def set_aside(self, equals: Equals) -> None:
        self._leave_line(equals)
        equals.is_set_aside = True

    def bring_back(self, equals: Equals) -> None:
        equals.is_set_aside = False
        self._join_line(equals)

    def _leave_line(self, equals: Equals) -> None:
        if equals.workloads and not equals.is_set_aside:
            del self._in_line[bisect_left(self._in_line, equals.order, key=_ORDER)]

    def _join_line(self, equals: Equals) -> None:
        if equals.is_set_aside:
            return
        if equals.workloads:
            insort(self._in_line, equals, key=_ORDER)
        else:
            del self._equals[equals.key]

    def admitted_workloads(self) -> Iterator[Workload]:
        return (workload for workloads in self.admitted.values() for workload in workloads)

    def add_admitted(self, workload: Workload) -> None:
        self.admitted.setdefault(workload.priority, {})[workload] = None
        self.usage_by_priority[workload.priority].update(workload.usage)
        insort(self.holders.in_victim_order, workload, key=_VICTIM_ORDER)
        self.member.add(workload.usage)

    def remove_admitted(self, workload: Workload) -> None:
        del self.admitted[workload.priority][workload]
        self.usage_by_priority[workload.priority].subtract(workload.usage)
        if not self.admitted[workload.priority]:
            del self.admitted[workload.priority], self.usage_by_priority[workload.priority]
        in_order = self.holders.in_victim_order
        del in_order[bisect_left(in_order, workload.victim_order, key=_VICTIM_ORDER)]
        self.holders.evicted.pop(workload, None)
        self.member.remove(workload.usage)
