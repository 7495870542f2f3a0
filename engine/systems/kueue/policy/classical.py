"""Classical preemption: borrowers elsewhere in the tree go first, and then the preemptor's own queue."""

from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

from ..causes import PreemptionReason
from .quota_tree import Member
from .victims import Victim, VictimSearch
from .workloads import State, Workload


class Standing(IntEnum):
    """Where a candidate stands towards the preemptor. Candidates are taken in this order."""

    OWED = 1
    """It is elsewhere, and the preemptor's side of their common cohort holds the whole request."""
    ELSEWHERE = 2
    OWN_QUEUE = 3


class Candidate(NamedTuple):
    workload: Workload
    standing: Standing
    borrowers: tuple[Member, ...] = ()
    """It counts only while all of these borrow: its queue, and its cohorts below the common one."""


class ClassicalSearch(VictimSearch):
    may_borrow = True
    """Of the last attempt: whether the preemptor's queue could end above its nominal quota."""

    def run(self) -> Self:
        others = self.elsewhere if self.can_reach_elsewhere else []
        candidates = sorted([*others, *self.own], key=_order)
        for may_borrow in self._attempts(others) if candidates else ():
            self.may_borrow = may_borrow
            self._attempt(candidates)
            if self.victims:
                break
        return self

    @cached_property
    def own(self) -> list[Candidate]:
        return [Candidate(each, Standing.OWN_QUEUE) for each in self.candidates_in(self.member)]

    @cached_property
    def elsewhere(self) -> list[Candidate]:
        found, holder = list[Candidate](), self.member.lowest_holding(self.usage)
        for side, cohort in pairwise(self.member.lineage):
            standing = Standing.OWED if holder and side in holder.lineage else Standing.ELSEWHERE
            for member in (each for child in cohort.children if child is not side for each in self._borrowing(child)):
                borrowers = member.lineage[: member.lineage.index(cohort)]
                found += [Candidate(each, standing, borrowers) for each in self.candidates_in(member)]
        return found

    def _borrowing(self, member: Member) -> Iterator[Member]:
        """The ClusterQueues at or below it that borrow a contested pair, as do all their cohorts up to it."""
        if member.borrows_any(self.contested):
            if not member.children:
                yield member
            for child in member.children:
                yield from self._borrowing(child)

    @cached_property
    def can_reach_elsewhere(self) -> bool:
        """If not, no attempt can make use of a candidate in another queue, so none is looked for."""
        member, settings = self.member, self.settings
        if settings.reclaim_within_cohort == "Never":
            return False
        if settings.borrow_within_cohort != "Never" or member.lowest_holding(self.usage) not in (None, member.root):
            return True
        return not any(
            member.borrows(pair, amount - sum(each.workload.usage.get(pair, 0) for each in self.own))
            for pair, amount in self.usage.items()
        )

    def _attempts(self, others: list[Candidate]) -> tuple[bool, ...]:
        """Whether each may borrow."""
        member, is_barred = self.member, self.settings.borrow_within_cohort == "Never"
        if not others or (is_barred and any(member.usage[pair] >= member.quota[pair] for pair in self.contested)):
            return (True,)
        return (False, True) if is_barred and all(each.standing > Standing.OWED for each in others) else (True, False)

    def _attempt(self, candidates: list[Candidate]) -> None:
        taken, fits = list[Victim](), False
        for candidate in candidates:
            if self.may_borrow and candidate.standing is Standing.ELSEWHERE and not self.yields_to_borrower(candidate):
                continue
            if all(member.borrows_any(self.contested) for member in candidate.borrowers):
                self._take(taken, Victim(candidate.workload, self._reason(candidate)))
                if fits := self._fits():
                    break
        self._conclude(taken, fits=fits)

    def yields_to_borrower(self, candidate: Candidate) -> bool:
        """Whether borrowWithinCohort lets a preemptor that has to borrow take it."""
        priority, threshold = candidate.workload.priority, self.settings.max_priority_threshold
        is_low = priority < self.preemptor.priority and (threshold is None or priority <= threshold)
        return is_low and self.settings.borrow_within_cohort != "Never"

    def _reason(self, candidate: Candidate) -> PreemptionReason:
        if candidate.standing is Standing.OWN_QUEUE:
            return "InClusterQueue"
        while_borrowing = candidate.standing is Standing.ELSEWHERE and self.yields_to_borrower(candidate)
        return "InCohortReclaimWhileBorrowing" if while_borrowing else "InCohortReclamation"

    def _fits(self) -> bool:
        is_allowed = self.may_borrow or not any(self.member.borrows(*each) for each in self.usage.items())
        return is_allowed and super()._fits()


def _order(candidate: Candidate) -> tuple[bool, Standing, tuple[int, int, int]]:
    return candidate.workload.state is not State.EVICTED, candidate.standing, candidate.workload.victim_order
