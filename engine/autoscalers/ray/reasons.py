"""The reasons that only Ray's autoscalers give, and the ways in which a pool loses under them."""

from dataclasses import dataclass

from ...simulation.causes import Cause
from ...simulation.reasons import Reason, Told
from ...simulation.reasons.no_node import AutoscalerOff


@dataclass(frozen=True, slots=True)
class Unseen(Told):
    code = "not_shown"


@dataclass(frozen=True, slots=True)
class GpuPoolSkipped(Told):
    code = "gpu_pool_skipped"


@dataclass(frozen=True, slots=True)
class AssertionFails(Told):
    code = "pass_fails"


@dataclass(frozen=True, slots=True)
class LeftOut(Told):
    code = "retries_left_out"


@dataclass(frozen=True, slots=True)
class ByLoad(Told):
    """It answers both why no node comes and why one stays."""

    code = "load_target"


@dataclass(frozen=True, slots=True)
class GroupIgnored(Reason):
    code = "group_ignored"


@dataclass(frozen=True, slots=True)
class BatchLimit(Reason):
    """Ray 1.0's launch limit, which no setting changes."""

    code = "launch_limit"
    pool: str
    missing: int
    limit: int


@dataclass(frozen=True, slots=True)
class Crashed(AutoscalerOff):
    failures: int


@dataclass(frozen=True, slots=True)
class BestFilled(Cause):
    asks: int
    """Those that one node takes."""


@dataclass(frozen=True, slots=True)
class Outscored(Cause):
    criterion: str
    """The first on which it differs from the winner."""
    asks: int
    scores: tuple[float, float] | None
    """Its own and the winner's, where they mean something."""


@dataclass(frozen=True, slots=True)
class TakesEach(Cause):
    """One of the bounds on how many nodes were wanted."""

    asks: int
    without_room: int
    """Those that the nodes there were, or that were on the way, had no room for."""
