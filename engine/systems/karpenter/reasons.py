"""Karpenter's own answers to "why?"."""

from typing import Literal

from ...simulation.causes import Cause
from ...simulation.reasons import FromNote, Reason
from ...simulation.reasons.still_up import IdleTimer
from .causes import Limit, Offering, PodRule, Refusal


class PoolLimits(Reason, frozen=True):
    code = "pool_limits"
    limits: tuple[Limit, ...]


class TooFewTypes(Reason, frozen=True):
    code = "min_values"


class NoNodePool(Reason, frozen=True):
    code = "no_node_pool"
    job: str
    refusals: tuple[Refusal, ...]


class StartupTaint(Reason, frozen=True):
    code = "startup_taint"
    node: str
    taint: str


class BootTooSlow(Reason, frozen=True):
    code = "boot_too_slow"
    pool: str
    boot_time: float
    allowed: float


class NotManaged(Reason, frozen=True):
    code = "not_managed"
    pool: str


class CannotMove(Reason, frozen=True):
    """Other nodes have room for the job's pods, but a rule keeps them off."""

    code = "no_room_elsewhere"
    job: str
    rule: PodRule
    nodes: int


class SearchedRecently(Reason, frozen=True):
    code = "searched_recently"
    until: float


class ConsolidationOff(Reason, frozen=True):
    code = "consolidation_off"
    pool: str


class OnlyWhenEmpty(Reason, frozen=True):
    code = "only_when_empty"
    pool: str


class ConsolidateAfterTimer(IdleTimer, frozen=True):
    """It runs from a node's last change, whether or not the node is empty."""


class Nominated(Reason, frozen=True):
    code = "nominated"
    window: float


class NodeBudget(Reason, frozen=True):
    code = "node_budget"
    pool: str
    budget: str
    schedule: str | None
    deleting: int


class NothingCheaper(Reason, frozen=True):
    code = "nothing_cheaper"
    offering: Offering


class SpotToSpotRefused(FromNote, frozen=True):
    code = "spot_to_spot"


class SavesTooLittle(FromNote, frozen=True):
    code = "not_worth_it"


class RepeatsWithoutSaving(FromNote, frozen=True):
    code = "going_in_circles"


class Validating(Reason, frozen=True):
    code = "validating"
    until: float


class AwaitsReplacement(Reason, frozen=True):
    code = "awaits_replacement"


class CheapestFit(Cause, frozen=True):
    offering: Offering
    asks: int
    used: tuple[tuple[str, float], ...]


class NoCheaper(Cause, frozen=True):
    least: float
    most: float


class RuledOut(Cause, frozen=True):
    why: Literal["too small", "unsuited", "sold out", "limits", "limits or topology", "not spot", "later pool"]


class FirstCandidate(Cause, frozen=True):
    """The first candidate for consolidation that passed its simulation."""


class NotFirstCandidate(Cause, frozen=True):
    tried: bool
    """Whether it came earlier in the order, and so failed its trial or its pool's budget."""


class NodesPacked(Cause, frozen=True):
    asks: int
