"""The event log's entries. With its scenario, the log is all that is needed to show any moment of a run.

Times are ticks. Nothing that an event holds refers back to it, so the garbage collector need not track them.
"""

from collections.abc import Mapping, Sequence
from enum import Enum
from typing import NamedTuple

from msgspec import Struct

from ..scenario.model.actions import Action
from ..scenario.model.pool_machines import Machine
from .causes import Cause


class Outcome(Enum):
    COMPLETED = "completed"
    PREEMPTED = "preempted"
    EVICTED = "evicted"
    """Its node was drained, removed or failed."""
    CANCELLED = "cancelled"
    """Its job was cancelled or failed, or its controller no longer wants it."""
    REJECTED = "rejected"
    """Its application was rejected, or failed as a hard gang, or the kubelet of its `node_name` rejected it."""
    RESTARTED = "restarted"
    """Its application stopped as a whole and starts again, its Job was suspended, or it is a nested task
    that lost its parent."""
    RELEASED = "released"
    """A placeholder was swapped for its member, or timed out."""

    __hash__ = object.__hash__  # An enum's own is written in Python, and shows in a profile.


class Event(Struct, gc=False):
    time: int


class NodeEvent(Event):
    node: str
    pool: str | None
    """None for the head node."""


class NodeLaunched(NodeEvent):
    cause: Cause
    machine: Machine
    labels: Mapping[str, str]
    taints: tuple[str, ...]
    unschedulable: bool
    """It is cordoned from the start, which is no drain."""


class NodeReady(NodeEvent):
    pass


class NodeDraining(NodeEvent):
    cause: Cause


class NodeRemoved(NodeEvent):
    """Its asks have ended before this."""

    cause: Cause


class NodeIsPod(Event):
    """In a child cluster: which of its parent's asks a node is. A node that has none yet is only a request."""

    node: str
    pool: str | None
    job: str
    ask: int


class AsksSubmitted(Event):
    job: str
    asks: range
    placeholder: bool
    requeued: bool
    """It replaces an ask that was preempted or evicted."""
    submission: str | None = None
    """The name of their application if a controller wants them, as it may want one submission's pods at many times."""


class AskEvent(Event):
    job: str
    ask: int
    placeholder: bool
    """A placeholder holds room like an ask, but is counted neither as pending nor as running."""


class AskPlaced(AskEvent):
    node: str
    cause: Cause
    stuck: bool = False
    """It holds its room, but never runs, and so stays pending."""
    created_at: int = 0
    """When the scheduler was given it. A controller may create a pod long after it is wanted."""


class NodeReserved(AskEvent):
    """It holds until the ask is placed, ends or reserves another node, or the node stops taking work."""

    node: str
    cause: Cause


class AskPreempted(AskEvent):
    """The ask was chosen as a victim. It runs on through its grace period, and `AskEnded` follows."""

    node: str
    for_job: str | None
    """None when the cause is that its queue's max was lowered."""
    cause: Cause


class CpusLent(AskEvent):
    """A parent task begins to wait for its nested tasks, or takes its CPUs back. It does so before it ends, too."""

    node: str
    lent: bool


class AskEnded(AskEvent):
    node: str | None
    """None if it was still pending."""
    outcome: Outcome
    lost: int | None = None
    """The ticks of work that it loses, where that does not follow from the outcome and its time on the node."""
    stuck: bool = False
    """It was on a node, and still pending."""
    ends_wait: bool = False
    """If it never started, its wait ends here, and not with the run. So it is when a real cluster deletes a pod."""


class FlavorAmount(NamedTuple):
    flavor: str
    resource: str
    amount: float


class WorkloadEvent(Event):
    """A workload is what is admitted and evicted whole: the pods of one application, or a single pod."""

    workload: str
    queue: str
    jobs: tuple[str, ...]


class WorkloadQueued(WorkloadEvent):
    """It is new, and waits for admission. One that is evicted waits again without another such event."""


class WorkloadAdmitted(WorkloadEvent):
    """An elastic workload is admitted again each time that it grows."""

    quota: tuple[FlavorAmount, ...]
    """What it takes, in addition to any that it holds."""
    pods: int
    cause: Cause
    flavors: Mapping[str, Mapping[str, str]]
    """For each job, the flavor of each resource."""
    is_growth: bool = False
    """It was admitted already, with fewer pods."""


class WorkloadEvicted(WorkloadEvent):
    """Its pods are told to stop, and `QuotaReleased` follows. If it is preempted, so is each of its placed pods."""

    for_job: str | None
    """A job of the workload that preempts it, if one does."""
    cause: Cause


class QuotaReleased(WorkloadEvent):
    quota: tuple[FlavorAmount, ...]
    is_all: bool
    """Otherwise the workload is still admitted, and needs fewer pods."""


class AsksHeld(Event):
    """Pending pods begin or cease to wait for admission. One that ends while it is held has no further such event."""

    job: str
    asks: Sequence[int]
    held: bool


class ActionTaken(Event):
    """Its effects follow as events of their own."""

    action: Action


class Noted(Event):
    """Something worth reporting that changes no ask or node itself, such as a launch that is held back."""

    cause: Cause


class ChildClusterEvent(Event):
    """An event of a cluster below the root. Its jobs, asks and nodes are that cluster's own, and are not billed."""

    cluster: str
    event: Event
