"""Why has it preempted nobody?"""

from dataclasses import dataclass
from typing import NamedTuple

from ..causes import Amounts
from . import Reason
from .pending import LimitUse


@dataclass(frozen=True, slots=True)
class NoGuarantee(Reason):
    code = "no_guarantee"
    queue: str
    asked: Amounts


@dataclass(frozen=True, slots=True)
class GuaranteeMet(Reason):
    code = "guarantee_met"
    limits: tuple[LimitUse, ...]


@dataclass(frozen=True, slots=True)
class PreemptionDelay(Reason):
    code = "preemption_delay"
    queue: str
    delay: float
    first_at: float
    """When the oldest of these asks may try."""


@dataclass(frozen=True, slots=True)
class CannotPreempt(Reason):
    code = "cannot_preempt"
    job: str


@dataclass(frozen=True, slots=True)
class Fenced(Reason):
    code = "fenced"
    queue: str
    """Victims come only from below it."""
    outside: tuple[str, ...]
    """The leaves beyond it that hold what the ask needs."""
    at_max: bool = False
    """It has no fence, but is exactly at its max, which acts as one."""


@dataclass(frozen=True, slots=True)
class VictimsProtected(Reason):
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


@dataclass(frozen=True, slots=True)
class VictimsHigherPriority(Reason):
    code = "victims_higher_priority"
    priority: int
    victims: tuple[Outranked, ...]


@dataclass(frozen=True, slots=True)
class PreemptionSpent(Reason):
    code = "preemption_spent"
    bug: str | None
    """The replayed fault that wasted it, if one is on."""
