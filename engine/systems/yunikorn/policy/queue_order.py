"""The order in which a parent's children are served. Only those that have changed are moved."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from operator import attrgetter
from typing import Any, Generic, Protocol, Self, TypeVar

_WAITING_LEAVES = attrgetter("waiting_leaves")


class _Ordered(Protocol):
    pending_groups: int
    waiting_leaves: Iterable[Self]

    def sort_key(self, priority_first: bool) -> tuple[Any, ...]: ...


_Queue = TypeVar("_Queue", bound=_Ordered)


class QueueOrder(Generic[_Queue]):
    """Iterating over it gives the leaves with pending asks, in the order of a depth-first walk."""

    def __init__(self, *, priority_first: bool) -> None:
        self.changed: set[_Queue] = set()
        self._priority_first = priority_first
        self._children: list[_Queue] = []
        self._keys: list[tuple[Any, ...]] = []
        self._key_of: dict[_Queue, tuple[Any, ...]] = {}

    def __iter__(self) -> Iterator[_Queue]:
        return chain.from_iterable(map(_WAITING_LEAVES, self.children() if self.changed else self._children))

    def children(self) -> list[_Queue]:
        """Those with pending asks."""
        while self.changed:
            child, children, keys = self.changed.pop(), self._children, self._keys
            if key := self._key_of.pop(child, None):
                at = bisect_left(keys, key)
                del keys[at], children[at]
            if child.pending_groups:
                key = self._key_of[child] = child.sort_key(self._priority_first)
                at = bisect_left(keys, key)
                keys.insert(at, key)
                children.insert(at, child)
        return self._children

    def key_of(self, child: _Queue) -> tuple[Any, ...]:
        """For one with pending asks."""
        self.children()
        return self._key_of[child]

    def all_changed(self) -> None:
        self.changed.update(self._children)

    def sort(self, leaves: Collection[_Queue]) -> Iterable[_Queue]:
        """For some of its leaves with pending asks. It walks only as far as it is read."""
        return islice(filter(leaves.__contains__, self), len(leaves)) if len(leaves) > 1 else leaves
