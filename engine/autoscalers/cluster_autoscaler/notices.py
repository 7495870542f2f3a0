"""Reasons for doing nothing, told when they begin to hold and not again while they last."""

from collections.abc import Hashable, Iterable

from ...simulation.causes import Cause
from ...simulation.decisions import Note
from .causes import ClusterAtMax, PoolsAtMax, ScaleDownHeld


class Notices:
    def __init__(self) -> None:
        self._told: dict[Hashable, Cause] = {}

    def news(self, holding: Iterable[Cause]) -> list[Note]:
        """Give it every reason that holds in a pass."""
        told, self._told = self._told, {_fact(cause): cause for cause in holding}
        return [Note(cause) for fact, cause in self._told.items() if fact not in told]


def _fact(cause: Cause) -> Hashable:
    """A cause without the counts and times that change from pass to pass."""
    match cause:
        case PoolsAtMax():
            return cause.pools
        case ClusterAtMax() | ScaleDownHeld():
            return type(cause).__name__
    return cause
