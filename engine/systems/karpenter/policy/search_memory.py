"""A consolidation method that found nothing is not tried again until the cluster changes, or for 5 minutes."""

from collections.abc import Hashable

from ....notation.durations import ticks
from .timers import next_multiple

MEMORY_SECONDS = 300
_MEMORY_TICKS = ticks(MEMORY_SECONDS)


class SearchMemory:
    """A change is a pod that is bound or deleted, or a node that appears, becomes ready, starts to go or is gone.

    A pod that merely finishes is none, and nor is a node becoming a candidate.
    """

    def __init__(self) -> None:
        self.lapses_at = _MEMORY_TICKS
        self._skipped: set[Hashable] = set()
        self._fruitless: set[Hashable] | None = None
        """The methods that the last poll would have found nothing by. None if it had no candidates."""

    def forget(self, now: int) -> None:
        self.lapses_at, self._skipped = now + _MEMORY_TICKS, set()

    def skips(self, method: Hashable, now: int) -> bool:
        return method in self._skipped and now < self.lapses_at

    def begin_poll(self, now: int, *, has_candidates: bool) -> None:
        self._fruitless = set() if has_candidates else None
        if has_candidates and now >= self.lapses_at:
            self.forget(now)

    def found_nothing(self, method: Hashable) -> None:
        if self._fruitless is not None:
            self._fruitless.add(method)
            self._skipped.add(method)

    def repeat_last_poll(self, first: int, end: int, period: int) -> None:
        """Stands in for the polls from `first` until `end`, which were not played because nothing had changed."""
        lapse = next_multiple(first, period, self.lapses_at)
        if self._fruitless is not None and lapse < end:
            self.lapses_at, self._skipped = next_multiple(lapse, _MEMORY_TICKS, end), set(self._fruitless)
