"""What a policy can tell the simulation to do."""

from dataclasses import dataclass

from .causes import Cause
from .state import Application, Ask, MachinePool, Node


@dataclass(slots=True)
class Place:
    ask: Ask
    node: Node
    cause: Cause


@dataclass(slots=True)
class Reserve:
    """The scheduler keeps its reservations itself. The simulation only logs them."""

    ask: Ask
    node: Node
    cause: Cause


@dataclass(slots=True)
class Preempt:
    victim: Ask
    for_ask: Ask | None
    cause: Cause


@dataclass(slots=True)
class SubmitPlaceholders:
    """Submit a placeholder for each member of the application's gang."""

    application: Application


@dataclass(slots=True)
class Release:
    placeholder: Ask


@dataclass(slots=True)
class Reject:
    """End the application's asks, and those that it submits later."""

    application: Application
    cause: Cause


@dataclass(slots=True)
class Launch:
    pool: MachinePool
    count: int
    cause: Cause
    fallbacks: tuple[MachinePool, ...] = ()
    """Tried in turn if the cloud has no capacity. A refusal shows in `NodePool.refused_at`."""


@dataclass(slots=True)
class Cordon:
    """The node takes no more work, and stays until it is terminated."""

    node: Node
    cause: Cause


@dataclass(slots=True)
class Uncordon:
    """A cordoned node is ready again."""

    node: Node


@dataclass(slots=True)
class Drain:
    """Cordon the node, evict its asks, and terminate it when the last has gone."""

    node: Node
    cause: Cause
    longest_grace: int | None = None


@dataclass(slots=True)
class Evict:
    """Evict one ask, for a drain that goes pod by pod."""

    ask: Ask
    longest_grace: int | None = None


@dataclass(slots=True)
class Terminate:
    """Remove the node at once, whatever runs on it."""

    node: Node
    cause: Cause


@dataclass(slots=True)
class Note:
    cause: Cause


@dataclass(slots=True)
class Remind:
    """Give the autoscaler a pass at that time if the run lasts so long. Unlike a wake, it does not prolong the run."""

    time: int


Scaling = Launch | Cordon | Uncordon | Drain | Evict | Terminate | Remind
Decision = Place | Reserve | Preempt | SubmitPlaceholders | Release | Reject | Note | Scaling
