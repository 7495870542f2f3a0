"""The reasons that only Vertex AI gives."""

from dataclasses import dataclass

from ...simulation.reasons import Reason, Told
from ...simulation.reasons.no_node import AutoscalerOff


@dataclass(frozen=True, slots=True)
class ScaledByHand(AutoscalerOff):
    pass


@dataclass(frozen=True, slots=True)
class AtCeiling(Reason):
    """Both counts include the head."""

    code = "node_ceiling"
    created_with: int
    ceiling: int


@dataclass(frozen=True, slots=True)
class ResizeRefused(Told):
    code = "resize_refused"


@dataclass(frozen=True, slots=True)
class HeadCounts(Told):
    code = "merged_with_head"
