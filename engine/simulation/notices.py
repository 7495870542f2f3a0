"""Reasons for doing nothing, logged when they begin to hold and not again while they last."""

from collections.abc import Callable, Hashable, Iterable

from .causes import Cause
from .decisions import Note


class Notices:
    def __init__(self, fact_of: Callable[[Cause], Hashable]) -> None:
        """A fact is a cause without the figures that change from pass to pass."""
        self._fact_of = fact_of
        self._logged: set[Hashable] = set()

    @property
    def any_hold(self) -> bool:
        return bool(self._logged)

    def news(self, holding: Iterable[Cause], *, complete: bool = True) -> list[Note]:
        """If the list is `complete`, the reasons missing from it have ceased to hold."""
        facts: dict[Hashable, Cause] = {}
        for cause in holding:
            facts.setdefault(self._fact_of(cause), cause)
        notes = [Note(cause) for fact, cause in facts.items() if fact not in self._logged]
        self._logged = set(facts) if complete else self._logged.union(facts)
        return notes
