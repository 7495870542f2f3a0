"""Picks out, from thousands of workloads that are set aside, the few that might fit or find victims.

It works with upper bounds, so it may pick one that then fails, but it never passes over one that would succeed.
"""

import math

import numpy as np

from .queues import ClusterQueue, Equals
from .reach import Floats, Reach

_MOST_QUEUES = 8
"""How many queues get a workload back for one cycle."""


class Backlog:
    def __init__(self, queues: list[ClusterQueue], *, fair_sharing: bool) -> None:
        self._reach = Reach(queues, fair_sharing=fair_sharing)
        self.usage_changed = self._reach.usage_changed
        self._column = {pair: column for column, pair in enumerate(self._reach.pairs)}
        resources = [resource for _, resource in self._reach.pairs]
        self._columns_of = {name: [at for at, each in enumerate(resources) if each == name] for name in resources}
        self._slots: dict[Equals, int] = {}
        self._equals: list[Equals] = []
        self._needs: Floats = np.zeros((len(resources), 0))
        """For each pair and slot, the request of the largest pod set. Infinite if that cannot have the flavor."""
        self._queue, self._priority, self._timestamp, self._serial = np.zeros((4, 0), np.int64)
        self._is_due = np.zeros(0, bool)

    def put(self, equals: Equals, queue: ClusterQueue) -> None:
        if (slot := self._slots.setdefault(equals, len(self._equals))) == len(self._equals):
            self._equals.append(equals)
            if slot == len(self._is_due):
                self._grow()
            self._is_due[slot] = False
        self._queue[slot] = self._reach.index[queue.member]
        self._needs[:, slot] = self._needs_of(equals, queue)
        if equals.workloads:
            first = equals.workloads[0]
            self._priority[slot], self._timestamp[slot], self._serial[slot] = (
                first.priority,
                first.timestamp,
                first.serial,
            )

    def _grow(self) -> None:
        more = max(len(self._is_due), 256)
        self._needs = np.pad(self._needs, ((0, 0), (0, more)))
        for name in ("_queue", "_priority", "_timestamp", "_serial", "_is_due"):
            setattr(self, name, np.pad(getattr(self, name), (0, more)))

    def _needs_of(self, equals: Equals, queue: ClusterQueue) -> list[float]:
        """With no workloads left it needs nothing, and so is picked and dropped."""
        needs, largest = [0.0] * len(self._column), dict[str, int]()
        for job, pods in equals.workloads[0].wanted.items() if equals.workloads else ():
            if queue.needs(job).uncovered or not queue.is_active:
                return [math.inf] * len(needs)
            for requests, options in queue.needs(job).groups:
                for name, amount in requests.items():
                    if amount * pods > largest.get(name, 0):
                        largest[name] = amount * pods
                        suited = {self._column[option.name, name] for option in options if option.suits}
                        for column in self._columns_of[name]:
                            needs[column] = largest[name] if column in suited else math.inf
        return needs

    def drop(self, equals: Equals) -> None:
        slot, last = self._slots.pop(equals), self._equals.pop()
        if last is not equals:
            self._slots[last], self._equals[slot] = slot, last
            for array in (self._needs, self._queue, self._priority, self._timestamp, self._serial, self._is_due):
                array[..., slot] = array[..., len(self._equals)]

    def make_all_due(self) -> None:
        self._is_due[:] = True

    def next_hopeful(self) -> list[Equals]:
        """The first that is due and hopeful in each of a few queues: those that Kueue's cycle would favour."""
        count, reach = len(self._equals), self._reach
        reach.refresh()
        queue, priority, needs = self._queue[:count], self._priority[:count], self._needs[:, :count]
        ways = queue + len(reach.index) * (
            (priority > reach.own_from[queue]) + 2 * (priority > reach.others_from[queue])
        )
        fits, hopeful = needs <= reach.most.take(ways, axis=1), self._is_due[:count].copy()
        for columns in self._columns_of.values():
            hopeful &= fits[columns].any(axis=0)
        slots = np.flatnonzero(hopeful)
        slots = slots[np.lexsort((self._serial[slots], self._timestamp[slots], -priority[slots]))]
        firsts = slots[np.sort(np.unique(queue[slots], return_index=True)[1])]
        borrows, unused = np.zeros(len(firsts), bool), reach.unused.take(queue[firsts], axis=1).clip(0)
        for columns in self._columns_of.values():
            borrows |= (needs[:, firsts] > unused)[columns].all(axis=0)
        favoured = np.lexsort((reach.shares[queue[firsts]], borrows))
        return [self._equals[slot] for slot in firsts[favoured[:_MOST_QUEUES]]]
