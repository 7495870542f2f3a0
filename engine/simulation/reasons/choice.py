"""Why was this node, node type, number of nodes or victim chosen?"""

from typing import NamedTuple

from ..causes import Cause
from . import Reason
from .pending import Misfit


class LoggedCause(Reason, frozen=True):
    """The cause that the event log records."""

    code = "cause"
    cause: Cause


class RejectedCandidate(NamedTuple):
    names: tuple[str, ...]
    """Nodes, pools, machines or jobs that lost in the same way."""
    lost_on: Cause


class Selection(Reason, frozen=True):
    winner: str
    rule: Cause
    """What the winner was best at."""
    rivals: tuple[RejectedCandidate, ...]


class ThisNode(Selection, frozen=True):
    code = "this_node"


class ThisType(Selection, frozen=True):
    code = "this_type"


class ThisVictim(Selection, frozen=True):
    code = "this_victim"


class ThisMany(Reason, frozen=True):
    code = "this_many"
    pool: str
    launched: int
    wanted: int
    """The pool's nodes that the pass wanted, before any launch limit."""
    bounds: tuple[Cause, ...] = ()
    """Notes or reasons on what else decided the number, such as a maximum."""


class Unsuited(Cause, frozen=True):
    """The candidate could not hold the ask even if it were empty."""

    misfit: Misfit


class TooFull(Cause, frozen=True):
    """The candidate has no room for the ask."""


class AlreadyAtMax(Cause, frozen=True):
    max: int


class KeptUp(Cause, frozen=True):
    """The candidate for removal has a reason to stay up."""

    reason: Reason


class Tied(Cause, frozen=True):
    """The candidate is equally good, but later in the order that breaks ties."""
