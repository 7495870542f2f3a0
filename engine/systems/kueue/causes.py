"""Why Kueue admitted or evicted a workload."""

from typing import Literal

from ...simulation.causes import Amounts, Cause, NotReadyInTime

PreemptionReason = Literal[
    "InClusterQueue", "InCohortReclamation", "InCohortFairSharing", "InCohortReclaimWhileBorrowing"
]


class FitsQuota(Cause, frozen=True):
    borrowed: Amounts
    """How much of the workload lies beyond its queue's nominal quota. Empty if none does."""
    waited: float
    """Since it was created or last evicted."""


class AlreadyAdmitted(Cause, frozen=True):
    """It was admitted before the run began."""


class Preempted(Cause, frozen=True):
    reason: PreemptionReason
    victim: str
    victim_queue: str
    victim_priority: int
    preemptor: str
    preemptor_queue: str
    preemptor_priority: int


class PreemptionLoop(Cause, frozen=True):
    """It has preempted three times in a row, and each time others took the quota. Its further tries are put off."""

    workload: str
    job: str
    queue: str


class PodsReadyTimeout(NotReadyInTime, frozen=True):
    timeout: float
    is_recovery: bool
    """Its pods had all been ready."""
    ready: int
    pods: int
    requeues: int
    """How often it has timed out, this time included."""
    backoff: float | None
    """The seconds until it is queued again. None if it has reached the requeue limit and is deactivated."""
    is_final: bool
    """Its pods are deleted for good, so nothing is left to queue again."""


class QueueStopped(Cause, frozen=True):
    """The stop policy HoldAndDrain."""

    queue: str
    local_queue: str | None
    """None if the policy is the ClusterQueue's."""


class Deactivated(Cause, frozen=True):
    """A suspend action."""


class SizeChanged(Cause, frozen=True):
    """A workload that is not elastic was resized, so a new one is queued in its place."""
