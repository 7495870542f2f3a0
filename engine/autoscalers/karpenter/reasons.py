"""Karpenter's own answers to "why?"."""

from dataclasses import dataclass
from typing import Literal

from ...simulation.causes import Cause
from ...simulation.reasons import Reason
from ...simulation.reasons.still_up import IdleTimer
from .causes import Limit, NotWorthIt, Offering, SpotStays


@dataclass(frozen=True, slots=True)
class PoolLimits(Reason):
    code = "pool_limits"
    limits: tuple[Limit, ...]


@dataclass(frozen=True, slots=True)
class TooFewTypes(Reason):
    code = "min_values"


@dataclass(frozen=True, slots=True)
class BootTooSlow(Reason):
    code = "boot_too_slow"
    pool: str
    boot_time: float
    allowed: float


@dataclass(frozen=True, slots=True)
class ConsolidationOff(Reason):
    code = "consolidation_off"
    pool: str


@dataclass(frozen=True, slots=True)
class OnlyWhenEmpty(Reason):
    code = "only_when_empty"
    pool: str


@dataclass(frozen=True, slots=True)
class QuietTimer(IdleTimer):
    """It runs from a node's last change, whether or not the node is empty."""


@dataclass(frozen=True, slots=True)
class Nominated(Reason):
    code = "nominated"
    window: float


@dataclass(frozen=True, slots=True)
class NodeBudget(Reason):
    code = "node_budget"
    pool: str
    budget: str
    schedule: str | None
    going: int


@dataclass(frozen=True, slots=True)
class NothingCheaper(Reason):
    code = "nothing_cheaper"
    offering: Offering


@dataclass(frozen=True, slots=True)
class SpotForSpot(Reason):
    code = "spot_to_spot"
    refusal: SpotStays


@dataclass(frozen=True, slots=True)
class SavesTooLittle(Reason):
    code = "not_worth_it"
    refusal: NotWorthIt


@dataclass(frozen=True, slots=True)
class Futile(Reason):
    code = "going_in_circles"
    refusal: Cause


@dataclass(frozen=True, slots=True)
class Validating(Reason):
    code = "validating"
    until: float


@dataclass(frozen=True, slots=True)
class AwaitsReplacement(Reason):
    code = "awaits_replacement"


@dataclass(frozen=True, slots=True)
class CheapestFit(Cause):
    offering: Offering
    asks: int
    used: tuple[tuple[str, float], ...]


@dataclass(frozen=True, slots=True)
class Dearer(Cause):
    least: float
    most: float


@dataclass(frozen=True, slots=True)
class PassedOver(Cause):
    why: Literal["too small", "unsuited", "sold out", "limits", "not spot", "later pool"]


@dataclass(frozen=True, slots=True)
class FirstToPass(Cause):
    """Of the candidates for consolidation."""


@dataclass(frozen=True, slots=True)
class Outranked(Cause):
    tried: bool
    """Whether it came earlier in the order, and so failed its trial or its pool's budget."""


@dataclass(frozen=True, slots=True)
class NodesPacked(Cause):
    asks: int
