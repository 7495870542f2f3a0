"""The reasons that only kube-scheduler gives, and why it passes over a node or a victim."""

from typing import Literal

from ...simulation.causes import Amounts, Cause
from ...simulation.reasons import Reason
from ...simulation.reasons.pending import Blocker, LackOfRoom

PluginScores = tuple[tuple[str, int], ...]
"""Each plugin's score, times its weight."""
Criterion = Literal["violations", "top_priority", "priority_sum", "victims", "earliness"]


class HeldForNominated(LackOfRoom, frozen=True):
    code = "node_reserved"
    rank = 70
    nodes: int
    """The nodes that would otherwise take the pod."""
    jobs: tuple[str, ...]


class Parked(Blocker, frozen=True):
    """A node would take the pod, but no event has woken it."""

    code = "parked"
    rank = 45
    since: float


class NotShownWhileNominated(Reason, frozen=True):
    code = "not_shown"


# Why has it not preempted anything?


class PreemptionOff(Reason, frozen=True):
    code = "preemption_off"
    profile: str


class PreemptionCannotHelp(Reason, frozen=True):
    """Every node refuses the pod for a reason that removing pods would not end."""

    code = "no_victims"


class NobodyLower(Reason, frozen=True):
    code = "victims_higher_priority"
    priority: int
    jobs: tuple[tuple[str, int], ...]
    """The jobs that run or are nominated where preemption could help, with their priorities, the lowest first."""


class VictimsNotEnough(Reason, frozen=True):
    code = "victims_too_few"
    priority: int
    nodes: int
    """The nodes that have pods of a lower priority."""
    short: Amounts
    """What the pod requests of the resources that would still be short."""
    by_rules: bool
    """Whether on some of those nodes a rule about other pods would still shut it out."""
    jobs: tuple[tuple[str, int], ...]
    """As in `NobodyLower`."""


class PreemptsWhenWoken(Reason, frozen=True):
    code = "next_attempt"
    at: float


# Why was this node or victim chosen, and why did the others lose?


class BestScore(Cause, frozen=True):
    scores: PluginScores
    strategy: str
    feasible: int


class LowerScore(Cause, frozen=True):
    total: int
    behind: PluginScores
    """How far it is behind the winner, by plugin, the largest gap first."""


class FilteredOut(Cause, frozen=True):
    reasons: tuple[str, ...]
    """In kube-scheduler's own words."""


class LeastHarm(Cause, frozen=True):
    victims: int
    top_priority: int
    violations: int


class MoreHarm(Cause, frozen=True):
    criterion: Criterion
    """The first in which it is worse."""
    figure: int


class NoCandidate(Cause, frozen=True):
    pass


class NotSampled(Cause, frozen=True):
    pass


class CouldNotStay(Cause, frozen=True):
    node: str
    breaks_budget: bool


class Spared(Cause, frozen=True):
    trait: Literal["not_lower", "budget", "priority", "older", "put_back_first", "not_in_the_way", "elsewhere"]
