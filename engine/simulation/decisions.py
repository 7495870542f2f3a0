"""What a policy can tell the simulation to do."""

from collections.abc import Mapping

from msgspec import Struct

from ..scenario.model.quotas import PodAdditions
from .admissible import Admissible
from .causes import Cause
from .events import FlavorAmount, Outcome
from .state import Application, Ask, JobState, MachinePool, Node


class Want(Struct):
    """Add pods that are wanted but not yet created. They count as pending, and wait in `JobState.uncreated`."""

    job: JobState
    application: Application
    runtimes: list[int | None]
    requeued: bool = False
    tied_to: Node | None = None


class Create(Struct):
    """Hand wanted pods of one job and application to the scheduler."""

    asks: list[Ask]
    variant: JobState | None = None
    """The one of the job's `variants` that they become."""


class Hold(Struct):
    """Log that wanted pods begin or cease to wait for admission."""

    job: JobState
    asks: list[Ask]
    is_held: bool


class Bind(Struct):
    """Create a wanted pod on a node, past the scheduler."""

    ask: Ask
    node: Node
    cause: Cause


class Adopt(Struct):
    """Add pods that are already running on a node, whether or not they fit there."""

    job: JobState
    application: Application
    runtimes: list[int | None]
    node: Node


class Delete(Struct):
    """A placed pod goes after its grace period, and any other at once."""

    ask: Ask
    outcome: Outcome


class Enqueue(Struct):
    """Admission keeps its queues itself. The simulation only logs that a workload has joined one."""

    workload: Admissible


class Admit(Struct):
    workload: Admissible
    pods: Mapping[JobState, int]
    """How many each pod set may have from now on."""
    flavors: Mapping[JobState, Mapping[str, str]]
    additions: Mapping[JobState, PodAdditions]
    quota: tuple[FlavorAmount, ...]
    cause: Cause
    is_growth: bool


class EvictWorkload(Struct):
    workload: Admissible
    cause: Cause
    preemptor: Admissible | None = None
    deactivates: bool = False


class ReleaseQuota(Struct):
    workload: Admissible
    quota: tuple[FlavorAmount, ...]
    pods: Mapping[JobState, int] | None = None
    """How many each pod set may still have. None if the workload is no longer admitted."""


class Place(Struct):
    ask: Ask
    node: Node
    cause: Cause


class Reserve(Struct):
    """The scheduler keeps its reservations itself. The simulation only logs them."""

    ask: Ask
    node: Node
    cause: Cause


class Preempt(Struct):
    victim: Ask
    for_ask: Ask | None
    cause: Cause


class SubmitPlaceholders(Struct):
    """Submit a placeholder for each member of the application's gang."""

    application: Application


class Release(Struct):
    placeholder: Ask


class End(Struct):
    """Cancel one ask at once."""

    ask: Ask


class Reject(Struct):
    """End the application's asks, and those that it submits later."""

    application: Application
    cause: Cause


class Launch(Struct):
    pool: MachinePool
    count: int
    cause: Cause
    fallbacks: tuple[MachinePool, ...] = ()
    """Tried in turn if the cloud has no capacity. A refusal shows in `MachinePool.refused_at`."""
    labels: Mapping[str, str] = {}
    """The nodes' own labels. Unless these name a zone, each node goes to the emptiest."""
    zones: tuple[str, ...] = ()
    """The zones that are left to the cloud's choice. Empty means the pool's."""


class Cordon(Struct):
    """The node takes no more work, and stays until it is terminated."""

    node: Node
    cause: Cause


class Uncordon(Struct):
    """A cordoned node is ready again."""

    node: Node


class Drain(Struct):
    """Cordon the node, evict its asks, and terminate it when the last has gone."""

    node: Node
    cause: Cause
    longest_grace: int | None = None


class Evict(Struct):
    """Evict one ask, for a drain that goes pod by pod."""

    ask: Ask
    longest_grace: int | None = None


class Terminate(Struct):
    """Remove the node at once, whatever runs on it."""

    node: Node
    cause: Cause


class Note(Struct):
    cause: Cause


class Remind(Struct):
    """Give the autoscaler a pass at that time if the run lasts so long. Unlike a wake, it does not prolong the run."""

    time: int


Admitting = Enqueue | Admit | EvictWorkload | ReleaseQuota
Control = Want | Hold | Create | Bind | Adopt | Delete
Scaling = Launch | Cordon | Uncordon | Drain | Evict | Terminate | Remind
Decision = (
    Place | Reserve | Preempt | SubmitPlaceholders | Release | End | Reject | Note | Admitting | Control | Scaling
)
