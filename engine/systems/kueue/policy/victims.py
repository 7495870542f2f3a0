"""What classical and fair preemption share: who is a candidate, and how needless victims are spared.

A search takes usage out of the quota tree as it goes, and has put all of it back when it is over.
"""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ....notation.durations import TICKS_PER_SECOND
from ..causes import PreemptionReason
from .queues import ClusterQueue
from .quota_tree import Member, Pair, Usage
from .workloads import Workload

PRIORITY_OFFSETS = {"Never": -math.inf, "LowerPriority": -1, "LowerOrNewerEqualPriority": 0, "Any": math.inf}
"""By policy: how far above the preemptor's priority a victim's may be."""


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

    def candidates_in(self, member: Member) -> list[Workload]:
        if not (queue := self.queues.get(member.path)):
            return []
        highest = self.highest_priority(member is self.member)
        low_enough = [each for priority, equal in queue.admitted.items() if priority <= highest for each in equal]
        return list(filter(self.is_candidate, low_enough))

    def highest_priority(self, is_own_queue: bool) -> float:
        """That the preemptor's policy lets a candidate have."""
        policy = self.settings.within_cluster_queue if is_own_queue else self.settings.reclaim_within_cohort
        return self.preemptor.priority + PRIORITY_OFFSETS[policy]

    def is_candidate(self, workload: Workload) -> bool:
        """For one whose priority is low enough. Kueue's snapshot leaves out inactive queues."""
        preemptor = self.preemptor
        if workload.usage.keys().isdisjoint(self.contested):
            return False
        if workload.member is self.member and workload.priority == preemptor.priority:
            is_newer = workload.created_at // TICKS_PER_SECOND > preemptor.timestamp // TICKS_PER_SECOND
            return is_newer and workload is not preemptor
        return workload.member.is_active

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
