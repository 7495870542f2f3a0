"""Why Ray placed a task, or why its autoscaler added or removed a node, or did not."""

from ...scenario.model.workload import Strategy
from ...simulation.causes import Cause


class ForRequest(Cause, frozen=True):
    bundles: int


class ForGroup(Cause, frozen=True):
    job: str
    bundles: int


class ForAsks(Cause, frozen=True):
    pending: int


class LoadTarget(Cause, frozen=True):
    """Ray 1.0's only reason beside the min."""

    nodes_in_use: float
    fraction: float
    target: int


class LaunchedFromQueue(Cause, frozen=True):
    """The cause of every launch by v2."""

    reason: Cause
    """One of the causes above, as things stood when the node was queued."""
    waited: float
    limit: int | None
    """The pool's launches in this pass, if more of its nodes stay queued."""


class WithinLimit(Cause, frozen=True):
    """The cause of every launch by the releases before v2."""

    reason: Cause
    limit: int | None
    """Set if the launch limit held nodes back, or would have."""
    booting: int = 0
    """The nodes that count against the limit already."""
    exempt: bool = False


class IdleTooLong(Cause, frozen=True):
    timeout: float


class LookedIdle(IdleTooLong, frozen=True):
    """Ray 1.0 or 1.3 took the node for idle, although asks were running on it."""

    asks: int


class AbovePoolMax(Cause, frozen=True):
    max: int


class AboveClusterMax(Cause, frozen=True):
    max: int


class NeverJoined(Cause, frozen=True):
    allowed: float


# Notes on what the autoscaler did not do


class FitsNoPool(Cause, frozen=True):
    job: str
    resources: tuple[tuple[str, float], ...]
    """For a STRICT_PACK group, the sum of its bundles."""
    selector: tuple[tuple[str, str], ...]


class PoolAtMax(Cause, frozen=True):
    pool: str
    max: int
    asks: int
    """The asks that would have no room even with every queued and booting node up."""


class ClusterAtMax(Cause, frozen=True):
    max: int
    asks: int


class GroupTooLarge(Cause, frozen=True):
    job: str
    bundles: int
    without_room: int


class RequestTooLarge(Cause, frozen=True):
    bundles: int
    without_room: int


class HeldByLaunchLimit(Cause, frozen=True):
    pool: str
    queued: int
    allowance: int
    """What the upscaling speed allows the pool in a pass."""
    overall: int
    """The most launches in a pass over all pools."""


class RetriesLeftOut(Cause, frozen=True):
    """In a run with no duration, a pool whose nodes boot too slowly is not launched again."""

    pool: str


class RelaunchLoopLeftOut(Cause, frozen=True):
    """In a run with no duration, nodes that are removed and launched again to no purpose are left out."""

    pool: str
    rounds: int


class SpeedReadAs(Cause, frozen=True):
    given: float | None
    speed: float
    target: float | None
    """The target utilisation, if the speed comes from that."""


class HeldByBootingLimit(Cause, frozen=True):
    pool: str
    held: int
    limit: int
    always_allowed: int
    speed: float
    running: int


class DemandCapped(Cause, frozen=True):
    pending: int
    seen: int


class RequestPartlyMet(Cause, frozen=True):
    bundles: int
    without_room: int


class SelectorIgnored(Cause, frozen=True):
    job: str


class GpuPoolPassedOver(Cause, frozen=True):
    pool: str
    asks: int


class PassFailed(Cause, frozen=True):
    """Ray 1.3 fails an assertion over a STRICT_SPREAD group."""

    job: str
    bundles: int
    without_room: int


class AutoscalerExited(Cause, frozen=True):
    failures: int


class KeptForTarget(Cause, frozen=True):
    idle: int
    target: LoadTarget


class QueueAddsNothing(Cause, frozen=True):
    pending: int
    target: LoadTarget


class LoadAboveMax(Cause, frozen=True):
    wanted: int
    max: int


class LoadOnly(Cause, frozen=True):
    """Ray 1.0 ignores placement groups and request_resources()."""

    group: str | None
    """None for request_resources()."""


# Ray's scheduler


class HadRoom(Cause, frozen=True):
    resources: tuple[tuple[str, float], ...]
    borrows_gpu_node: bool
    """The ask needs no GPU, but only nodes with GPUs had room."""


class GroupHadRoom(Cause, frozen=True):
    strategy: Strategy
    bundles: int


class SplitGpuRefused(Cause, frozen=True):
    """More than one GPU, but not a whole number of them."""

    job: str
    gpus: float


class NodeHasCpus(Cause, frozen=True):
    """An actor that uses no CPU while it runs was placed although none was free."""


class BundleHadRoom(Cause, frozen=True):
    group: str


class GroupRemoved(Cause, frozen=True):
    job: str
