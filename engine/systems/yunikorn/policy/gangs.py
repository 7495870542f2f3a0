"""Gang scheduling: placeholders hold room, and members take their places once all are held."""

import heapq
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field

from ....kubernetes.pod_rules import is_tried
from ....notation.durations import TICKS_PER_SECOND, ticks
from ....scenario.model.workload import Gang
from ....simulation.causes import Cause
from ....simulation.decisions import Decision, Note, Place, Reject, Release
from ....simulation.reasons import JobReason
from ....simulation.reasons.pending import GangIncomplete
from ....simulation.state import Application, Ask, JobState
from ....simulation.vectors import ResourceSpace, fits, plus, times
from ..causes import (
    GangInFairQueue,
    GangOverMax,
    GangTimedOut,
    PlaceholdersUnused,
    PlaceholderSwapped,
    PlaceholderTooSmall,
)
from .queues import QueueState, named
from .shape_counts import within

_SWAPPED = PlaceholderSwapped()

_ByJob = dict[JobState, OrderedDict[Ask, None]]


def refusal(application: Application, leaf: QueueState, space: ResourceSpace) -> Cause | None:
    if leaf.properties.sorts_fair:
        return GangInFairQueue(application.name, leaf.path)
    total = space.zero
    for job in application.jobs:
        total = plus(total, times(job.of_placeholders.shape.amounts, 0 if job.cancelled else job.spec.placeholders))
    for queue in leaf.lineage[:-1]:
        if not within(total, queue.max):
            needs = named({index: total[index] for index in queue.max if total[index]}, space)
            return GangOverMax(application.name, needs, queue.path, named(queue.max, space))
    return None


@dataclass(slots=True, eq=False)
class _GangState:
    application: Application
    spec: Gang
    placeholders: dict[Ask, None] = field(default_factory=dict)
    held: _ByJob = field(default_factory=lambda: defaultdict(OrderedDict))
    """The placeholders that are placed and staying."""
    members: _ByJob = field(default_factory=dict)
    """The waiting asks of each job that has arrived. The walk does not see them."""
    live_members: int = 0
    timer_started: bool = False
    is_complete: bool = False

    @property
    def placed(self) -> int:
        return sum(map(len, self.held.values()))

    @property
    def size(self) -> int:
        return sum(job.spec.placeholders for job in self.application.jobs if not job.cancelled)

    def awaits_member(self, job: JobState) -> bool:
        """Placeholders beyond a job's asks hold their room until the timeout, or until the application is done."""
        if job.spec.count and job not in self.members:
            return True
        return job.spec.placeholders > job.spec.count and bool(self.live_members or not self.members)


class Gangs:
    def __init__(self, to_backlog: Callable[[Sequence[Ask], int], None], may_swap: Callable[[Ask], bool]) -> None:
        """`to_backlog` makes members ordinary asks, new as of the given time."""
        self._to_backlog = to_backlog
        self._may_swap = may_swap
        self._gangs: dict[Application, _GangState] = {}
        self.changed: dict[_GangState, None] = {}
        self.deadlines: list[tuple[int, int, _GangState]] = []

    def begin(self, application: Application, spec: Gang) -> None:
        self._gangs[application] = _GangState(application, spec)

    def must_wait(self, asks: Sequence[Ask]) -> bool:
        """Take note of new asks, and say whether they are members that must wait for placeholders."""
        gang = self._gangs.get(asks[0].application)
        if gang is None:
            return False
        self.changed[gang] = None
        if asks[0].placeholder:
            gang.placeholders.update(dict.fromkeys(asks))
            return False
        gang.live_members += len(asks)
        gang.members.setdefault(asks[0].job, OrderedDict()).update(dict.fromkeys(asks))
        return True

    def placeholder_placed(self, ask: Ask, now: int) -> None:
        if gang := self._gangs.get(ask.application):
            self.changed[gang] = None
            gang.held[ask.job.listed][ask] = None
            if not gang.timer_started:
                gang.timer_started = True
                heapq.heappush(self.deadlines, (now + ticks(gang.spec.timeout), ask.id, gang))

    def ask_gone(self, ask: Ask) -> None:
        """It has ended, or is leaving."""
        if (gang := self._gangs.get(ask.application)) and is_tried(ask.job):
            self.changed[gang] = None
            gang.held[ask.job.listed].pop(ask, None)
            gang.members.get(ask.job, OrderedDict()).pop(ask, None)
            if ask.ended:
                gang.placeholders.pop(ask, None)
                gang.live_members -= not ask.placeholder

    def incomplete(self, jobs: Collection[JobState]) -> Iterator[JobReason]:
        """The members that wait for their gangs' placeholders."""
        deadlines = {gang: deadline / TICKS_PER_SECOND for deadline, _, gang in self.deadlines}
        for gang in (gang for gang in self._gangs.values() if not gang.is_complete):
            for job, members in gang.members.items():
                if members and job in jobs:
                    lacking = tuple(dict.fromkeys(ask.job.spec.name for ask in gang.placeholders if not ask.node))
                    timing = (gang.spec.timeout, deadlines.get(gang), gang.spec.style)
                    yield JobReason(job, len(members), GangIncomplete(gang.placed, gang.size, lacking, *timing))

    def next_deadline(self) -> int | None:
        while self.deadlines and self.deadlines[0][2].application not in self._gangs:
            heapq.heappop(self.deadlines)
        return self.deadlines[0][0] if self.deadlines else None

    def time_out(self, now: int) -> list[Decision]:
        while (deadline := self.next_deadline()) is not None and deadline <= now:
            gang = heapq.heappop(self.deadlines)[2]
            del self._gangs[gang.application]
            self.changed.pop(gang, None)
            name, spec = gang.application.name, gang.spec
            cause: Cause = PlaceholdersUnused(name, len(gang.placeholders))
            if not gang.is_complete:
                cause = GangTimedOut(name, spec.style, spec.timeout, gang.placed, gang.size)
                if spec.style == "hard":
                    return [Reject(gang.application, cause)]
            for members in filter(None, gang.members.values()):
                self._to_backlog(list(members), now)
            if gang.placeholders or not gang.is_complete:
                return [Note(cause), *map(Release, gang.placeholders)]
        return []

    def replace_placeholders(self, now: int) -> list[Decision]:
        for gang in list(self.changed):
            gang.is_complete = gang.is_complete or gang.placed == gang.size
            if gang.is_complete and (decisions := self._next_swap(gang, now)):
                return decisions
            del self.changed[gang]
            if not (gang.placeholders or any(gang.members.values())):
                del self._gangs[gang.application]
        return []

    def _next_swap(self, gang: _GangState, now: int) -> list[Decision]:
        for job, members in gang.members.items():
            if members and gang.held[job]:
                placeholder = next(iter(gang.held[job]))
                assert placeholder.node, "it is held"
                if not fits(job.shape.amounts, placeholder.shape.amounts):
                    return [Note(PlaceholderTooSmall(job.spec.name)), Release(placeholder)]
                if not self._may_swap(placeholder):
                    return [Release(placeholder)]
                return [Release(placeholder), Place(members.popitem(last=False)[0], placeholder.node, _SWAPPED)]
            if members:  # They are beyond the minMember, or requeued victims, or their placeholders were lost.
                self._to_backlog(list(members), now)
                members.clear()
        return [Release(ask) for ask in gang.placeholders if not (ask.leaving or gang.awaits_member(ask.job.listed))]
