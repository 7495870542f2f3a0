"""Gives a workload its flavors, its mode and its victims, against the present usage. It changes nothing."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from ....simulation.state import JobState
from ..flavors import FlavorOption, GroupNeeds
from ..settings import KueueQueueSettings, KueueSettings
from .classical import ClassicalSearch
from .fair import FairSearch
from .queues import ClusterQueue
from .quota_tree import Pair, Usage
from .victims import PRIORITY_OFFSETS, Victim, VictimSearch
from .workloads import Workload


class Mode(IntEnum):
    NO_FIT = 0
    NO_VICTIMS = 1
    """It may preempt, but no victims make room."""
    PREEMPT = 2
    RECLAIM = 3
    """All its victims are in other queues."""
    FIT = 4


class ResourceCheck(NamedTuple):
    """It is NO_FIT above the maximum, and otherwise if it would have to borrow and may not preempt for that."""

    pair: Pair
    request: int
    """This includes what the workload's earlier pod sets take of the pair."""
    available: int
    maximum: int
    mode: Mode
    level: int
    search: VictimSearch | None = None
    """For this resource alone, if one was needed."""


class FlavorCheck(NamedTuple):
    option: FlavorOption
    resources: Sequence[ResourceCheck] = ()
    """Empty if the flavor does not suit the pods, or is not the one that an elastic workload already has."""
    mode: Mode = Mode.NO_FIT
    level: int = 0


class GroupCheck(NamedTuple):
    """The search for one pod set's flavor in one resource group."""

    job: JobState
    tried: list[FlavorCheck]
    chosen: FlavorCheck | None


@dataclass(slots=True, eq=False)
class Nomination:
    workload: Workload
    pods: Mapping[JobState, int]
    is_hopeless: bool = False
    """It is known to find no victims, so it has only the searches that bear on its flavors and on what it books."""
    mode: Mode = Mode.FIT
    """FIT, NO_FIT, or PREEMPT whether or not there are victims."""
    level: int = 0
    groups: list[GroupCheck] = field(default_factory=list)
    """They end with the first in which no flavor could be chosen."""
    uncovered: tuple[JobState, tuple[str, ...]] | None = None
    """A pod set with the resources for which the queue has no quota."""
    pod_usage: dict[JobState, dict[Pair, int]] = field(default_factory=dict)
    usage: dict[Pair, int] = field(default_factory=dict)
    contested: dict[Pair, None] = field(default_factory=dict)
    search: VictimSearch | None = None
    later_flavors: dict[tuple[JobState, int], int] = field(default_factory=dict)
    """Where a search stopped before the last flavor, the position of the next."""

    @property
    def victims(self) -> list[Victim]:
        return self.search.victims if self.search else []

    @property
    def can_succeed(self) -> bool:
        return self.mode is Mode.FIT or bool(self.victims)

    def booking(self) -> Usage:
        """What a head that found no victims keeps from the heads after it, unless it can always reclaim."""
        member = self.workload.member
        if self.mode is not Mode.PREEMPT or self.victims or member.settings.reclaim_within_cohort == "Any":
            return {}
        booked = {}
        for pair, amount in self.usage.items():
            unused, limit = member.quota[pair] - member.usage[pair], member.borrowing_limit.get(pair)
            most = unused if not self.level else amount if limit is None else unused + limit
            booked[pair] = max(min(amount, most), 0)
        return booked


