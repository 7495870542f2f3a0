"""Why is a node still up?"""

from ..causes import Cause
from . import Reason
from .no_node import NodeBooting, NodeNotJoined


class Busy(Reason, frozen=True):
    code = "busy"
    jobs: tuple[tuple[str, int], ...]
    """Each job with its number of asks and placeholders on these nodes, the highest first."""


class PoolMin(Reason, frozen=True):
    code = "pool_min"
    pool: str
    min: int


class IdleTimer(Reason, frozen=True):
    code = "idle_timer"
    pool: str
    timeout: float
    setting: str
    """The path of the timeout; empty if it cannot be set."""
    shortest: float
    longest: float
    """How long the nodes have been idle."""


class NeededByPending(Reason, frozen=True):
    code = "needed_by_pending"
    jobs: tuple[str, ...]


class StillBooting(NodeBooting, frozen=True):
    code = "booting"


class NeverJoins(NodeNotJoined, frozen=True):
    code = "never_joins"


class Draining(Reason, frozen=True):
    code = "draining"
    cause: Cause
    asks: int
    """The asks that are still on the nodes."""


class GoesNext(Reason, frozen=True):
    """Nothing keeps the nodes up."""

    code = "goes_next"
    this_instant: bool = False
    """The playhead stands inside the instant at which they go. Otherwise they wait for the autoscaler's next pass."""


class IsHead(Reason, frozen=True):
    code = "head"
