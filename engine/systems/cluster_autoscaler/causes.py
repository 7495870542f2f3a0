"""Why Cluster Autoscaler added or removed a node, or did not."""

from collections.abc import Hashable
from typing import Literal

from msgspec import Struct

from ...simulation.causes import Cause
from .settings import Expander


class Limit(Struct, frozen=True):
    """What stops a pool from growing further."""

    kind: Literal["pool_max", "cluster_max", "launch_limit"]
    nodes: int


class Unschedulable(Cause, frozen=True):
    """Pending asks fit on no node that is ready or booting."""

    asks: int
    helped: int
    """The asks that the new nodes will hold."""
    expander: Expander | None
    """The expander that settled the choice. None if no other pool could help."""
    passed_over: tuple[str, ...]
    limit: Limit | None
    """Set if the pool would have grown further without it."""
    shared_with: tuple[str, ...] = ()
    """The similar pools that grow in the same scale-up."""


class NeverReady(Cause, frozen=True):
    """The node was still booting when its time ran out."""

    allowed: float


class Empty(Cause, frozen=True):
    unneeded_time: float
    expendable: int
    """The expendable asks that are deleted with it."""


class Underused(Cause, frozen=True):
    unneeded_time: float
    resource: str | None
    """The resource that decides its utilisation. None if it has no CPU, memory or GPU."""
    share: float
    threshold: float
    asks: int


class DrainFailed(Cause, frozen=True):
    """A disruption budget refused to evict a pod of the job for too long."""

    node: str
    job: str
    allowed: float


class BackingOff(Cause, frozen=True):
    pool: str
    backoff: float
    no_capacity: bool = False


class PoolsAtMax(Cause, frozen=True):
    """Every pool that could hold these asks is at its max."""

    asks: int
    pools: tuple[tuple[str, int], ...]


class ClusterAtMax(Cause, frozen=True):
    asks: int
    max: int


class FitsNoPool(Cause, frozen=True):
    job: str
    whole_group: bool
    """It is a STRICT_PACK group, whose bundles need one node between them."""


class Expendable(Cause, frozen=True):
    """The job's pending asks cause no scale-up."""

    job: str
    priority: int
    cutoff: int


class RoomHeldByExpendable(Cause, frozen=True):
    """Pending asks cause no scale-up, because they would fit if expendable ones made way."""

    cutoff: int


class ScaleDownHeld(Cause, frozen=True):
    """Nodes have been unneeded for long enough, but the cluster changed size too recently."""

    nodes: int
    after: Literal["add", "delete", "failure"]
    delay: float
    until: float


def fact_of(cause: Cause) -> Hashable:
    """A cause without the counts and times that change from pass to pass."""
    match cause:
        case PoolsAtMax():
            return cause.pools
        case ClusterAtMax() | ScaleDownHeld():
            return type(cause).__name__
    return cause
