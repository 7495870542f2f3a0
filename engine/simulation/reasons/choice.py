"""Why this node, this type, this many, this victim?"""

from typing import NamedTuple

from ..causes import Cause
from . import Reason
from .pending import Misfit


class Decided(Reason, frozen=True):
    """What the log itself says."""

    code = "cause"
    cause: Cause


class Rival(NamedTuple):
    names: tuple[str, ...]
    """Nodes, pools, machines or jobs that lost in the same way."""
    lost_on: Cause
    """Worded as a clause that suits one name or several: "fuller, at 80% against 20%"."""


class Contest(Reason, frozen=True):
    winner: str
    rule: Cause
    """Worded as a clause: what the winner was best at."""
    rivals: tuple[Rival, ...]


class ThisNode(Contest, frozen=True):
    code = "this_node"


class ThisType(Contest, frozen=True):
    code = "this_type"


class ThisVictim(Contest, frozen=True):
    code = "this_victim"


class ThisMany(Reason, frozen=True):
    code = "this_many"
    pool: str
    launched: int
    wanted: int
    """The pool's nodes that the pass wanted, before any launch limit."""
    bounds: tuple[Cause, ...] = ()
    """Each worded as a sentence: what else shaped the number, such as a max."""


class Unsuited(Cause, frozen=True):
    """A rival whose empty node would not hold the ask."""

    misfit: Misfit


class TooFull(Cause, frozen=True):
    """A rival that has no room for the ask."""


class AlreadyAtMax(Cause, frozen=True):
    max: int


class Stays(Cause, frozen=True):
    """A rival for removal that something keeps up."""

    reason: Reason


class Tied(Cause, frozen=True):
    """A rival that is as good, and later in the order that breaks ties."""
