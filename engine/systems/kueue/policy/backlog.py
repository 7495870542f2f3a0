"""What each kind of waiting workload in a tree requests, in arrays, so that thousands can be judged at once."""

import math
from typing import NamedTuple

import numpy as np

from .line import Line
from .queues import ClusterQueue
from .reach import Flags, Floats, Ints, Reach
from .victims import PRIORITY_OFFSETS
from .workloads import Workload

_QUEUE, _PRIORITY, _TIMESTAMP, _SERIAL, _IS_FIXED, _HAS_NO_CHOICE, _FACTS = range(7)


class Waiting(NamedTuple):
    """The kinds that will be heads if all before them fail, in the line's order. Arrays end in an axis for them."""

    position: Ints
    """In the line."""
    turn: Ints
    """In how many cycles."""
    queue: Ints
    is_strict: Flags
    priority: Ints
    timestamp: Ints
    serial: Ints
    is_fixed: Flags
    """Only one flavor of each group can be chosen, and `needs` is the whole request."""
    has_no_choice: Flags
    """It is fixed, and its groups have no other flavors to move on to."""
    needs: Floats
    """A lower bound for each pair. It is infinite for a pair that it cannot have, and below zero for none."""
    early: Floats
    """The same for the pairs at which a search could stop before the last flavor although the workload fails."""
    own_victims: Floats
    """An upper bound on what it could preempt in its own queue."""


class Backlog:
    def __init__(self, queues: list[ClusterQueue], *, fair_sharing: bool) -> None:
        self.line: Line = queues[0].line
        self.line.forget_slots()
        self.reach, self._queues = Reach(queues, fair_sharing=fair_sharing), queues
        self._row = {pair: row for row, pair in enumerate(self.reach.pairs)}
        self._is_active = np.array([queue.is_active for queue in queues])
        self._is_strict = np.array([queue.is_strict for queue in queues])
        self._facts, self._amounts = np.zeros((_FACTS, 1), np.int64), np.zeros((3, len(self._row), 1))
        """Each has a column for each slot. The amounts are the needs, the early needs and the own victims."""
        self._stale: dict[ClusterQueue, None] = {}

    def usage_changed(self, queue: ClusterQueue) -> None:
        self.reach.usage_changed(queue)
        self._stale[queue] = None

    def waiting(self) -> Waiting:
        self.reach.refresh()
        slots = self._slots()
        queue = self._facts[_QUEUE].take(slots)
        is_in_line = self._is_active.take(queue) & ~np.frombuffer(bytes(self.line.is_set_aside), bool)
        position = is_in_line.nonzero()[0]
        queue = queue.take(position)
        counts = np.bincount(queue)
        turn, is_strict = np.arange(len(queue)) - (counts.cumsum() - counts).take(queue), self._is_strict.take(queue)
        if is_strict.any():
            kept = ~is_strict | (turn == 0)
            position, turn, queue, is_strict = position[kept], turn[kept], queue[kept], is_strict[kept]
        slots = slots.take(position)
        _, priority, timestamp, serial, is_fixed, has_no_choice = self._facts.take(slots, axis=1)
        needs, early, own_victims = self._amounts.take(slots, axis=2)
        facts = priority, timestamp, serial, is_fixed > 0, has_no_choice > 0
        return Waiting(position, turn, queue, is_strict, *facts, needs, early, own_victims)

    def set_aside(self, positions: Ints) -> None:
        np.frombuffer(self.line.is_set_aside, bool)[positions] = True

    def _slots(self) -> Ints:
        """Of the whole line, with their figures brought up to date."""
        line = self.line
        slots = np.array(line.slots)
        for position in (slots == 0).nonzero()[0].tolist():
            if not line.spare_slots:
                line.spare_slots += range(size := self._facts.shape[1], 2 * size)
                self._facts, self._amounts = np.tile(self._facts, 2), np.tile(self._amounts, 2)
            slots[position] = line.slots[position] = slot = line.spare_slots.pop()
            self._fill(slot, line.kinds[position].first, self._queues[line.kinds[position].place[0]])
        for queue in self._stale:
            if queue.settings.within_cluster_queue != "Never":
                self._count_own_victims(queue, slots[slice(*line.span(queue.number))])
        self._stale.clear()
        return slots

    def _fill(self, slot: int, workload: Workload, queue: ClusterQueue) -> None:
        needs, early = [-math.inf] * len(self._row), [math.inf] * len(self._row)
        largest: dict[str, int] = {}
        pod_sets = [(queue.needs(job), pods) for job, pods in workload.wanted.items()]
        groups = [(group, pods) for pod_needs, pods in pod_sets for group in pod_needs.groups]
        is_fixed, flavors = not workload.admitted_pods, self.reach.flavors
        for (requests, options), pods in groups:
            suitable, is_alone = [each.name for each in options if each.suits], len(options) == 1
            is_fixed &= len(suitable) == 1 and (is_alone or len(pod_sets) == 1) and all(requests.values()) and pods > 0
            for name, amount in requests.items():
                request = amount * pods + (largest.get(name, 0) if is_alone else 0)
                for flavor in (each.name for each in options[:-1] if each.suits and len(groups) > 1):
                    row = self._row[flavor, name]
                    early[row] = min(early[row], request or -math.inf)
                if request > largest.get(name, 0):
                    largest[name] = request
                    for pair in ((flavor, name) for flavor in flavors):
                        is_possible = pair[0] in suitable and request <= queue.member.maximum(pair)
                        needs[self._row[pair]] = request if is_possible else math.inf
        if workload.breaks_limit_range or any(pod_needs.uncovered for pod_needs, _ in pod_sets):
            needs, is_fixed = [math.inf] * len(needs), False
        has_no_choice = is_fixed and all(len(group.flavors) == 1 for group, _ in groups)
        self._facts[:, slot] = queue.number, workload.priority, *workload.order[1:], is_fixed, has_no_choice
        self._amounts[:2, :, slot] = np.array([needs, early], float) - self.reach.margin.T
        self._amounts[2, :, slot], self._stale[queue] = 0, None

    def _count_own_victims(self, queue: ClusterQueue, slots: Ints) -> None:
        if not (len(slots) and self._row):
            return
        priorities = sorted(queue.usage_by_priority)
        usage = [[0.0, *(queue.usage_by_priority[each][pair] for each in priorities)] for pair in self._row]
        highest = self._facts[_PRIORITY].take(slots) + PRIORITY_OFFSETS[queue.settings.within_cluster_queue]
        self._amounts[2][:, slots] = np.array(usage).cumsum(axis=1)[
            :, np.array(priorities).searchsorted(highest, "right")
        ]
