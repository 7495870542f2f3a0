"""Why this node, this type, this many, this victim?"""

from dataclasses import dataclass
from typing import NamedTuple

from ..causes import Cause
from . import Reason
from .pending import Misfit


@dataclass(frozen=True, slots=True)
class Decided(Reason):
    """What the log itself says."""

    code = "cause"
    cause: Cause


class Rival(NamedTuple):
    names: tuple[str, ...]
    """Nodes, pools, machines or jobs that lost in the same way."""
    lost_on: Cause
    """Worded as a clause that suits one name or several: "fuller, at 80% against 20%"."""


@dataclass(frozen=True, slots=True)
class Contest(Reason):
    winner: str
    rule: Cause
    """Worded as a clause: what the winner was best at."""
    rivals: tuple[Rival, ...]


@dataclass(frozen=True, slots=True)
class ThisNode(Contest):
    code = "this_node"


@dataclass(frozen=True, slots=True)
class ThisType(Contest):
    code = "this_type"


@dataclass(frozen=True, slots=True)
class ThisVictim(Contest):
    code = "this_victim"


@dataclass(frozen=True, slots=True)
class ThisMany(Reason):
    code = "this_many"
    pool: str
    launched: int
    wanted: int
    """The pool's nodes that the pass wanted, before any launch limit."""
    bounds: tuple[Cause, ...] = ()
    """Each worded as a sentence: what else shaped the number, such as a max."""


@dataclass(frozen=True, slots=True)
class Unsuited(Cause):
    """A rival whose empty node would not hold the ask."""

    misfit: Misfit


@dataclass(frozen=True, slots=True)
class TooFull(Cause):
    """A rival that has no room for the ask."""


@dataclass(frozen=True, slots=True)
class AlreadyAtMax(Cause):
    max: int


@dataclass(frozen=True, slots=True)
class Stays(Cause):
    """A rival for removal that something keeps up."""

    reason: Reason


@dataclass(frozen=True, slots=True)
class Tied(Cause):
    """A rival that is as good, and later in the order that breaks ties."""
