"""Why has a pending ask not preempted anything?"""

from typing import NamedTuple

from ..causes import Amounts
from . import Reason
from .pending import LimitUse


class NoGuarantee(Reason, frozen=True):
    code = "no_guarantee"
    queue: str
    asked: Amounts


class GuaranteeMet(Reason, frozen=True):
    code = "guarantee_met"
    limits: tuple[LimitUse, ...]


class CannotPreempt(Reason, frozen=True):
    code = "cannot_preempt"
    job: str


class VictimsProtected(Reason, frozen=True):
    code = "victims_protected"
    guarantees: tuple[LimitUse, ...]
    """The guarantees that keep a leaf queue from giving up any victims, or enough of them."""
    disabled: tuple[str, ...]
    """The leaf queues that have preemption disabled."""


class Outranked(NamedTuple):
    job: str
    queue: str
    priority: int
    highest: float | None
    """The highest priority that the ask may preempt in that queue, after offsets. None if a fence allows none."""


class VictimsHigherPriority(Reason, frozen=True):
    code = "victims_higher_priority"
    priority: int
    victims: tuple[Outranked, ...]
