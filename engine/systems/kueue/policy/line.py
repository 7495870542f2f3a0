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
    slot: int = 0
    """Where a `Backlog` has its figures, or 0 if it has none yet."""


class Line:
    def __init__(self) -> None:
        self.kinds: list[Equals] = []
        """In the order of their places."""
        self.is_set_aside = bytearray()
        self.slots = array("q")
        """Those of the kinds."""
        self.changed: dict[Equals, None] = {}
        """The kinds that have come or moved since the `Backlog` last looked."""
        self.vacated: list[int] = []
        """The slots of those that have gone since then."""
        self._places: list[Place] = []
        self._keys_set_aside: set[Hashable] = set()
        """Of kinds that have left while set aside. An arrival of such a kind is set aside untried."""

    def position(self, equals: Equals) -> int:
        return bisect_left(self._places, equals.place)

    def span(self, queue_number: int) -> tuple[int, int]:
        return bisect_left(self._places, (queue_number,)), bisect_left(self._places, (queue_number + 1,))

    def insert(self, equals: Equals) -> None:
        self._insert(equals, equals.key in self._keys_set_aside)

    def remove(self, equals: Equals) -> None:
        if self._take_out(equals):
            self._keys_set_aside.add(equals.key)
        self.changed.pop(equals, None)
        if equals.slot:
            self.vacated.append(equals.slot)

    def move(self, equals: Equals, place: Place) -> None:
        is_set_aside, equals.place = self._take_out(equals), place
        self._insert(equals, is_set_aside)

    def _insert(self, equals: Equals, is_set_aside: bool) -> None:
        position, self.changed[equals] = self.position(equals), None
        self.kinds.insert(position, equals)
        self._places.insert(position, equals.place)
        self.is_set_aside.insert(position, is_set_aside)
        self.slots.insert(position, equals.slot)

    def _take_out(self, equals: Equals) -> bool:
        """Returns whether it was set aside."""
        position = self.position(equals)
        del self.kinds[position], self._places[position], self.slots[position]
        return bool(self.is_set_aside.pop(position))

    def has_heads(self) -> bool:
        return 0 in self.is_set_aside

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
        self.changed, self.vacated = dict.fromkeys(self.kinds), []
        for equals in self.kinds:
            equals.slot = 0
