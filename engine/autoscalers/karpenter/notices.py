"""Reasons for doing nothing, told when they begin to hold and not again while they last."""

from collections.abc import Hashable, Iterable

from ...simulation.causes import Cause
from ...simulation.decisions import Note
from .causes import BudgetBlocks, LimitsReached, NotWorthIt, SpotStays


class Notices:
    def __init__(self) -> None:
        self._told: set[Hashable] = set()

    def news(self, holding: Iterable[Cause], *, complete: bool = True) -> list[Note]:
        """If the list is `complete`, the reasons missing from it have ceased to hold."""
        facts: dict[Hashable, Cause] = {}
        for cause in holding:
            facts.setdefault(_fact(cause), cause)
        notes = [Note(cause) for fact, cause in facts.items() if fact not in self._told]
        self._told = set(facts) if complete else self._told.union(facts)
        return notes


def _fact(cause: Cause) -> Hashable:
    """A cause without the figures that change from pass to pass."""
    match cause:
        case LimitsReached():
            return cause.job, tuple(limit.pool for limit in cause.limits)
        case BudgetBlocks():
            return cause.pool, cause.empty, cause.budget
        case NotWorthIt() | SpotStays():
            return type(cause).__name__, cause.pool
    return cause
