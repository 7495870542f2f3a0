"""Classical preemption: borrowers elsewhere in the tree go first, and then the preemptor's own queue."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cached_property
from itertools import chain
from operator import attrgetter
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


class ClassicalSearch(VictimSearch):
    may_borrow = True
    """Of the last attempt: whether the preemptor's queue could end above its nominal quota."""

    def run(self) -> Self:
        for may_borrow in self._attempts():
            self.may_borrow = may_borrow
            self._attempt()
            if self.victims:
                break
        return self

    @cached_property
    def own(self) -> list[Candidate]:
        in_order = sorted(self.candidates_in(self.member), key=attrgetter("victim_order"))
        return [Candidate(each, Standing.OWN_QUEUE) for each in in_order]

    @property
    def elsewhere(self) -> list[Candidate]:
        return [*self._others(Standing.OWED), *self._others(Standing.ELSEWHERE)]

    @cached_property
    def _holder(self) -> Member | None:
        return self.member.lowest_holding(self.usage)

    def _others(self, standing: Standing, among: Iterable[Workload] | None = None) -> Iterator[Candidate]:
        """In order, and one by one, since the first few usually make room. Each is checked against the usage then."""
        holder = self._holder
        if (holder in (None, self.member.root)) if standing is Standing.OWED else (holder is self.member):
            return
        highest, left_alone = self.highest_priority(is_own_queue=False), {self.member}
        for workload in self.queues[self.member.path].holders.in_victim_order if among is None else among:
            if workload.priority > highest:
                return
            if workload.member in left_alone:
                continue
            if not self._is_exposed(workload.member, standing):
                left_alone.add(workload.member)  # Usage only falls during an attempt.
            elif self.is_candidate(workload):
                yield Candidate(workload, standing)

    def _is_exposed(self, queue: Member, standing: Standing) -> bool:
        """Whether it stands so, and it and its cohorts below the common one all borrow."""
        own = self.member.lineage
        for member in queue.lineage:
            if member in own:
                break
            if not member.borrows_any(self.contested):
                return False
        return (self._holder in own[: own.index(member)]) == (standing is Standing.OWED)

    def _in_order(self) -> Iterator[Candidate]:
        """Those that the present attempt may take."""
        standings = [Standing.OWED] if self.can_reach_elsewhere else []
        if standings and (not self.may_borrow or self.settings.borrow_within_cohort != "Never"):
            standings.append(Standing.ELSEWHERE)
        evicted = sorted(self.queues[self.member.path].holders.evicted, key=attrgetter("victim_order"))
        for is_evicted in (True, False) if evicted else (False,):
            others = (self._others(standing, evicted if is_evicted else None) for standing in standings)
            for each in chain(*others, self.own):
                is_barred = (
                    self.may_borrow and each.standing is Standing.ELSEWHERE and not self.yields_to_borrower(each)
                )
                if (each.workload.state is State.EVICTED) == is_evicted and not is_barred:
                    yield each

    @cached_property
    def can_reach_elsewhere(self) -> bool:
        """If not, no attempt can make use of a candidate in another queue, so none is looked for."""
        member, settings = self.member, self.settings
        if settings.reclaim_within_cohort == "Never":
            return False
        if settings.borrow_within_cohort != "Never" or self._holder not in (None, member.root):
            return True
        return not any(
            member.borrows(pair, amount - sum(each.workload.usage.get(pair, 0) for each in self.own))
            for pair, amount in self.usage.items()
        )

    def _attempts(self) -> tuple[bool, ...]:
        """Whether each may borrow."""
        if not self.can_reach_elsewhere:
            return (True,) if self.own else ()
        member, is_barred = self.member, self.settings.borrow_within_cohort == "Never"
        if is_barred and any(member.usage[pair] >= member.quota[pair] for pair in self.contested):
            return (True,)
        if any(self._others(Standing.OWED)):
            return True, False
        if not any(self._others(Standing.ELSEWHERE)):
            return (True,)
        return (False, True) if is_barred else (True, False)

    def _attempt(self) -> None:
        taken: list[Victim] = []
        fits = False
        for candidate in self._in_order():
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
