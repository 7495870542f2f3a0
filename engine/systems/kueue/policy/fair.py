"""Preemption under fair sharing: it takes from whoever has the highest share, while that evens the shares out."""

from bisect import bisect_left, insort
from collections import deque
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, Self

from ..causes import PreemptionReason
from ..settings import PreemptionStrategy
from .quota_tree import Member, Share
from .victims import Victim, VictimSearch
from .workloads import State, Workload

_Entry = tuple[Share, int, Member]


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
        self._own_sides: dict[Member | None, Member] = {up: side for side, up in pairwise(self.member.lineage)}
        """For each of the preemptor's cohorts, the child that it is in."""
        self._ranked: dict[Member, list[_Entry]] = {}
        """For each cohort that this pass has come to, the children that are not spent, the highest share last."""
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
        for other in workload.member.lineage:
            if own := self._own_sides.get(other.parent):
                break
        assert own, "they are in one tree"
        after = other.share_after(workload.member.passed_up(workload.usage, other, -1))
        comparison = self.comparisons[workload] = ShareComparison(strategy, own.share, other.share, after)
        return comparison.passes

    def _remove(self, workload: Workload, reason: PreemptionReason) -> bool:
        """Returns whether the request now fits."""
        self._take(self._taken, Victim(workload, reason))
        self.member.remove(self.usage)
        fits = self._fits()
        self.member.add(self.usage)
        return fits

    def _highest_shares(self) -> Iterator[Member]:
        """Again and again, the ClusterQueue that the descent from the root leads to."""
        self._ranked = {}
        while found := self._descend(self.member.root):
            taken = len(self._taken)
            yield found
            for member in found.lineage[:-1] if len(self._taken) > taken else ():
                self._rerank(member)

    def _descend(self, member: Member) -> Member | None:
        """It stays out of whatever has a lower share than the preemptor's side, where every comparison would fail."""
        if not member.children:
            return member if self._candidates(member) else None
        if (ranked := self._ranked.get(member)) is None:
            ranked = self._ranked[member] = sorted(map(_entry, filter(self._may_lose, member.children)))
        own = None if self.is_within_nominal else self._own_sides.get(member)
        while ranked:
            highest = ranked[-1][0]
            if own and highest < own.share:
                self.passed_over += [each for _, _, each in ranked]
                break
            first = bisect_left(ranked, (highest,))
            if found := self._among_tied(ranked, first):
                return found
        return None

    def _among_tied(self, ranked: list[_Entry], first: int) -> Member | None:
        """Cohorts come before queues. Whatever has nothing to give leaves the ranking."""
        tied = [each for _, _, each in ranked[first:]]
        for position, cohort in enumerate(tied, first):
            if cohort.children:
                if not (found := self._descend(cohort)):
                    del ranked[position]
                return found
        if queues := list(filter(self._candidates, tied)):
            return min(queues, key=lambda each: self._order(self._left[each][0])) if queues[1:] else queues[0]
        del ranked[first:]
        return None

    def _may_lose(self, member: Member) -> bool:
        return member.is_borrowing or member in self.member.lineage

    def _rerank(self, member: Member) -> None:
        assert member.parent, "the root is in no ranking"
        ranked = self._ranked[member.parent]
        del ranked[next(at for at in reversed(range(len(ranked))) if ranked[at][2] is member)]
        if self._may_lose(member):
            insort(ranked, _entry(member))


def _entry(member: Member) -> _Entry:
    return member.share, member.number, member