class Nominator:
    def __init__(self, queues: Mapping[str, ClusterQueue], settings: KueueSettings) -> None:
        self._queues, self._settings = queues, settings

    def nominate(self, workload: Workload, is_hopeless: bool = False) -> Nomination:
        """For the pods that the workload waits for."""
        nomination, queue = Nomination(workload, workload.wanted, is_hopeless), self._queues[workload.member.path]
        for job, pods in workload.wanted.items():
            if workload.breaks_limit_range or not self._assign_pod_set(nomination, queue, job, pods):
                nomination.mode = Mode.NO_FIT
                return nomination
        if nomination.contested:
            nomination.mode = Mode.PREEMPT
        if nomination.contested and not is_hopeless:
            checks = [each for group in nomination.groups if group.chosen for each in group.chosen.resources]
            scarce = [each for each in checks if _is_scarce(workload, each)]
            if len(scarce) == 1 and scarce[0].search:  # That is also the search for the whole request.
                nomination.search = scarce[0].search
            else:
                usage = {pair: amount for pair, amount in nomination.usage.items() if amount}
                nomination.search = self._search(workload, usage, nomination.contested)
        return nomination

    def _assign_pod_set(self, nomination: Nomination, queue: ClusterQueue, job: JobState, pods: int) -> bool:
        """A pod set counts only once all its groups have flavors."""
        needs, later = queue.needs(job), {}
        chosen: list[ResourceCheck] = []
        requests: dict[str, int] = {}
        if needs.uncovered:
            nomination.uncovered = job, needs.uncovered
            return False
        for number, group in enumerate(needs.groups):
            first = nomination.workload.first_flavors.get((job, number), 0)
            check = self._choose_flavor(nomination, job, pods, group, first)
            nomination.groups.append(check)
            if not check.chosen:
                return False
            if first + len(check.tried) < len(group.flavors):
                later[job, number] = first + len(check.tried)
            chosen += check.chosen.resources
            requests |= group.requests
        pod_usage = nomination.pod_usage[job] = {}
        for pair, request, _, _, mode, level, _ in chosen:
            pod_usage[pair], nomination.usage[pair] = requests[pair[1]], request
            nomination.level = max(nomination.level, level)
            if mode is not Mode.FIT:
                nomination.contested[pair] = None
        nomination.later_flavors |= later
        return True

    def _choose_flavor(
        self, nomination: Nomination, job: JobState, pods: int, group: GroupNeeds, first: int
    ) -> GroupCheck:
        workload = nomination.workload
        tried: list[FlavorCheck] = []
        settings, admitted = workload.member.settings, workload.pod_usage.get(job)
        has_choice = len(group.flavors) > 1
        for option in group.flavors[first:]:
            requests = {(option.name, name): amount * pods for name, amount in group.requests.items()}
            if not option.suits or (admitted and not requests.keys() <= admitted.keys()):
                tried.append(FlavorCheck(option))
                continue
            checks = [self._check(nomination, pair, more, has_choice) for pair, more in requests.items()]
            worst = min(checks, key=lambda each: _rank(each, settings)) if checks[1:] else checks[0]
            tried.append(FlavorCheck(option, checks, worst.mode, worst.level))
            if _ends_search(worst, settings):
                return GroupCheck(job, tried, tried[-1])
        possible = (each for each in tried if each.mode is not Mode.NO_FIT)
        return GroupCheck(job, tried, max(possible, key=lambda each: _rank(each, settings), default=None))

    def _check(self, nomination: Nomination, pair: Pair, more: int, has_choice: bool) -> ResourceCheck:
        workload, member, request = (
            nomination.workload,
            nomination.workload.member,
            nomination.usage.get(pair, 0) + more,
        )
        available, maximum, holder = max(member.available(pair), 0), member.maximum(pair), member.holder(pair, request)
        figures, level = (pair, request, available, maximum), (holder or member.root).height
        if request > maximum:
            return ResourceCheck(*figures, Mode.NO_FIT, 0)
        if request <= available:
            return ResourceCheck(*figures, Mode.FIT, level)
        if not (request <= member.quota[pair] or (holder and holder.parent) or self._may_preempt_to_borrow(workload)):
            return ResourceCheck(*figures, Mode.NO_FIT, level)
        if member.settings.within_cluster_queue == member.settings.reclaim_within_cohort == "Never":
            return ResourceCheck(*figures, Mode.NO_VICTIMS, level)
        needs_level = not (nomination.is_hopeless and member.settings.reclaim_within_cohort == "Any")
        if not (has_choice or (needs_level and self._level_may_fall(workload, level))):
            return ResourceCheck(*figures, Mode.PREEMPT, level)
        search = self._search(workload, {pair: request}, (pair,))
        if not search.victims:
            return ResourceCheck(*figures, Mode.NO_VICTIMS, level, search)
        victims = [victim.workload for victim in search.victims]
        for victim in victims:
            victim.member.remove(victim.usage)
        level = member.level(pair, request)
        for victim in victims:
            victim.member.add(victim.usage)
        mode = Mode.PREEMPT if any(victim.member is member for victim in victims) else Mode.RECLAIM
        return ResourceCheck(*figures, mode, level, search)

    def _level_may_fall(self, workload: Workload, level: int) -> bool:
        """With victims gone. Under fair sharing all that counts is whether it falls to 0, which takes own victims."""
        highest = workload.priority + PRIORITY_OFFSETS[workload.member.settings.within_cluster_queue]
        has_own = any(priority <= highest for priority in self._queues[workload.member.path].admitted)
        return level > 0 and (has_own or not self._settings.fair_sharing)

    def _may_preempt_to_borrow(self, workload: Workload) -> bool:
        settings = workload.member.settings
        by_share = self._settings.fair_sharing and settings.reclaim_within_cohort != "Never"
        return by_share or settings.borrow_within_cohort != "Never"

    def _search(self, workload: Workload, usage: Usage, contested: Collection[Pair]) -> VictimSearch:
        if self._settings.fair_sharing:
            return FairSearch(self._queues, workload, usage, contested).run(self._settings.preemption_strategies)
        return ClassicalSearch(self._queues, workload, usage, contested).run()


def _is_scarce(workload: Workload, check: ResourceCheck) -> bool:
    """A request that is within the quota of its queue and of every cohort above has no bearing on a search."""
    return check.mode is not Mode.FIT or any(
        each.borrows(check.pair, check.request) for each in workload.member.lineage
    )


def _rank(check: ResourceCheck | FlavorCheck, settings: KueueQueueSettings) -> tuple[int, int, int]:
    """The higher the better."""
    if check.mode <= Mode.NO_VICTIMS:
        return check.mode, 0, -check.level
    if settings.flavor_preference == "PreemptionOverBorrowing":
        return Mode.FIT, -check.level, check.mode
    return Mode.FIT, check.mode, -check.level


def _ends_search(worst: ResourceCheck, settings: KueueQueueSettings) -> bool:
    """Whether a flavor is taken without a look at the later ones."""
    if worst.mode <= Mode.NO_VICTIMS or (worst.mode is not Mode.FIT and settings.when_can_preempt == "TryNextFlavor"):
        return False
    return not worst.level or settings.when_can_borrow == "MayStopSearch"
