"""Cluster Autoscaler's own answers to "why?"."""

from dataclasses import dataclass

from ...scenario.cluster_autoscaler import Expander
from ...simulation.causes import Cause
from ...simulation.reasons import Reason
from ...simulation.reasons.no_node import AutoscalerOff
from ...simulation.reasons.still_up import IdleTimer


@dataclass(frozen=True, slots=True)
class PoolResting(Reason):
    """Its last nodes took too long to boot."""

    code = "pool_resting"
    pool: str
    allowed: float
    until: float | None
    """None once a run with no duration has stopped retrying."""


@dataclass(frozen=True, slots=True)
class RestingAfterRefusal(Reason):
    code = "no_capacity"
    pools: tuple[str, ...]
    refused_at: float
    until: float


@dataclass(frozen=True, slots=True)
class ScaleUpLimit(Reason):
    code = "launch_limit"
    limit: int


@dataclass(frozen=True, slots=True)
class IsExpendable(Reason):
    code = "expendable"
    priority: int
    cutoff: int


@dataclass(frozen=True, slots=True)
class ExpendableRoom(Reason):
    code = "expendable_room"
    cutoff: int


@dataclass(frozen=True, slots=True)
class ScaleDownOff(AutoscalerOff):
    pass


@dataclass(frozen=True, slots=True)
class AboveThreshold(Reason):
    code = "above_threshold"
    resource: str
    threshold: float
    least: float
    most: float
    """The shares of it that are asked for on these nodes."""


@dataclass(frozen=True, slots=True)
class UnneededTimer(IdleTimer):
    """A node can be unneeded without being idle."""


@dataclass(frozen=True, slots=True)
class ScaleDownDelay(Reason):
    code = "scale_down_delay"
    after: str
    delay: float
    until: float

    @property
    def setting(self) -> str:
        return f"autoscaler.scale_down_delay_after_{self.after}"


@dataclass(frozen=True, slots=True)
class RemovalLimit(Reason):
    code = "removal_limit"
    nodes: int
    drains: int


@dataclass(frozen=True, slots=True)
class BestBy(Cause):
    expander: Expander | None
    """None if no other pool could help."""


@dataclass(frozen=True, slots=True)
class LostBy(Cause):
    expander: Expander
    score: float
    best: float
    """The lowest wins."""


@dataclass(frozen=True, slots=True)
class WasResting(Cause):
    pass
