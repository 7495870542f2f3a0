"""The reasons that only YuniKorn gives, and why it passes over a node or a victim."""

from typing import Literal

from ...simulation.causes import Amounts, Cause
from ...simulation.reasons import Reason
from ...simulation.reasons.pending import Blocker, LackOfRoom, LimitUse


class NodeReserved(LackOfRoom, frozen=True):
    code = "node_reserved"
    rank = 70
    nodes: int
    """The nodes that have room for the ask."""
    jobs: tuple[str, ...]
    """The jobs that have reserved them."""


class PhantomUsage(Blocker, frozen=True):
    code = "phantom_usage"
    rank = 50
    queue: str
    resource: str
    reported: float
    real: float
    limit: float
    kind: str
    """What the limit is: a `max`, a `guarantee`, or for the root the cluster's `capacity`."""


# Why has no node been added for it?


class BeyondQuota(Reason, frozen=True):
    code = "over_quota"
    queue: str
    max: Amounts


class NotAdmitted(Reason, frozen=True):
    code = "over_quota"
    queue: str
    max_applications: int


class NotMarkedYet(Reason, frozen=True):
    code = "not_shown"


# Why has it not preempted anything?


class PreemptionDelay(Reason, frozen=True):
    code = "preemption_delay"
    queue: str
    delay: float
    first_at: float
    """When the oldest of these asks may try."""


class Fenced(Reason, frozen=True):
    code = "fenced"
    queue: str
    """Victims come only from below it."""
    outside: tuple[str, ...]
    """The leaf queues outside it that use what the ask needs."""
    at_max: bool = False
    """It has no fence, but is exactly at its max, which acts as one."""


class PreemptionSpent(Reason, frozen=True):
    code = "preemption_spent"
    bug: str | None
    """The historical bug that wasted it, if one is switched on."""


class NoVictims(Reason, frozen=True):
    code = "no_victims"
    queue: str
    asked: Amounts


class VictimsTooLarge(Reason, frozen=True):
    code = "victims_too_large"
    jobs: tuple[str, ...]
    guarantees: tuple[LimitUse, ...]
    """Those of the preempting queue and its ancestors."""


class VictimsTooFew(Reason, frozen=True):
    code = "victims_too_few"
    asked: Amounts
    queues: tuple[str, ...]
    """The leaf queues that could give up victims."""


class VictimsReserved(Reason, frozen=True):
    code = "victims_reserved"
    nodes: int


class NextAttempt(Reason, frozen=True):
    code = "next_attempt"
    at: float
    every: float


class NoAttempts(Reason, frozen=True):
    """YUNIKORN-2270."""

    code = "no_attempts"
    queue: str
    first: int


# Why was this node or victim chosen, and why did the others lose?


class BestUsage(Cause, frozen=True):
    node_sort: str
    usage: float


class WorseUsage(Cause, frozen=True):
    node_sort: str
    usage: float


class ReservedFor(Cause, frozen=True):
    job: str


class LeastWaste(Cause, frozen=True):
    pass


class MoreWaste(Cause, frozen=True):
    pass


class FewestVictims(Cause, frozen=True):
    victims: int


class MoreVictims(Cause, frozen=True):
    victims: int


class WorseVictims(Cause, frozen=True):
    """The node's first candidates are drivers or have opted out, or it has none."""


class NotEnoughVictims(Cause, frozen=True):
    pass


class FirstVictim(Cause, frozen=True):
    node: str
    for_quota: bool


class Spared(Cause, frozen=True):
    """A job whose asks rank behind the victim."""

    trait: Literal["opted_out", "driver", "priority", "older", "unhelpful"]


class OutOfReach(Cause, frozen=True):
    queue: str
    barrier: Literal["fence", "priority_fence", "disabled", "guarantee", "priority"]


class OnOtherNodes(Cause, frozen=True):
    """A job whose asks are on nodes that lost."""
