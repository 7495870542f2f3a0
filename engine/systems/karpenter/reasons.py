"""Karpenter's own answers to "why?"."""

from typing import Literal

from ...simulation.causes import Cause
from ...simulation.reasons import Reason
from ...simulation.reasons.still_up import IdleTimer
from .causes import Limit, NotWorthIt, Offering, SpotStays


class PoolLimits(Reason, frozen=True):
    code = "pool_limits"
    limits: tuple[Limit, ...]


class TooFewTypes(Reason, frozen=True):
    code = "min_values"


class BootTooSlow(Reason, frozen=True):
    code = "boot_too_slow"
    pool: str
    boot_time: float
    allowed: float


class ConsolidationOff(Reason, frozen=True):
    code = "consolidation_off"
    pool: str


class OnlyWhenEmpty(Reason, frozen=True):
    code = "only_when_empty"
    pool: str


class QuietTimer(IdleTimer, frozen=True):
    """It runs from a node's last change, whether or not the node is empty."""


class Nominated(Reason, frozen=True):
    code = "nominated"
    window: float


class NodeBudget(Reason, frozen=True):
    code = "node_budget"
    pool: str
    budget: str
    schedule: str | None
    going: int


class NothingCheaper(Reason, frozen=True):
    code = "nothing_cheaper"
    offering: Offering


class SpotForSpot(Reason, frozen=True):
    code = "spot_to_spot"
    refusal: SpotStays


class SavesTooLittle(Reason, frozen=True):
    code = "not_worth_it"
    refusal: NotWorthIt


class Futile(Reason, frozen=True):
    code = "going_in_circles"
    refusal: Cause


class Validating(Reason, frozen=True):
    code = "validating"
    until: float


class AwaitsReplacement(Reason, frozen=True):
    code = "awaits_replacement"


class CheapestFit(Cause, frozen=True):
    offering: Offering
    asks: int
    used: tuple[tuple[str, float], ...]


class Dearer(Cause, frozen=True):
    least: float
    most: float


class PassedOver(Cause, frozen=True):
    why: Literal["too small", "unsuited", "sold out", "limits", "not spot", "later pool"]


class FirstToPass(Cause, frozen=True):
    """The first candidate for consolidation that passed its simulation."""


class Outranked(Cause, frozen=True):
    tried: bool
    """Whether it came earlier in the order, and so failed its trial or its pool's budget."""


class NodesPacked(Cause, frozen=True):
    asks: int
