"""What each kind of waiting workload in a tree requests, in arrays, so that thousands can be judged at once."""

import math
from typing import NamedTuple

import numpy as np

from .line import Line
from .queues import ClusterQueue
from .reach import Flags, Floats, Ints, Reach
from .victims import PRIORITY_OFFSETS
from .workloads import Workload

_PRIORITY, _TIMESTAMP, _SERIAL, _IS_FIXED, _HAS_NO_CHOICE, _FACTS = range(6)
_SERIALS_TOLD_APART = 2**22


class Kinds(NamedTuple):
    """Arrays end in an axis for the kinds."""

    queue: Ints
    facts: Floats
    needs: Floats
    """A lower bound for each pair. It is infinite for a pair that it cannot have, and below zero for none."""
    early: Floats
    """The same for the pairs at which a search could stop before the last flavor although the workload fails."""
    own_victims: Floats
    """An upper bound on what it could preempt in its own queue."""

    @property
    def priority(self) -> Floats:
        return self.facts[_PRIORITY]  # type: ignore[no-any-return]

    @property
    def is_fixed(self) -> Flags:
        """Only one flavor of each group can be chosen, and `needs` is the whole request."""
        return self.facts[_IS_FIXED] > 0  # type: ignore[no-any-return]

    @property
    def has_no_choice(self) -> Flags:
        """It is fixed, and its groups have no other flavors to move on to."""
        return self.facts[_HAS_NO_CHOICE] > 0  # type: ignore[no-any-return]

    def ages(self, indexes: Ints) -> Floats:
        """Of two with one priority, that with the lesser is sure to come first."""
        timestamps, serials = self.facts[_TIMESTAMP : _SERIAL + 1].take(indexes, axis=1)
        return timestamps + np.minimum(serials / _SERIALS_TOLD_APART, 1)  # type: ignore[no-any-return]

    def in_order(self, indexes: Ints, levels: Ints) -> Ints:
        """By their levels, and then by their workloads' order."""
        facts = self.facts.take(indexes, axis=1)
        return indexes.take(np.lexsort((facts[_SERIAL], facts[_TIMESTAMP], -facts[_PRIORITY], levels.take(indexes))))

    def take(self, indexes: Ints) -> "Kinds":
        return Kinds._make([each.take(indexes, axis=-1) for each in self])


class Turns(NamedTuple):
    """The kinds that will be heads if all before them fail, in the line's order."""

    position: Ints
    """In the line."""
    slot: Ints
    turn: Ints
    """In how many cycles."""
    is_strict: Flags

    def take(self, indexes: Ints) -> "Turns":
        return Turns._make([each.take(indexes) for each in self])


class Backlog:
    def __init__(self, queues: list[ClusterQueue], *, fair_sharing: bool) -> None:
        self.line: Line = queues[0].line
        self.line.forget_slots()
        self.reach, self._queues = Reach(queues, fair_sharing=fair_sharing), queues
        self._row = {pair: row for row, pair in enumerate(self.reach.pairs)}
        self._is_active = np.array([queue.is_active for queue in queues])
        self._is_strict = np.array([queue.is_strict for queue in queues])
        self._is_best_effort = self._is_active & ~self._is_strict
        self._has_strict, self._all_are_best_effort = self._is_strict.any(), self._is_best_effort.all()
        self.by_slot = self._empty_slots(1)
        """The needs of a slot that no kind has cannot be met."""
        self._spare_slots: list[int] = []
        self._stale: dict[ClusterQueue, None] = {}

    def _empty_slots(self, size: int) -> Kinds:
        shape = len(self._row), size
        unmet = np.full(shape, math.inf)
        return Kinds(np.zeros(size, np.int64), np.zeros((_FACTS, size)), unmet, unmet.copy(), np.zeros(shape))

    def usage_changed(self, queue: ClusterQueue) -> None:
        self.reach.usage_changed(queue)
        self._stale[queue] = None

    def refresh(self) -> None:
        self.reach.refresh()
        line = self.line
        for slot in line.vacated:
            self.by_slot.needs[:, slot] = math.inf
        self._spare_slots += line.vacated
        for equals in line.changed:
            if not equals.slot:
                line.slots[line.position(equals)] = equals.slot = self._spare_slot()
                self._fill(equals.slot, equals.first, self._queues[equals.place[0]])
            facts, first = self.by_slot.facts, equals.first
            facts[_TIMESTAMP, equals.slot], facts[_SERIAL, equals.slot] = first.timestamp, first.serial
        for queue in self._stale:
            if queue.settings.within_cluster_queue != "Never":
                self._count_own_victims(queue, np.array(line.slots[slice(*line.span(queue.number))]))
        line.vacated, line.changed, self._stale = [], {}, {}

    def _spare_slot(self) -> int:
        if not self._spare_slots:
            size = len(self.by_slot.queue)
            more = self._empty_slots(size // 4 + 8)
            self.by_slot = Kinds(*[np.concatenate(each, axis=-1) for each in zip(self.by_slot, more, strict=True)])
            self._spare_slots += range(size, len(self.by_slot.queue))
        return self._spare_slots.pop()

    def turns(self) -> Turns:
        slot, is_in_line = np.array(self.line.slots), ~np.frombuffer(self.line.is_set_aside, bool)
        if not self._all_are_best_effort:
            is_in_line &= self._is_active.take(self.by_slot.queue.take(slot))
        position = is_in_line.nonzero()[0]
        slot = slot.take(position)
        queue = self.by_slot.queue.take(slot)
        counts = np.bincount(queue)
        turn = np.arange(len(queue)) - (counts.cumsum() - counts).take(queue)
        turns = Turns(position, slot, turn, self._is_strict.take(queue))
        return turns.take((~turns.is_strict | (turn == 0)).nonzero()[0]) if self._has_strict else turns

    def set_aside(self, positions: Ints) -> bool:
        """Returns whether there were any."""
        np.frombuffer(self.line.is_set_aside, bool)[positions] = True
        return bool(len(positions))

    def set_all_aside(self) -> bool:
        """But for those of strict and of inactive queues. Returns whether any was not set aside yet."""
        line = self.line
        before = bytes(line.is_set_aside)
        if self._all_are_best_effort:
            line.is_set_aside[:] = b"\1" * len(before)
        else:
            self.set_aside(self._is_best_effort.take(self.by_slot.queue.take(np.array(line.slots))).nonzero()[0])
        return line.is_set_aside != before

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
        kinds, margin = self.by_slot, self.reach.margin[:, 0]
        kinds.queue[slot], kinds.facts[:, slot] = queue.number, (workload.priority, 0, 0, is_fixed, has_no_choice)
        kinds.needs[:, slot], kinds.early[:, slot] = np.array([needs, early], float) - margin
        kinds.own_victims[:, slot], self._stale[queue] = 0, None

    def _count_own_victims(self, queue: ClusterQueue, slots: Ints) -> None:
        if not (len(slots) and self._row):
            return
        priorities = sorted(queue.admitted)
        usage = [[0.0, *[queue.usage_by_priority[each, pair] for each in priorities]] for pair in self._row]
        highest = self.by_slot.priority.take(slots) + PRIORITY_OFFSETS[queue.settings.within_cluster_queue]
        reached = np.array(priorities).searchsorted(highest, "right")
        self.by_slot.own_victims[:, slots] = np.array(usage, float).cumsum(axis=1).take(reached, axis=1)
