"""Following a list's entries through a series of edits, in which removals shift positions and renames change paths."""

from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from ..model.queues import is_at_or_below
from .edits import QUEUES, Address

_SERIES = count()


class Identity(NamedTuple):
    """An entry's first address, which stays the same as the entry moves. No other entry ever has the same identity."""

    series: int
    since: int
    """How many moves had been made when the entry appeared."""
    address: Address


class _Move(NamedTuple):
    old: Address
    new: str | None
    """A queue's new path, or `None` for a removal."""


@dataclass(frozen=True)
class Identities:
    series: int = field(default_factory=_SERIES.__next__)
    moves: tuple[_Move, ...] = ()

    def after_removal(self, address: Address) -> "Identities":
        return replace(self, moves=(*self.moves, _Move(address, None)))

    def after_renaming_queue(self, old: str, new: str) -> "Identities":
        return replace(self, moves=(*self.moves, _Move((*QUEUES, old), new))) if old != new else self

    def of(self, address: Address) -> Identity:
        if not _is_in_an_entry(address):
            return Identity(-1, 0, address)
        since = len(self.moves)
        while since and (earlier := _before(self.moves[since - 1], address)):
            since, address = since - 1, earlier
        return Identity(self.series, since, address)

    def locate(self, identity: Identity) -> Address | None:
        """Where it is now; `None` if it is gone, or belongs to a scenario that has been replaced."""
        address: Address | None = identity.address
        if not _is_in_an_entry(identity.address):
            return address
        for move in self.moves[identity.since :]:
            address = address and _after(move, address)
        return address if identity.series == self.series else None


def _is_in_an_entry(address: Address) -> bool:
    return any(isinstance(step, int) for step in address) or (address[:2] == QUEUES and len(address) > 2)


def _step(move: _Move, address: Address) -> int | str | None:
    """The address's step in the list that the move changed, if it leads through that list."""
    depth = len(move.old) - 1
    return address[depth] if len(address) > depth and address[:depth] == move.old[:-1] else None


def _with_step(move: _Move, address: Address, step: int | str) -> Address:
    return (*move.old[:-1], step, *address[len(move.old) :])


def _after(move: _Move, address: Address) -> Address | None:
    step, old = _step(move, address), move.old[-1]
    if isinstance(step, int):
        return None if step == old else _with_step(move, address, step - (step > int(old)))
    if step is None or not is_at_or_below(step, str(old)):
        return address
    return _with_step(move, address, move.new + step.removeprefix(str(old))) if move.new else None


def _before(move: _Move, address: Address) -> Address | None:
    """The address before the move. `None` for a new queue that has taken a path which the move left free."""
    step, old = _step(move, address), move.old[-1]
    if isinstance(step, int):
        return _with_step(move, address, step + (step >= int(old)))
    if step is not None and move.new and is_at_or_below(step, move.new):
        return _with_step(move, address, f"{old}{step.removeprefix(move.new)}")
    return None if step is not None and is_at_or_below(step, str(old)) else address
