"""Why is it still up?"""

from dataclasses import dataclass

from ..causes import Cause
from . import Reason
from .no_node import NodeBooting, NodeNotJoined


@dataclass(frozen=True, slots=True)
class Busy(Reason):
    code = "busy"
    jobs: tuple[tuple[str, int], ...]
    """With their asks and placeholders on these nodes, the most first."""


@dataclass(frozen=True, slots=True)
class PoolMin(Reason):
    code = "pool_min"
    pool: str
    min: int


@dataclass(frozen=True, slots=True)
class IdleTimer(Reason):
    code = "idle_timer"
    pool: str
    timeout: float
    setting: str
    """The path of the timeout; empty if it cannot be set."""
    shortest: float
    longest: float
    """How long the nodes have been idle."""


@dataclass(frozen=True, slots=True)
class StoredResult(Reason):
    code = "stored_result"
    jobs: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class StandingRequest(Reason):
    code = "standing_request"
    bundles: int


@dataclass(frozen=True, slots=True)
class NeededByPending(Reason):
    code = "needed_by_pending"
    jobs: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class StillBooting(NodeBooting):
    code = "booting"


@dataclass(frozen=True, slots=True)
class NeverJoins(NodeNotJoined):
    code = "never_joins"


@dataclass(frozen=True, slots=True)
class Draining(Reason):
    code = "draining"
    cause: Cause
    asks: int
    """Those that have yet to leave."""


@dataclass(frozen=True, slots=True)
class GoesNext(Reason):
    """Nothing holds the nodes."""

    code = "goes_next"
    this_instant: bool = False
    """The playhead stands inside the instant at which they go. Otherwise they wait for the autoscaler's next pass."""


@dataclass(frozen=True, slots=True)
class IsHead(Reason):
    code = "head"
