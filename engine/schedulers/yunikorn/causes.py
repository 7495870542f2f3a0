"""Why YuniKorn placed, reserved, preempted or rejected."""

from dataclasses import dataclass

from ...simulation.causes import Amounts, Cause


@dataclass(frozen=True, slots=True)
class FirstWithRoom(Cause):
    node_sort: str


@dataclass(frozen=True, slots=True)
class ReservationMet(Cause):
    on_own_node: bool


@dataclass(frozen=True, slots=True)
class PlaceholderSwapped(Cause):
    pass


@dataclass(frozen=True, slots=True)
class NoNodeHasRoom(Cause):
    pass


@dataclass(frozen=True, slots=True)
class AwaitingVictims(Cause):
    pass


@dataclass(frozen=True, slots=True)
class UnderGuarantee(Cause):
    guarantor: str
    """The asking leaf, or the ancestor whose guarantee it uses."""
    guaranteed: Amounts
    delay: float
    victim_queue: str
    victim_is_guaranteed: bool


@dataclass(frozen=True, slots=True)
class VictimShared(Cause):
    """YUNIKORN-2270: asks of this job chose a victim that was already leaving."""

    job: str
    count: int


@dataclass(frozen=True, slots=True)
class MaxLowered(Cause):
    queue: str
    max: Amounts


@dataclass(frozen=True, slots=True)
class SentToParent(Cause):
    application: str
    queue: str


@dataclass(frozen=True, slots=True)
class GangInFairQueue(Cause):
    application: str
    queue: str


@dataclass(frozen=True, slots=True)
class GangOverMax(Cause):
    application: str
    total: Amounts
    queue: str
    max: Amounts


@dataclass(frozen=True, slots=True)
class GangTimedOut(Cause):
    application: str
    style: str
    timeout: float
    placed: int
    members: int


@dataclass(frozen=True, slots=True)
class PlaceholdersUnused(Cause):
    application: str
    count: int


@dataclass(frozen=True, slots=True)
class MarkedUnschedulable(Cause):
    job: str
    count: int


@dataclass(frozen=True, slots=True)
class OverQuota(Cause):
    """Asks left unmarked, so the autoscaler does not see them."""

    job: str
    count: int
    queue: str
    max: Amounts
