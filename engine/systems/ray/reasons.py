"""The reasons that only Ray's autoscalers give, and the ways in which a pool loses under them."""

from ...simulation.causes import Cause
from ...simulation.reasons import Reason, Told
from ...simulation.reasons.no_node import AutoscalerOff


class Unseen(Told, frozen=True):
    code = "not_shown"


class GpuPoolSkipped(Told, frozen=True):
    code = "gpu_pool_skipped"


class AssertionFails(Told, frozen=True):
    code = "pass_fails"


class LeftOut(Told, frozen=True):
    code = "retries_left_out"


class ByLoad(Told, frozen=True):
    """It answers both why no node comes and why one stays."""

    code = "load_target"


class GroupIgnored(Reason, frozen=True):
    code = "group_ignored"


class BatchLimit(Reason, frozen=True):
    """Ray 1.0's launch limit, which no setting changes."""

    code = "launch_limit"
    pool: str
    missing: int
    limit: int


class Crashed(AutoscalerOff, frozen=True):
    failures: int


class BestFilled(Cause, frozen=True):
    asks: int
    """Those that one node takes."""


class Outscored(Cause, frozen=True):
    criterion: str
    """The first on which it differs from the winner."""
    asks: int
    scores: tuple[float, float] | None
    """Its own and the winner's, where they mean something."""


class TakesEach(Cause, frozen=True):
    """One of the bounds on how many nodes were wanted."""

    asks: int
    without_room: int
    """Those that the nodes there were, or that were on the way, had no room for."""
