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
class LoadTarget(Cause):
    """Ray 1.0's only reason beside the min."""

    nodes_in_use: float
    fraction: float
    target: int


@dataclass(frozen=True, slots=True)
class LeftQueue(Cause):
    """The cause of every launch by v2."""

    reason: Cause
    """One of those above, as things stood when the node was queued."""
    waited: float
    limit: int | None
    """The pool's launches in this pass, if more of its nodes stay queued."""


@dataclass(frozen=True, slots=True)
class WithinLimit(Cause):
    """The cause of every launch by the releases before v2."""

    reason: Cause
    limit: int | None
    """Given if it held nodes back, or would have."""
    booting: int = 0
    """Those that count against the limit already."""
    exempt: bool = False


@dataclass(frozen=True, slots=True)
class IdleTooLong(Cause):
    timeout: float


@dataclass(frozen=True, slots=True)
class LookedIdle(IdleTooLong):
    """To 1.0 or 1.3, although it held asks."""

    asks: int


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
    """In a run with no duration, a pool whose nodes boot too slowly is not launched again."""

    pool: str


@dataclass(frozen=True, slots=True)
class CirclesLeftOut(Cause):
    """In a run with no duration, nodes that are removed and launched again to no purpose are left out."""

    pool: str
    rounds: int


@dataclass(frozen=True, slots=True)
class SpeedReadAs(Cause):
    given: float | None
    speed: float
    target: float | None
    """The target utilisation, if the speed comes from that."""


@dataclass(frozen=True, slots=True)
class HeldByBootingLimit(Cause):
    pool: str
    held: int
    limit: int
    always_allowed: int
    speed: float
    running: int


@dataclass(frozen=True, slots=True)
class DemandCapped(Cause):
    pending: int
    seen: int


@dataclass(frozen=True, slots=True)
class RequestPartlyMet(Cause):
    bundles: int
    without_room: int


@dataclass(frozen=True, slots=True)
class SelectorIgnored(Cause):
    job: str


@dataclass(frozen=True, slots=True)
class GpuPoolPassedOver(Cause):
    pool: str
    asks: int


@dataclass(frozen=True, slots=True)
class PassFailed(Cause):
    """Ray 1.3 fails an assertion over a STRICT_SPREAD group."""

    job: str
    bundles: int
    without_room: int


@dataclass(frozen=True, slots=True)
class GaveUp(Cause):
    failures: int


@dataclass(frozen=True, slots=True)
class KeptForTarget(Cause):
    idle: int
    target: LoadTarget


@dataclass(frozen=True, slots=True)
class QueueAddsNothing(Cause):
    pending: int
    target: LoadTarget


@dataclass(frozen=True, slots=True)
class LoadAboveMax(Cause):
    wanted: int
    max: int


@dataclass(frozen=True, slots=True)
class LoadOnly(Cause):
    """Ray 1.0 takes no notice of it."""

    group: str | None
    """None for the standing request."""
