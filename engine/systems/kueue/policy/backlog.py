"""Picks out, from thousands of workloads that are set aside, the few that might fit or find victims.

It works with upper bounds, so it may pick one that then fails, but it never passes over one that would succeed.
"""

import math

import numpy as np

from .queues import ClusterQueue, Equals
from .reach import Floats, Reach
from .victims import PRIORITY_OFFSETS

_MOST_QUEUES = 4
"""How many queues get a workload back for one cycle."""
_ROUNDED_DOWN = 1 - 1e-9
"""Amounts of memory are too large for floats to hold exactly."""
_ARRAYS = ("_needs", "_short", "_queue", "_priority", "_timestamp", "_serial", "_is_due")


class Backlog:
    """Its arrays have a slot for each set of equal workloads."""

    def __init__(self, queues: list[ClusterQueue], *, fair_sharing: bool) -> None:
        self._reach = Reach(queues, fair_sharing=fair_sharing)
        self._row = {pair: row for row, pair in enumerate(self._reach.pairs)}
        resources = [resource for _, resource in self._reach.pairs]
        self._rows_of = {name: [row for row, each in enumerate(resources) if each == name] for name in resources}
        self._slots: dict[Equals, int] = {}
        self._equals: list[Equals] = []
        self._needs: Floats = np.zeros((len(resources), 0))
        """For each pair, the largest pod set's request. Infinite if it cannot have that, and below zero for none."""
        self._short: Floats = self._needs.copy()
        """The same, less all that it could preempt in its own queue."""
        self._queue, self._priority, self._timestamp, self._serial = np.zeros((4, 0), np.int64)
        self._is_due = np.zeros(0, bool)
        self._stale: dict[ClusterQueue, None] = {}

    def usage_changed(self, queue: ClusterQueue) -> None:
        self._reach.usage_changed(queue)
        self._stale[queue] = None

    def put(self, equals: Equals, queue: ClusterQueue) -> None:
        if (slot := self._slots.setdefault(equals, len(self._equals))) == len(self._equals):
            self._equals.append(equals)
            if slot == len(self._is_due):
                self._grow()
            self._is_due[slot] = False
        self._queue[slot], self._stale[queue] = self._reach.index[queue.member], None
        self._needs[:, slot] = self._short[:, slot] = self._needs_of(equals, queue)
        for first in equals.workloads[:1]:
            self._priority[slot], self._timestamp[slot], self._serial[slot] = (
                first.priority,
                first.timestamp,
                first.serial,
            )

    def _grow(self) -> None:
        for name in _ARRAYS:
            array = getattr(self, name)
            setattr(
                self,
                name,
                np.concatenate([array, np.zeros_like(array, shape=(*array.shape[:-1], len(self._equals)))], -1),
            )

    def _needs_of(self, equals: Equals, queue: ClusterQueue) -> list[float]:
        """With no workloads left it needs nothing, and so is picked and dropped."""
        needs, largest = [-math.inf] * len(self._row), dict[str, int]()
        for job, pods in equals.workloads[0].wanted.items() if equals.workloads else ():
            if queue.needs(job).uncovered or not queue.is_active:
                return [math.inf] * len(needs)
            for requests, options in queue.needs(job).groups:
                for name in (name for name, amount in requests.items() if amount * pods > largest.get(name, 0)):
                    request = largest[name] = requests[name] * pods
                    pairs = ((option.name, name) for option in options if option.suits)
                    possible = {self._row[pair] for pair in pairs if request <= queue.member.maximum(pair)}
                    for row in self._rows_of[name]:
                        needs[row] = request * _ROUNDED_DOWN if row in possible else math.inf
        return needs

    def drop(self, equals: Equals) -> None:
        slot, last = self._slots.pop(equals), self._equals.pop()
        if last is not equals:
            self._slots[last], self._equals[slot] = slot, last
            for array in (getattr(self, name) for name in _ARRAYS):
                array[..., slot] = array[..., len(self._equals)]

    def make_all_due(self) -> None:
        self._is_due[:] = True

    def _refresh(self) -> None:
        self._reach.refresh()
        for queue in (queue for queue in self._stale if queue.settings.within_cluster_queue != "Never"):
            slots = np.flatnonzero(self._queue == self._reach.index[queue.member])
            priorities = sorted(queue.usage_by_priority)
            usage = [[queue.usage_by_priority[each][pair] for each in priorities] for pair in self._row]
            up_to = np.cumsum([[0.0, *row] for row in usage], axis=1)
            highest = self._priority[slots] + PRIORITY_OFFSETS[queue.settings.within_cluster_queue]
            self._short[:, slots] = self._needs[:, slots] - up_to[:, np.searchsorted(priorities, highest, "right")]
        self._stale.clear()

    def next_hopeful(self) -> list[Equals]:
        """The first that is due and hopeful in each of a few queues: those that Kueue's cycle would favour."""
        count, reach = len(self._equals), self._reach
        if not self._row:
            return [self._equals[slot] for slot in np.flatnonzero(self._is_due[:count])]
        self._refresh()
        queue, priority = self._queue[:count], self._priority[:count]
        most = reach.most.take(queue + len(reach.index) * (priority >= reach.others_from[queue]), axis=1)
        fits, hopeful = self._short[:, :count] <= most, self._is_due[:count].copy()
        for rows in self._rows_of.values():
            hopeful &= fits[rows].any(axis=0)
        if not len(slots := np.flatnonzero(hopeful)):
            return []
        slots = slots[np.lexsort((self._serial[slots], self._timestamp[slots], -priority[slots]))]
        firsts = slots[np.sort(np.unique(queue[slots], return_index=True)[1])]
        beyond, borrows = self._needs[:, firsts] > reach.unused[:, queue[firsts]], np.zeros(len(firsts), bool)
        for rows in self._rows_of.values():
            borrows |= beyond[rows].all(axis=0)
        favoured = np.lexsort((reach.shares[queue[firsts]], borrows))
        return [self._equals[slot] for slot in firsts[favoured[:_MOST_QUEUES]]]
