"""Why Ray's autoscaler added or removed a node, or did not."""

from dataclasses import dataclass

from ...simulation.causes import Cause


@dataclass(frozen=True, slots=True)
class BelowMin(Cause):
    min: int


@dataclass(frozen=True, slots=True)
class ForRequest(Cause):
    bundles: int


@dataclass(frozen=True, slots=True)
class ForGroup(Cause):
    job: str
    bundles: int


@dataclass(frozen=True, slots=True)
class ForAsks(Cause):
    pending: int


@dataclass(frozen=True, slots=True)
class LeftQueue(Cause):
    """The cause of every launch."""

    reason: Cause
    """One of the four above, as things stood when the node was queued."""
    waited: float
    limit: int | None
    """The pool's launches in this pass, if more of its nodes stay queued."""


@dataclass(frozen=True, slots=True)
class IdleTooLong(Cause):
    timeout: float


@dataclass(frozen=True, slots=True)
class AbovePoolMax(Cause):
    max: int


@dataclass(frozen=True, slots=True)
class AboveClusterMax(Cause):
    max: int


@dataclass(frozen=True, slots=True)
class NeverJoined(Cause):
    allowed: float


# The rest are notes.


@dataclass(frozen=True, slots=True)
class FitsNoPool(Cause):
    job: str
    resources: tuple[tuple[str, float], ...]
    """For a STRICT_PACK group, the sum of its bundles."""
    selector: tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class PoolAtMax(Cause):
    pool: str
    max: int
    asks: int
    """Those that would have no room even with every queued and booting node up."""


@dataclass(frozen=True, slots=True)
class ClusterAtMax(Cause):
    max: int
    asks: int


@dataclass(frozen=True, slots=True)
class GroupTooLarge(Cause):
    job: str
    bundles: int
    without_room: int


@dataclass(frozen=True, slots=True)
class RequestTooLarge(Cause):
    bundles: int
    without_room: int


@dataclass(frozen=True, slots=True)
class HeldByLaunchLimit(Cause):
    pool: str
    queued: int
    allowance: int
    """What the upscaling speed allows the pool in a pass."""
    overall: int
    """The most launches in a pass over all pools."""


@dataclass(frozen=True, slots=True)
class RetriesLeftOut(Cause):
    """In a run with no duration, a pool whose nodes never join is not launched again."""

    pool: str
