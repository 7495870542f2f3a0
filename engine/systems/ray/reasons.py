"""The reasons that only Ray gives, and why it passes over a pool or a node."""

from collections.abc import Iterable, Iterator

from ...simulation.causes import Cause
from ...simulation.reasons import FromNote, NodeReason, Reason
from ...simulation.reasons.no_node import AutoscalerOff, LaunchLimit
from ...simulation.reasons.pending import Blocker
from ...simulation.state import Node


class BeyondDemandCap(FromNote, frozen=True):
    code = "not_shown"


class GpuPoolSkipped(FromNote, frozen=True):
    code = "gpu_pool_skipped"


class AssertionFails(FromNote, frozen=True):
    code = "pass_fails"


class RetriesNotSimulated(FromNote, frozen=True):
    code = "retries_left_out"


class ByLoad(FromNote, frozen=True):
    """It answers both why no node comes and why one stays."""

    code = "load_target"


class GroupIgnored(Reason, frozen=True):
    code = "group_ignored"


class UpscalingLimit(LaunchLimit, frozen=True):
    held: int
    """Nodes that it wants and has not launched."""
    limit: int
    speed: float
    running: int
    at_once: bool
    """Whether the limit is on the nodes that boot at once, or else on the launches in a pass."""
    overall: bool = False
    """The limit is that on all pools together, which the speed has no part in."""


class BatchLimit(Reason, frozen=True):
    """Ray 1.0's launch limit, which no setting changes."""

    code = "launch_limit"
    pool: str
    missing: int
    limit: int


class Crashed(AutoscalerOff, frozen=True):
    failures: int


class StoredResult(Reason, frozen=True):
    code = "stored_result"
    jobs: tuple[str, ...]


class StandingRequest(Reason, frozen=True):
    code = "standing_request"
    bundles: int


def stored_results(nodes: Iterable[Node]) -> Iterator[NodeReason]:
    if holding := [node for node in nodes if node.results]:
        jobs = {job.spec.name for node in holding for job in node.results}
        yield NodeReason(holding, StoredResult(tuple(sorted(jobs))))


class BestFilled(Cause, frozen=True):
    asks: int
    """The asks that one node holds."""


class Outscored(Cause, frozen=True):
    criterion: str
    """The first criterion on which it differs from the winner."""
    asks: int
    scores: tuple[float, float] | None
    """Its own and the winner's, where they mean something."""


class AsksPerNode(Cause, frozen=True):
    """One of the bounds on how many nodes were wanted."""

    asks: int
    without_room: int
    """The asks that had no room on the nodes that were up or on the way."""


# Ray's scheduler


class ShapesUnreported(Reason, frozen=True):
    code = "not_shown"
    most: int


class GroupNotReady(Blocker, frozen=True):
    code = "group_not_ready"
    rank = 50
    group: str
    is_submitted: bool


class BundlesFull(Blocker, frozen=True):
    code = "bundles_full"
    rank = 55
    group: str
    bundles: int
    """Those on nodes that take the task."""
    tasks: int


class BundleKeepsCpus(Blocker, frozen=True):
    """For nested tasks outside the placement group in which their parent waits."""

    code = "bundle_keeps_cpus"
    rank = 95
    parent: str
    group: str


class BestScore(Cause, frozen=True):
    score: float
    is_submitter: bool
    drawn_from: int
    """How many of the best nodes the pick was random among."""


class WorseScore(Cause, frozen=True):
    score: float


class LostTheDraw(Cause, frozen=True):
    pass


class SavedForGpuWork(Cause, frozen=True):
    pass


class MostRoomLeft(Cause, frozen=True):
    strategy: str


class NoMoreRoomLeft(Cause, frozen=True):
    pass
