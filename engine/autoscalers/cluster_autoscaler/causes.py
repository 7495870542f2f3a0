"""Why Cluster Autoscaler added or removed a node, or did not."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal

from ...scenario.cluster_autoscaler import Expander
from ...simulation.causes import Cause


@dataclass(frozen=True, slots=True)
class Limit:
    """What stops a pool from growing further."""

    kind: Literal["pool_max", "cluster_max", "launch_limit"]
    nodes: int


@dataclass(frozen=True, slots=True)
class Unschedulable(Cause):
    """Pending asks fit on no node that is ready or booting."""

    asks: int
    helped: int
    """Those that the new nodes will hold."""
    expander: Expander | None
    """The one that settled the choice; None if no other pool could help."""
    passed_over: tuple[str, ...]
    limit: Limit | None
    """Set if the pool would have grown further without it."""


@dataclass(frozen=True, slots=True)
class BelowMin(Cause):
    min: int


@dataclass(frozen=True, slots=True)
class NeverReady(Cause):
    """The node was still booting when its time ran out."""

    allowed: float


@dataclass(frozen=True, slots=True)
class Empty(Cause):
    unneeded_time: float
    expendable: int
    """The expendable asks that go down with it."""


@dataclass(frozen=True, slots=True)
class Underused(Cause):
    unneeded_time: float
    resource: str | None
    """The one that it is judged by; None if it has no CPU, memory or GPU."""
    share: float
    threshold: float
    asks: int


@dataclass(frozen=True, slots=True)
class BackingOff(Cause):
    pool: str
    rest: float
    no_capacity: bool = False


@dataclass(frozen=True, slots=True)
class PoolsAtMax(Cause):
    """Every pool that could hold these asks is at its max."""

    asks: int
    pools: tuple[tuple[str, int], ...]


@dataclass(frozen=True, slots=True)
class ClusterAtMax(Cause):
    asks: int
    max: int


@dataclass(frozen=True, slots=True)
class FitsNoPool(Cause):
    job: str
    whole_group: bool
    """It is a STRICT_PACK group, whose bundles need one node between them."""


@dataclass(frozen=True, slots=True)
class Expendable(Cause):
    """The job's pending asks buy no node."""

    job: str
    priority: int
    cutoff: int


@dataclass(frozen=True, slots=True)
class RoomHeldByExpendable(Cause):
    """Pending asks buy no node because they would fit if expendable ones made way."""

    cutoff: int


@dataclass(frozen=True, slots=True)
class ScaleDownHeld(Cause):
    """Nodes have been unneeded for long enough, but the cluster changed size too recently."""

    nodes: int
    after: Literal["add", "delete"]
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
