"""The reasons that only Vertex AI gives."""

from ...simulation.reasons import FromNote, Reason
from ...simulation.reasons.no_node import AutoscalerOff


class ScaledByHand(AutoscalerOff, frozen=True):
    pass


class AtCeiling(Reason, frozen=True):
    """Both counts include the head."""

    code = "node_ceiling"
    created_with: int
    ceiling: int


class ResizeRefused(FromNote, frozen=True):
    code = "resize_refused"


class MaxCountsHead(FromNote, frozen=True):
    code = "merged_with_head"
