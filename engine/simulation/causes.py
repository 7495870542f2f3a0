"""Why something happened, as data. Each system adds causes of its own, with the sentences for them.

Causes use the scenario's terms: names, seconds, cores and bytes.
"""

from typing import ClassVar

from msgspec import Struct

Amounts = tuple[tuple[str, float], ...]


class Cause(Struct, frozen=True):
    """There are hundreds of kinds. As dataclasses, defining them would take a fifth of a short run."""

    recurs: ClassVar[bool] = False
    """For the loss of a node: whether the node that replaces it can be lost the same way, for ever."""


class AtStart(Cause, frozen=True):
    """The node is one of the scenario's initial nodes."""


class Resized(Cause, frozen=True):
    """A `scale` action."""

    to: int


class BelowMin(Cause, frozen=True):
    """An autoscaler launched the node to make up its pool's minimum."""

    min: int


class NodeFailed(Cause, frozen=True):
    """A `fail_node` action."""


class NoSuchNode(Cause, frozen=True):
    """An action named a node that was not up."""

    node: str


class NoMachines(Cause, frozen=True):
    """The cloud refused a launch."""

    pool: str
    instance_type: str
    spot: bool
    count: int


class WillNotJoin(Cause, frozen=True):
    pool: str
    count: int


class InterruptionNotice(Cause, frozen=True):
    node: str
    pool: str
    seconds: float


class Reclaimed(Cause, frozen=True):
    """A spot interruption."""

    recurs = True


class AutoscalerResumed(Cause, frozen=True):
    pass


class SchedulerRestarted(Cause, frozen=True):
    """Its queues' usage counters are correct again."""


class ReleaseLost(Cause, frozen=True):
    """The counters of these queues still hold an ask that has ended."""

    job: str
    queues: tuple[str, ...]
    """The leaf first."""
    count: int = 1


class ApplicationStopped(Cause, frozen=True, kw_only=True):
    """Every ask of one submission stops, because a job that stops as a whole lost one, or as a subclass says."""

    application: str
    job: str
    restarts: bool
    finished: tuple[tuple[str, float], ...] = ()
    """The seconds of work that each job's completed asks lose."""
    checkpointed: bool = False
    """Whether a checkpoint keeps some of its work."""


class DriverLost(ApplicationStopped, frozen=True):
    pass


class RendezvousTimedOut(ApplicationStopped, frozen=True):
    running: int
    ranks: int
    timeout: float
    backoff: float
    """The seconds until it is submitted again."""


class RanksWaiting(Cause, frozen=True):
    application: str
    job: str
    running: int
    ranks: int


class RanksJoined(Cause, frozen=True):
    application: str
    job: str
    ranks: int
    waited: float


class AlreadyRunning(Cause, frozen=True):
    """The job's `running_on` puts the pod there."""


class BoundByName(Cause, frozen=True):
    """The job's `node_name` puts the pod there."""


class StartedWithNode(Cause, frozen=True):
    """A DaemonSet's pod on a node that has just joined."""


class StartedUp(Cause, frozen=True):
    job: str
    count: int = 1


class PodsTerminating(Cause, frozen=True):
    """Their grace period has begun, and no preemption is the cause."""

    job: str
    grace_period: float
    count: int = 1


class PodsNotCreated(Cause, frozen=True):
    job: str
    reason: Cause


class NotReadyInTime(Cause, frozen=True):
    """Admission evicts a workload whose pods are not all ready. Those that had started did so in vain."""


class JobFailed(Cause, frozen=True):
    job: str
    application: str
    failures: int
    backoff_limit: int | None
    """None if its pod failure policy is the cause."""


class Observed(Cause, frozen=True):
    """It happened in a real cluster."""

    why: str
    """As much as the recording shows, to follow "because"."""


class ClusterSays(Cause, frozen=True):
    """A real cluster's own message on a job's pods."""

    job: str
    message: str


class GapBegan(Cause, frozen=True):
    why: str


class GapEnded(Cause, frozen=True):
    seconds: float
