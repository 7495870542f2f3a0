"""Why a workload that lacks quota has preempted nobody."""

from typing import Literal

from ....simulation.causes import Amounts
from ....simulation.reasons import Reason
from .pending import SetAside

Trait = Literal[
    "reclaim_never", "own_queue_never", "not_lower", "not_borrowing", "inactive", "out_of_reach", "share",
    "own_queue", "priority", "older", "not_needed", "not_reached",
]  # fmt: skip
"""What keeps a workload that holds quota from being a victim."""


class ReclaimNever(Reason, frozen=True):
    code = "reclaim_never"
    queue: str
    workloads: tuple[str, ...]


class OwnQueueNever(Reason, frozen=True):
    code = "own_queue_never"
    queue: str
    workloads: tuple[str, ...]
    any_lower: bool


class NotLower(Reason, frozen=True):
    code = "priority_too_low"
    queue: str
    policies: tuple[tuple[str, str], ...]
    """Each under Kueue's name for it, with its value."""
    priority: int
    workloads: tuple[tuple[str, int], ...]
    """Each with its priority, the lowest first."""


class NotBorrowing(Reason, frozen=True):
    code = "within_nominal_quota"
    queues: tuple[str, ...]
    """ClusterQueues, or the cohorts that shield them."""


class VictimsInactive(Reason, frozen=True):
    code = "victims_inactive"
    queues: tuple[str, ...]


class AboveNominal(Reason, frozen=True):
    """The request alone exceeds the nominal quota, which bars all preemption."""

    code = "would_borrow"
    queue: str
    flavor: str
    asked: Amounts
    nominal: Amounts
    is_fair: bool


class WouldBorrow(Reason, frozen=True):
    """With the workload its queue would borrow, which puts other queues' workloads out of reach."""

    code = "would_borrow"
    queue: str
    with_workload: Amounts
    nominal: Amounts
    highest: int | None
    """The highest priority that borrowWithinCohort lets it preempt. None if that policy is Never."""
    lowest: int
    """The lowest priority among the workloads that are out of reach."""


class SharesForbid(Reason, frozen=True):
    code = "fair_share"
    own: tuple[str, float]
    """Its side of the comparison, and that side's share with the workload."""
    others: tuple[tuple[str, float, float | None], ...]
    """Each with its share, and what that would be without its first candidate if that was looked at."""
    strategies: tuple[str, ...]


class TooFewVictims(Reason, frozen=True):
    code = "victims_not_enough"
    workloads: tuple[str, ...]
    held: Amounts
    """What they hold of the resources that are short."""


class NotTried(Reason, frozen=True):
    code = "not_tried"
    victims: tuple[str, ...]
    set_aside: SetAside | None
