"""What classical and fair preemption share: who is a candidate, and how needless victims are spared.

A search takes usage out of the quota tree as it goes, and has put all of it back when it is over.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from ....notation.durations import TICKS_PER_SECOND
from ..causes import PreemptionReason
from .queues import ClusterQueue
from .quota_tree import Member, Pair, Usage
from .workloads import Workload


class Victim(NamedTuple):
    workload: Workload
    reason: PreemptionReason


class VictimSearch:
    def __init__(
        self, queues: Mapping[str, ClusterQueue], preemptor: Workload, usage: Usage, contested: Collection[Pair]
    ) -> None:
        self.queues, self.preemptor, self.usage, self.contested = queues, preemptor, usage, contested
        self.member, self.settings = preemptor.member, preemptor.member.settings
        self.victims: list[Victim] = []
        """In the order in which they were chosen. Empty if no choice makes the request fit."""
        self.spared: list[Victim] = []
        """Those that were chosen, and that turned out not to be needed."""

    def candidates_in(self, member: Member) -> Iterator[Workload]:
        """The workloads of that ClusterQueue that use a contested pair and pass the preemptor's policy.

        Kueue's snapshot leaves out inactive queues, so their workloads cannot be preempted.
        """
        queue, own = self.queues.get(member.path), self.preemptor.priority
        policy = self.settings.within_cluster_queue if member is self.member else self.settings.reclaim_within_cohort
        if policy == "Never" or not (queue and queue.is_active):
            return
        since = self.preemptor.timestamp // TICKS_PER_SECOND
        for priority, workloads in queue.admitted.items():
            must_be_newer = priority == own and policy == "LowerOrNewerEqualPriority"
            for workload in workloads if priority < own or policy == "Any" or must_be_newer else ():
                is_older = must_be_newer and workload.created_at // TICKS_PER_SECOND <= since
                if not is_older and not workload.usage.keys().isdisjoint(self.contested):
                    yield workload

    def _take(self, taken: list[Victim], victim: Victim) -> None:
        victim.workload.member.remove(victim.workload.usage)
        taken.append(victim)

    def _fits(self) -> bool:
        return self.member.fits(self.usage)

    def _conclude(self, taken: list[Victim], *, fits: bool) -> None:
        """Going backwards, it spares each victim but the last if the request fits without it."""
        needed = taken[-1:] if fits else taken
        for victim in reversed(taken[:-1]) if fits else ():
            victim.workload.member.add(victim.workload.usage)
            if self._fits():
                self.spared.append(victim)
            else:
                self._take(needed, victim)
        for victim in needed:
            victim.workload.member.add(victim.workload.usage)
        self.victims = needed[::-1] if fits else []
