"""Why has no node come for it?"""

from dataclasses import dataclass

from ..causes import Amounts
from ..state import Node
from . import Reason


@dataclass(frozen=True, slots=True)
class CountsOn(Reason):
    """An autoscaler's plan puts the asks on these nodes, which are ready or booting.

    It is never an answer itself: it becomes one of the next four, by what is true of the nodes.
    """

    nodes: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class NodeBooting(Reason):
    code = "node_booting"
    pools: tuple[str, ...]
    nodes: int
    first_at: float
    last_at: float


@dataclass(frozen=True, slots=True)
class NodeNotJoined(Reason):
    code = "node_not_joined"
    pools: tuple[str, ...]
    nodes: int
    launched_at: float


@dataclass(frozen=True, slots=True)
class OverheadMisjudged(Reason):
    code = "overhead_misjudged"
    pool: str
    reckoned: Amounts
    real: Amounts


@dataclass(frozen=True, slots=True)
class SeesRoom(Reason):
    """The autoscaler counts on room that the scheduler will not give these asks."""

    code = "sees_room"
    pools: tuple[str, ...]
    nodes: int


@dataclass(frozen=True, slots=True)
class NextPass(Reason):
    """Nothing stands in the way of a launch. Where a fault does, it becomes `NoCapacity` or `DemandLate`."""

    code = "next_pass"
    pools: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class NoCapacity(Reason):
    code = "no_capacity"
    pools: tuple[str, ...]
    refused_at: float


@dataclass(frozen=True, slots=True)
class DemandLate(Reason):
    code = "demand_late"
    lag: float


@dataclass(frozen=True, slots=True)
class LaunchLimit(Reason):
    code = "launch_limit"
    pool: str
    held: int
    """Nodes that it wants and has not launched."""
    limit: int
    speed: float
    running: int
    at_once: bool
    """Whether the limit is on the nodes that boot at once, or else on the launches in a pass."""
    overall: bool = False
    """The limit is that on all pools together, which the speed has no part in."""


@dataclass(frozen=True, slots=True)
class PoolMax(Reason):
    code = "pool_max"
    limits: tuple[tuple[str, int], ...]
    """Each pool that would hold the ask and is at its max, counting the nodes that are on the way."""
    whole_group: bool = False
    """The max would be reached before the whole placement group had room, so no node is added for it."""


@dataclass(frozen=True, slots=True)
class ClusterMax(Reason):
    code = "cluster_max"
    max: int
    pools: tuple[str, ...]
    """Those that would hold the ask."""
    whole_group: bool = False


@dataclass(frozen=True, slots=True)
class NoPoolFits(Reason):
    """As the autoscaler reckons. Where a misjudged overhead is to blame, it becomes `OverheadMisjudged`."""

    code = "no_pool_fits"


@dataclass(frozen=True, slots=True)
class AutoscalerOff(Reason):
    """There is none. It also answers why a node is still up."""

    code = "autoscaler_off"


@dataclass(frozen=True, slots=True)
class AutoscalerStopped(AutoscalerOff):
    back_at: float | None
