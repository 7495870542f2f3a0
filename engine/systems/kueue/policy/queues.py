"""A ClusterQueue's waiting and admitted workloads."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter

from ....scenario.model.queues import Queue
from ....simulation.state import JobState
from ..flavors import PodNeeds, QueueFlavors
from ..queue_tree import quota_requests
from ..settings import KueueSettings
from .line import Equals, Line
from .quota_tree import Member, Pair
from .workloads import Workload

_ORDER, _VICTIM_ORDER = attrgetter("order"), attrgetter("victim_order")


@dataclass(slots=True)
class Holders:
    """The workloads that hold quota anywhere in one tree."""

    in_victim_order: list[Workload] = field(default_factory=list)
    evicted: dict[Workload, None] = field(default_factory=dict)


class ClusterQueue:
    def __init__(
        self, member: Member, number: int, kueue: KueueSettings, line: Line, holders: Holders, *, is_listed: bool
    ) -> None:
        """The queues of a tree are numbered from 0, and have its line and its holders in common."""
        self.member, self.path, self.number, self._kueue = member, member.path, number, kueue
        self.line, self.holders = line, holders
        self.usage_by_priority = defaultdict[tuple[int, Pair], int](int)
        self.exists = is_listed and not member.settings.missing
        self.admitted: dict[int, dict[Workload, None]] = {}
        """By priority. This includes evicted workloads that still hold their quota."""
        self.preemptor: Workload | None = None
        """Under BestEffortFIFO, a workload that has preempted stays in front until it is admitted."""
        self.equals_of: dict[Workload, Equals] = {}
        """For every waiting workload."""
        self._equals: dict[Hashable, Equals] = {}
        self.configure(member.queue)

    def configure(self, queue: Queue) -> None:
        self.member.configure(queue)
        self.settings = self.member.settings
        self.flavors = QueueFlavors(queue, self._kueue)
        self.is_active = self.exists and self.settings.stop_policy == "None" and not self.flavors.missing
        self.member.is_active = self.is_active
        self.is_strict = self.settings.queueing_strategy == "StrictFIFO"
        self._needs: dict[JobState, PodNeeds] = {}

    def needs(self, job: JobState) -> PodNeeds:
        if job not in self._needs:
            self._needs[job] = self.flavors.needs(job.spec)
        return self._needs[job]

    def head(self) -> Workload | None:
        return self.line.head(self.number) if self.is_active else None

    def in_order(self) -> list[Workload]:
        """All that wait, whether or not they are set aside."""
        return sorted(self.equals_of, key=lambda each: (each is not self.preemptor, each.order))

    def is_set_aside(self, workload: Workload) -> bool:
        return bool(self.line.is_set_aside[self.line.position(self.equals_of[workload])])

    def set_aside(self, workload: Workload) -> None:
        self.line.is_set_aside[self.line.position(self.equals_of[workload])] = True

    def push(self, workload: Workload) -> None:
        shapes = tuple((job.shape, *quota_requests(job.spec).items(), pods) for job, pods in workload.wanted.items())
        is_unique = workload.admitted_pods or workload.breaks_limit_range
        key = (self.number, workload.priority, shapes, workload if is_unique else None)
        if equals := self._equals.get(key):
            insort(equals.workloads, workload, key=_ORDER)
            self._move(equals)
        else:
            equals = self._equals[key] = Equals(key, workload, (self.number, True, workload.order), [workload])
            self.line.insert(equals)
        self.equals_of[workload] = equals

    def pop(self, workload: Workload) -> None:
        equals = self.equals_of.pop(workload)
        del equals.workloads[bisect_left(equals.workloads, workload.order, key=_ORDER)]
        if self.preemptor is workload:
            self.preemptor = None
        if equals.workloads:
            self._move(equals)
        else:
            self.line.remove(self._equals.pop(equals.key))

    def keep_in_front(self, preemptor: Workload) -> None:
        former, self.preemptor = self.preemptor, preemptor
        for workload in filter(None, (former, preemptor)):
            self._move(self.equals_of[workload])

    def _move(self, equals: Equals) -> None:
        """To the place of its first workload."""
        first = self.preemptor if self.preemptor and self.equals_of[self.preemptor] is equals else equals.workloads[0]
        if (place := (self.number, first is not self.preemptor, first.order)) != equals.place:
            equals.first = first
            self.line.move(equals, place)

    def admitted_workloads(self) -> Iterator[Workload]:
        return (workload for workloads in self.admitted.values() for workload in workloads)

    def add_admitted(self, workload: Workload) -> None:
        self.admitted.setdefault(workload.priority, {})[workload] = None
        insort(self.holders.in_victim_order, workload, key=_VICTIM_ORDER)
        self._count(workload, 1)

    def remove_admitted(self, workload: Workload) -> None:
        del self.admitted[workload.priority][workload]
        if not self.admitted[workload.priority]:
            del self.admitted[workload.priority]
        in_order = self.holders.in_victim_order
        del in_order[bisect_left(in_order, workload.victim_order, key=_VICTIM_ORDER)]
        self.holders.evicted.pop(workload, None)
        self._count(workload, -1)

    def _count(self, workload: Workload, sign: int) -> None:
        self.member.add(workload.usage, sign)
        for pair, amount in workload.usage.items():
            self.usage_by_priority[workload.priority, pair] += sign * amount
