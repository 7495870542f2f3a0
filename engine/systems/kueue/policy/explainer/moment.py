"""Kueue as it stands at one moment, with what several answers need worked out only once."""

from collections.abc import Collection, Hashable
from dataclasses import replace
from functools import cache, cached_property

from .....notation.quantities import whole
from .....simulation.reasons import JobReason
from .....simulation.reasons.not_created import NotAdmitted
from .....simulation.state import JobState
from ...reasons.pending import (
    ExceedsQuota,
    FlavorFailure,
    FlavorsFail,
    Inadmissible,
    NoFlavorMatches,
    NoQuotaFor,
    QuotaInUse,
    Shortage,
)
from ...settings import OUTSIDE_LIMIT_RANGE
from ..cycle import Turn
from ..nomination import FlavorCheck, Mode, Nomination, Nominator, ResourceCheck
from ..queues import ClusterQueue
from ..quota_tree import Member, Pair, Usage
from ..scheduler import Kueue
from ..trees import Tree
from ..victims import VictimSearch
from ..workloads import Workload

_Failure = FlavorsFail | NoQuotaFor | Inadmissible


class _WithoutVictims(Nominator):
    """Whether a workload fits does not depend on victims, and looking for them takes most of a nomination's time."""

    def _search(self, workload: Workload, usage: Usage, contested: Collection[Pair]) -> VictimSearch:
        return VictimSearch(self._queues, workload, usage, contested)


class Moment:
    def __init__(self, kueue: Kueue) -> None:
        self.kueue = kueue
        self.turns, self.line = cache(self._turns), cache(ClusterQueue.in_order)
        self._keepers = cache(_keepers)
        self._assign = _WithoutVictims(kueue.queues, kueue.settings).nominate
        self._failures: dict[Hashable, _Failure | None] = {}

    @cached_property
    def _by_name(self) -> dict[tuple[str, JobState], Workload]:
        return {(each.name, job): each for each in self.kueue.workloads.values() for job in each.source.jobs}

    @cached_property
    def terminating(self) -> list[JobState]:
        """The jobs that hold no quota, and whose pods still hold nodes."""
        holding = {job for workload in self.kueue.workloads.values() for job in workload.admitted_pods}
        jobs = (variant for job in self.kueue.jobs if job not in holding for variant in job.with_variants())
        return [job for job in jobs if any(ask.leaving for ask in job.asks)]

    def workload_of(self, held: JobReason) -> Workload:
        """Where each pod is a workload, the first stands for all."""
        assert isinstance(held.reason, NotAdmitted)
        return self._by_name[held.reason.workload, held.job]

    def queue_of(self, workload: Workload) -> ClusterQueue:
        return self.kueue.queues[workload.member.path]

    def tree_of(self, workload: Workload) -> Tree:
        return self.kueue.trees[workload.member.path]

    def _turns(self, tree: Tree) -> dict[Workload, Turn]:
        """What a cycle would do with the tree's heads, in its order."""
        heads = [self.kueue.nominate(head) for queue in tree.queues if (head := queue.head())]
        return {turn.nomination.workload: turn for turn in self.kueue.new_cycle().play(heads)}

    def nomination(self, workload: Workload) -> Nomination:
        return self.kueue.nominate(_from_first_flavor(workload))

    def quota_failure(self, workload: Workload) -> _Failure | None:
        """For a workload that is in its queue. None if it fits the unused quota."""
        key = workload if workload.source.jobs[1:] else self.queue_of(workload).equals_of[workload]
        if key not in self._failures:
            self._failures[key] = self._failure(self._assign(_from_first_flavor(workload)))
        return self._failures[key]

    def _failure(self, nomination: Nomination) -> _Failure | None:
        member = nomination.workload.member
        if nomination.workload.breaks_limit_range:
            return Inadmissible(OUTSIDE_LIMIT_RANGE)
        if nomination.uncovered:
            return NoQuotaFor(member.path, nomination.uncovered[1])
        failing = [each for each in nomination.groups if not each.chosen or each.chosen.mode is not Mode.FIT]
        if not failing:
            return None
        group = failing[0] if failing[-1].chosen else failing[-1]
        suited = [each for each in group.tried if each.resources]
        kind = QuotaInUse if not all(map(is_beyond_maximum, suited)) else ExceedsQuota if suited else NoFlavorMatches
        failures = tuple(
            self.failure_of(member, each) for each in group.tried if each.resources or not each.option.suits
        )
        pod_set = group.job.spec.name if nomination.workload.source.jobs[1:] else None
        barred = tuple(each.option.name for each in group.tried if each.option.suits and not each.resources)
        return kind(member.path, member.root.path if member.parent else None, pod_set, failures, barred)

    def failure_of(self, member: Member, check: FlavorCheck) -> FlavorFailure:
        option, bound = check.option, "maximum" if is_beyond_maximum(check) else "available"
        short = tuple(self._shortage(member, each) for each in check.resources if each.request > getattr(each, bound))
        labels = self.kueue.queues[member.path].flavors.flavor(option.name).node_labels
        ruled_out = dict.fromkeys(f"{each.key}={labels[each.key]}" for each in option.unmet)
        return FlavorFailure(option.name, short, option.taints, tuple(ruled_out))

    def _shortage(self, member: Member, check: ResourceCheck) -> Shortage:
        pair, is_ever = check.pair, check.request > check.maximum
        limited, request = [], check.request
        for each in member.lineage:
            used = 0 if is_ever else each.usage[pair]
            if (limit := each.borrowing_limit.get(pair)) is not None and used + request > each.quota[pair] + limit:
                limited.append((each.path, whole(limit)))
            request -= max(each.kept[pair] - used, 0)
        kept = ((each, each.kept[pair] - each.usage[pair] * (not is_ever)) for each in self._keepers(member.root, pair))
        withheld = [(each.path, whole(amount)) for each, amount in kept if amount > 0 and each not in member.lineage]
        if request <= (member.root.maximum(pair) if is_ever else member.root.available(pair)):
            withheld = []  # The cohort has enough to lend as it is.
        figures = (check.request, check.available, check.maximum, member.quota[pair], member.usage[pair])
        asked, available, maximum, nominal, in_use = map(whole, figures)
        return Shortage(pair[1], asked, available, maximum, nominal, in_use, tuple(limited), tuple(withheld))


def is_beyond_maximum(check: FlavorCheck) -> bool:
    return any(each.request > each.maximum for each in check.resources)


def _keepers(root: Member, pair: Pair) -> list[Member]:
    return [each for each in root.subtree() if each.kept[pair]]


def _from_first_flavor(workload: Workload) -> Workload:
    return replace(workload, first_flavors={}) if workload.first_flavors else workload
