"""Kueue's record of one Workload."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from ....simulation.admissible import Admissible
from ....simulation.state import JobState
from .quota_tree import Member, Pair, Usage

PodUsage = Mapping[JobState, Usage]
"""What one pod of each set takes. This also says which flavors the set has."""


class State(Enum):
    QUEUED = auto()
    """It may be set aside, and its ClusterQueue may be inactive."""
    ADMITTED = auto()
    """An elastic one may also be in its queue, for more pods."""
    EVICTED = auto()
    """It still holds its quota, as a pod group does until its pods have gone."""
    BACKOFF = auto()
    DEACTIVATED = auto()
    LOCAL_QUEUE_STOPPED = auto()
    NO_LOCAL_QUEUE = auto()
    NAMESPACE_NOT_SELECTED = auto()
    INADMISSIBLE = auto()
    """One of its jobs says why."""
    FINISHED = auto()


@dataclass(slots=True, eq=False)
class Workload:
    """Times are ticks."""

    source: Admissible
    member: Member = field(repr=False)
    """Its ClusterQueue."""
    priority: int
    created_at: int
    serial: int
    timestamp: int = 0
    """What orders it in its queue."""
    waiting_since: int = 0
    state: State = State.QUEUED
    resizes: int = 0
    breaks_limit_range: bool = False
    """It takes its turns, and fails each before any flavor is tried."""
    wanted: Mapping[JobState, int] = field(default_factory=dict)
    """The pods of each set for which it waits in its queue, beyond those admitted. Empty while it is in no queue."""
    first_flavors: Mapping[tuple[JobState, int], int] = field(default_factory=dict)
    """By pod set and resource group, where its next search for a flavor begins if that is not at the first."""
    admitted_pods: Mapping[JobState, int] = field(default_factory=dict)
    pod_usage: PodUsage = field(default_factory=dict)
    usage: Usage = field(default_factory=dict)
    admitted_at: int = 0
    victim_order: tuple[int, int, int] = (0, 0, 0)
    """The lowest priority first, and then the latest admission."""
    has_been_ready: bool = False
    """Since it was last admitted."""
    ready_deadline: int | None = None
    requeues: int = 0
    """How often its pods were not ready in time."""
    requeue_at: int | None = None
    deactivated_after: int = 0
    """How many timeouts it had, while it is deactivated for reaching the requeue limit."""
    preemptions: int = 0
    """How often it has evicted victims of late. See `Lifecycle.may_preempt`."""
    preempted_at: int = 0
    has_looped: bool = False
    next_preemption_at: int | None = None

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def order(self) -> tuple[int, int, int]:
        """The first in its queue is the least."""
        return -self.priority, self.timestamp, self.serial


def usage_of(pods: Mapping[JobState, int], pod_usage: PodUsage) -> Usage:
    """A pair of which it takes nothing is still named."""
    total: dict[Pair, int] = {}
    for job, usage in pod_usage.items():
        for pair, amount in usage.items():
            total[pair] = total.get(pair, 0) + amount * pods[job]
    return total
