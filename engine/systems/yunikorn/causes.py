"""Why YuniKorn placed, reserved, preempted or rejected."""

from ...simulation.causes import Amounts, Cause


class FirstWithRoom(Cause, frozen=True):
    node_sort: str


class ReservationMet(Cause, frozen=True):
    on_own_node: bool


class RequiredNode(Cause, frozen=True):
    """For a DaemonSet's pod."""

    preempts: bool = False


class PlaceholderSwapped(Cause, frozen=True):
    pass


class NoNodeHasRoom(Cause, frozen=True):
    pass


class AwaitingVictims(Cause, frozen=True):
    pass


class UnderGuarantee(Cause, frozen=True):
    guarantor: str
    """The asking leaf, or the ancestor whose guarantee it uses."""
    guaranteed: Amounts
    delay: float
    victim_queue: str
    victim_is_guaranteed: bool


class VictimShared(Cause, frozen=True):
    """YUNIKORN-2270: asks of this job chose a victim that was already leaving."""

    job: str
    count: int


class MaxLowered(Cause, frozen=True):
    queue: str
    max: Amounts


class SentToParent(Cause, frozen=True):
    application: str
    queue: str


class GangInFairQueue(Cause, frozen=True):
    application: str
    queue: str


class GangOverMax(Cause, frozen=True):
    application: str
    total: Amounts
    queue: str
    max: Amounts


class GangTimedOut(Cause, frozen=True):
    application: str
    style: str
    timeout: float
    placed: int
    members: int


class PlaceholderTooSmall(Cause, frozen=True):
    job: str
    count: int = 1


class PlaceholdersUnused(Cause, frozen=True):
    application: str
    count: int


class MarkedUnschedulable(Cause, frozen=True):
    job: str
    count: int


class OverQuota(Cause, frozen=True):
    """Asks left unmarked, so the autoscaler does not see them."""

    job: str
    count: int
    queue: str
    max: Amounts
