"""The waiting workloads of one tree, queue after queue, and which of them are set aside.

The marks are bytes, so that thousands can be set aside or brought back in one step.
"""

from array import array
from bisect import bisect_left
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from .workloads import Workload

Place = tuple[int, bool, tuple[int, int, int]]
"""The number of the queue, whether it is not the queue's preemptor, and the workload's order."""


@dataclass(slots=True, eq=False)
class Equals:
    """The waiting workloads of one queue, priority, count and pod shape. When one fails, all are set aside."""

    key: Hashable
    first: Workload
    place: Place
    """That of the first."""
    workloads: list[Workload]


class Line:
    def __init__(self) -> None:
        self.kinds: list[Equals] = []
        """In the order of their places."""
        self.is_set_aside = bytearray()
        self.slots = array("q")
        """Where a `Backlog` has the figures of each kind, or 0 if it has none yet."""
        self.spare_slots: list[int] = []
        self._places: list[Place] = []
        self._keys_set_aside: set[Hashable] = set()
        """Of kinds that have left while set aside. An arrival of such a kind is set aside untried."""

    def position(self, equals: Equals) -> int:
        return bisect_left(self._places, equals.place)

    def span(self, queue_number: int) -> tuple[int, int]:
        return bisect_left(self._places, (queue_number,)), bisect_left(self._places, (queue_number + 1,))

    def insert(self, equals: Equals) -> None:
        position = self.position(equals)
        self.kinds.insert(position, equals)
        self._places.insert(position, equals.place)
        self.is_set_aside.insert(position, equals.key in self._keys_set_aside)
        self.slots.insert(position, 0)

    def remove(self, equals: Equals) -> None:
        position = self.position(equals)
        del self.kinds[position], self._places[position]
        if self.is_set_aside.pop(position):
            self._keys_set_aside.add(equals.key)
        if slot := self.slots.pop(position):
            self.spare_slots.append(slot)

    def head(self, queue_number: int) -> Workload | None:
        position = self.is_set_aside.find(0, *self.span(queue_number))
        return self.kinds[position].first if position >= 0 else None

    def heads(self) -> Iterator[tuple[Equals, int]]:
        """For each queue, the first kind that is not set aside, and how many such kinds it has."""
        end = 0
        while (position := self.is_set_aside.find(0, end)) >= 0:
            head = self.kinds[position]
            end = bisect_left(self._places, (head.place[0] + 1,), position)
            yield head, self.is_set_aside.count(0, position, end)

    def bring_back_all(self) -> bool:
        """Returns whether anything was set aside."""
        had_any = bool(self._keys_set_aside) or 1 in self.is_set_aside
        self.is_set_aside = bytearray(len(self.kinds))
        self._keys_set_aside.clear()
        return had_any

    def forget_slots(self) -> None:
        self.slots, self.spare_slots = array("q", [0]) * len(self.kinds), []
