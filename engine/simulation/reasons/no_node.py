"""Why has no node been added for a pending ask?"""

from ..causes import Amounts
from ..state import Node
from . import Reason


class CountsOn(Reason, frozen=True):
    """An autoscaler's plan puts the asks on these nodes, which are ready or booting.

    It is never an answer itself: it becomes one of the next four, depending on the real state of the nodes.
    """

    nodes: tuple[Node, ...]


class NodeBooting(Reason, frozen=True):
    code = "node_booting"
    pools: tuple[str, ...]
    nodes: int
    first_at: float
    last_at: float


class NodeNotJoined(Reason, frozen=True):
    code = "node_not_joined"
    pools: tuple[str, ...]
    nodes: int
    launched_at: float


class OverheadMisjudged(Reason, frozen=True):
    code = "overhead_misjudged"
    pool: str
    expected: Amounts
    real: Amounts


class SeesRoom(Reason, frozen=True):
    """The autoscaler counts on room that the scheduler will not give these asks."""

    code = "sees_room"
    pools: tuple[str, ...]
    nodes: int


class NextPass(Reason, frozen=True):
    """Nothing stands in the way of a launch. If a fault does, this becomes `NoCapacity` or `DemandLate`."""

    code = "next_pass"
    pools: tuple[str, ...]


class NoCapacity(Reason, frozen=True):
    code = "no_capacity"
    pools: tuple[str, ...]
    refused_at: float


class DemandLate(Reason, frozen=True):
    code = "demand_late"
    lag: float


class LaunchLimit(Reason, frozen=True):
    """A pool's launches are rationed. Each autoscaler's subclass says how."""

    code = "launch_limit"
    pool: str


class PoolMax(Reason, frozen=True):
    code = "pool_max"
    limits: tuple[tuple[str, int], ...]
    """Each pool that would hold the ask and is at its max, counting the nodes that are on the way."""
    whole_group: bool = False
    """The max would be reached before the whole placement group had room, so no node is added for it."""


class ClusterMax(Reason, frozen=True):
    code = "cluster_max"
    max: int
    pools: tuple[str, ...]
    """The pools that would hold the ask."""
    whole_group: bool = False


class NoPoolFits(Reason, frozen=True):
    """In the autoscaler's view. If it has misjudged a node's overhead, it becomes `OverheadMisjudged`."""

    code = "no_pool_fits"


class AutoscalerOff(Reason, frozen=True):
    """There is no autoscaler. This also answers why a node is still up."""

    code = "autoscaler_off"


class AutoscalerStopped(AutoscalerOff, frozen=True):
    back_at: float | None


class DaemonSetPod(Reason, frozen=True):
    code = "daemon_set_pod"


class HeldByAdmission(Reason, frozen=True):
    code = "not_admitted"
