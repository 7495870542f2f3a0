"""Why has it preempted nobody?"""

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
    """Those that keep a leaf from giving victims, or from giving enough."""
    disabled: tuple[str, ...]
    """The leaves whose `preemption.policy` is disabled."""


class Outranked(NamedTuple):
    job: str
    queue: str
    priority: int
    highest: float | None
    """The highest priority that the ask may take in that queue, after offsets; None behind a closed priority fence."""


class VictimsHigherPriority(Reason, frozen=True):
    code = "victims_higher_priority"
    priority: int
    victims: tuple[Outranked, ...]
