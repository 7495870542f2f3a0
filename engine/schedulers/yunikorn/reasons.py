"""The reasons that only YuniKorn gives, and the ways in which a node or a victim loses under it."""

from dataclasses import dataclass

from ...simulation.causes import Amounts, Cause
from ...simulation.reasons import Reason
from ...simulation.reasons.pending import LimitUse


@dataclass(frozen=True, slots=True)
class NodeReserved(Reason):
    code = "node_reserved"
    nodes: int
    """Those that have room for the ask."""
    jobs: tuple[str, ...]
    """Whose asks have reserved them."""


# Why has no node come for it?


@dataclass(frozen=True, slots=True)
class BeyondQuota(Reason):
    code = "over_quota"
    queue: str
    max: Amounts


@dataclass(frozen=True, slots=True)
class NotAdmitted(Reason):
    code = "over_quota"
    queue: str
    max_applications: int


@dataclass(frozen=True, slots=True)
class NotMarkedYet(Reason):
    code = "not_shown"


# Why has it preempted nobody?


@dataclass(frozen=True, slots=True)
class NoVictims(Reason):
    code = "no_victims"
    queue: str
    asked: Amounts


@dataclass(frozen=True, slots=True)
class VictimsTooLarge(Reason):
    code = "victims_too_large"
    jobs: tuple[str, ...]
    guarantees: tuple[LimitUse, ...]
    """The asker's."""


@dataclass(frozen=True, slots=True)
class VictimsTooFew(Reason):
    code = "victims_too_few"
    asked: Amounts
    queues: tuple[str, ...]
    """The leaves that could give victims."""


@dataclass(frozen=True, slots=True)
class VictimsReserved(Reason):
    code = "victims_reserved"
    nodes: int


@dataclass(frozen=True, slots=True)
class NextAttempt(Reason):
    code = "next_attempt"
    at: float
    every: float


@dataclass(frozen=True, slots=True)
class NoAttempts(Reason):
    """YUNIKORN-2270."""

    code = "no_attempts"
    queue: str
    first: int


# The rules of contests, and what their rivals lost on.


@dataclass(frozen=True, slots=True)
class BestUsage(Cause):
    node_sort: str
    usage: float


@dataclass(frozen=True, slots=True)
class WorseUsage(Cause):
    node_sort: str
    usage: float


@dataclass(frozen=True, slots=True)
class ReservedFor(Cause):
    job: str


@dataclass(frozen=True, slots=True)
class LeastWaste(Cause):
    pass


@dataclass(frozen=True, slots=True)
class MoreWaste(Cause):
    pass


@dataclass(frozen=True, slots=True)
class FewestVictims(Cause):
    victims: int


@dataclass(frozen=True, slots=True)
class MoreVictims(Cause):
    victims: int


@dataclass(frozen=True, slots=True)
class WorseVictims(Cause):
    """The node's first candidates are drivers or have opted out, or it has none."""


@dataclass(frozen=True, slots=True)
class NotEnoughVictims(Cause):
    pass


@dataclass(frozen=True, slots=True)
class FirstVictim(Cause):
    node: str
    for_quota: bool


@dataclass(frozen=True, slots=True)
class Spared(Cause):
    """A job whose asks rank behind the victim."""

    trait: str
    """`opted_out`, `driver`, `priority`, `older` or `unhelpful`."""


@dataclass(frozen=True, slots=True)
class OutOfReach(Cause):
    queue: str
    barrier: str
    """A value of `reach.Barrier`, or `priority`."""


@dataclass(frozen=True, slots=True)
class Elsewhere(Cause):
    """A job whose asks are on nodes that lost."""
