"""Preemption under fair sharing: it takes from whoever has the highest share, while that evens the shares out."""

from collections import deque
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, Self

from ..causes import PreemptionReason
from ..settings import PreemptionStrategy
from .quota_tree import Member, Share
from .victims import Victim, VictimSearch
from .workloads import State, Workload


class ShareComparison(NamedTuple):
    """Of the two children of the cohort that the preemptor and a candidate have in common."""

    strategy: PreemptionStrategy
    own: Share
    """With the request added."""
    before: Share
    after: Share
    """The other side's, without the candidate."""

    @property
    def passes(self) -> bool:
        return self.own < self.before if self.strategy == "LessThanInitialShare" else self.own <= self.after


class FairSearch(VictimSearch):
    def run(self, strategies: tuple[PreemptionStrategy, ...]) -> Self:
        self.comparisons: dict[Workload, ShareComparison] = {}
        """The last that was made for each candidate."""
        self.passed_over: list[Member] = []
        """Those whose share is below that of the preemptor's side, so that their candidates were not compared."""
        self._taken: list[Victim] = []
        self._left: dict[Member, deque[Workload]] = {}
        self._put_aside: dict[Member, deque[Workload]] = {}
        self.member.add(self.usage)
        self.is_within_nominal = not self.member.borrows_any(self.contested)
        """With the request. It may then reclaim from any borrower, whatever the shares."""
        self.is_outranked = not self.is_within_nominal and not self._candidates(self.member) and self._is_outranked()
        """With the request its share would be the highest at every level, so that no comparison can pass."""
        fits = not self.is_outranked and (self._first_pass(strategies[0]) or (len(strategies) > 1 and self._retry()))
        self.member.remove(self.usage)
        self._conclude(self._taken, fits=fits)
        return self

    def _is_outranked(self) -> bool:
        levels = pairwise(self.member.lineage) if self.settings.reclaim_within_cohort != "Never" else ()
        return all(each.share < side.share for side, cohort in levels for each in cohort.children if each is not side)

    def _candidates(self, member: Member) -> deque[Workload]:
        """A queue's are listed before any is taken from it."""
        if member not in self._left:
            counts = member is self.member or member.borrows_any(self.contested)
            self._left[member] = deque(sorted(self.candidates_in(member) if counts else (), key=self._order))
        return self._left[member]

    def _order(self, workload: Workload) -> tuple[bool, bool, tuple[int, int, int]]:
        return workload.state is not State.EVICTED, workload.member is self.member, workload.victim_order

    def _first_pass(self, strategy: PreemptionStrategy) -> bool:
        for member in self._highest_shares():
            left = self._candidates(member)
            if member is self.member or self.is_within_nominal:
                if self._remove(left.popleft(), "InClusterQueue" if member is self.member else "InCohortReclamation"):
                    return True
                continue
            while left and not self._passes(left[0], strategy):
                self._put_aside.setdefault(member, deque()).append(left.popleft())
            if left and self._remove(left.popleft(), "InCohortFairSharing"):
                return True
        return False

    def _retry(self) -> bool:
        """The second strategy tries one candidate of each queue."""
        for member, put_aside in self._put_aside.items():
            self._left[member] = put_aside + self._left[member]
        for member in self._highest_shares():
            first = self._left[member][0]
            self._left[member].clear()
            if self._passes(first, "LessThanInitialShare") and self._remove(first, "InCohortFairSharing"):
                return True
        return False

    def _passes(self, workload: Workload, strategy: PreemptionStrategy) -> bool:
        own_lineage = self.member.lineage
        other, common = next(pair for pair in pairwise(workload.member.lineage) if pair[1] in own_lineage)
        own, before = own_lineage[own_lineage.index(common) - 1], other.share
        workload.member.remove(workload.usage)
        after = other.share
        workload.member.add(workload.usage)
        self.comparisons[workload] = ShareComparison(strategy, own.share, before, after)
        return self.comparisons[workload].passes

    def _remove(self, workload: Workload, reason: PreemptionReason) -> bool:
        """Returns whether the request now fits."""
        self._take(self._taken, Victim(workload, reason))
        self.member.remove(self.usage)
        fits = self._fits()
        self.member.add(self.usage)
        return fits

    def _highest_shares(self) -> Iterator[Member]:
        """Again and again, the ClusterQueue that the descent from the root leads to.

        It stays out of whatever has a lower share than the preemptor's side, where every comparison would fail.
        """
        lineage, candidates, open_children = self.member.lineage, self._candidates, dict[Member, list[Member]]()
        own_sides = {} if self.is_within_nominal else {cohort: side for side, cohort in pairwise(lineage)}

        def descend(member: Member) -> Member | None:
            if not member.children:
                return member if candidates(member) else None
            children = open_children[member] = [
                each for each in open_children.get(member, member.children) if each.is_borrowing or each in lineage
            ]
            while children:
                highest = max(each.share for each in children)
                if member in own_sides and highest < own_sides[member].share:
                    self.passed_over += children
                    break
                tied = [each for each in children if each.share == highest]
                cohort = next((each for each in tied if each.children), None)
                if not cohort and (queues := [each for each in tied if candidates(each)]):
                    return min(queues, key=lambda each: self._order(candidates(each)[0]))
                if cohort and (found := descend(cohort)):
                    return found
                for spent in [cohort] if cohort else tied:
                    children.remove(spent)
            return None

        while found := descend(self.member.root):
            yield found
