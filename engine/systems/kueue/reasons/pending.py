"""Why Kueue has not admitted a workload."""

from typing import Literal, NamedTuple

from ....simulation.causes import Cause
from ....simulation.events import FlavorAmount
from ....simulation.reasons.not_created import NotScheduling
from ....simulation.reasons.pending import Circumstance


class NeverAdmitted(NotScheduling, frozen=True):
    """Waiting does not end it. Only a change of the objects does."""

    rank = 1


class Inadmissible(NeverAdmitted, frozen=True):
    code = "inadmissible"
    because: str


class NoLocalQueue(NeverAdmitted, frozen=True):
    code = "queue_missing"
    name: str
    namespace: str


class NoClusterQueue(NeverAdmitted, frozen=True):
    code = "queue_missing"
    name: str


class FlavorsMissing(NeverAdmitted, frozen=True):
    code = "queue_inactive"
    queue: str
    flavors: tuple[str, ...]


class NamespaceNotSelected(NeverAdmitted, frozen=True):
    code = "namespace_not_selected"
    queue: str
    namespace: str
    selected: tuple[str, ...]


class NoQuotaFor(NeverAdmitted, frozen=True):
    code = "resource_not_covered"
    queue: str
    resources: tuple[str, ...]


class Shortage(NamedTuple):
    """One resource of one flavor, as the workload's ClusterQueue sees it."""

    resource: str
    asked: float
    available: float
    maximum: float
    """What would be available if nothing were admitted anywhere."""
    nominal: float
    used: float
    limited: tuple[tuple[str, float], ...]
    """The queue or cohorts whose borrowing limit is in the way, each with that limit."""
    withheld: tuple[tuple[str, float], ...]
    """The other members whose lending limit keeps quota from it, each with the amount."""


class FlavorFailure(NamedTuple):
    flavor: str
    shortages: tuple[Shortage, ...] = ()
    taints: tuple[str, ...] = ()
    """Those that the pods do not tolerate."""
    labels: tuple[str, ...] = ()
    """The flavor's node labels, if the pods' selector or affinity rules them out."""


class FlavorsFail(NotScheduling, frozen=True):
    """Every flavor of one resource group fails for one pod set."""

    queue: str
    cohort: str | None
    """The topmost."""
    pod_set: str | None
    """Its job, if the workload has several."""
    failures: tuple[FlavorFailure, ...]
    barred: tuple[str, ...] = ()
    """The flavors that would suit the pods, if an elastic workload could grow in another than it has."""


class NoFlavorMatches(FlavorsFail, frozen=True):
    code = "no_flavor_matches"
    rank = 1


class ExceedsQuota(FlavorsFail, frozen=True):
    code = "exceeds_quota"
    rank = 1


class QuotaInUse(FlavorsFail, frozen=True):
    code = "quota_in_use"
    rank = 4


class Stopped(NotScheduling, frozen=True):
    code = "queue_stopped"
    rank = 2
    queue: str
    local_queue: str | None
    """None if the policy is the ClusterQueue's."""
    policy: str


class Inactive(NotScheduling, frozen=True):
    code = "deactivated"
    rank = 2
    timeouts: int = 0
    """How often its pods were not ready in time, if that is what deactivated it."""


class RequeueBackoff(NotScheduling, frozen=True):
    code = "requeue_backoff"
    rank = 2
    timeouts: int
    evicted_at: float
    until: float


class StillStopping(NotScheduling, frozen=True):
    code = "being_evicted"
    rank = 2


class AdmissionBlocked(NotScheduling, frozen=True):
    code = "admission_blocked"
    rank = 3
    unready: tuple[str, ...]
    """The first few."""
    count: int


class Uncounted(NotScheduling, frozen=True):
    """An elastic workload has more pods than it has asked quota for."""

    code = "pods_not_counted"
    rank = 3


class AwaitsVictims(NotScheduling, frozen=True):
    code = "awaiting_victims"
    rank = 3
    victims: tuple[str, ...]
    grace_periods: tuple[tuple[str, float], ...]
    """By the victims' job."""


class KeepsLosingQuota(NotScheduling, frozen=True):
    code = "preemption_loop"
    rank = 3
    preemptions: int


HeadRule = Literal["strict", "preempting", "skipped"]


class BehindHead(NotScheduling, frozen=True):
    code = "behind_head"
    rank = 3
    queue: str
    rule: HeadRule
    """What keeps the head in front."""
    head: str
    head_priority: int
    head_waits_for: Cause | None
    would_fit: bool


class QuotaBooked(NotScheduling, frozen=True):
    code = "quota_booked"
    rank = 5
    heads: tuple[tuple[str, str], ...]
    """Each workload that books quota, with its queue."""


class SetAside(NotScheduling, frozen=True):
    """It would fit if it were tried."""

    code = "set_aside"
    rank = 5
    tree: str
    """The topmost cohort, or the ClusterQueue if it is in none."""
    back_at: float | None
    """None until something in the tree gives quota back."""


class Holder(NamedTuple):
    queue: str
    used: float
    nominal: float
    workloads: tuple[tuple[str, float], ...]
    """The largest first."""


class HeldQuota(NamedTuple):
    flavor: str
    resource: str
    holders: tuple[Holder, ...]
    """The workload's own queue first, and then those that borrow most."""
    idle: tuple[str, ...]
    """The workloads whose pods are not all on nodes."""


class QuotaHolders(Circumstance, frozen=True):
    code = "quota_holders"
    flavors: tuple[HeldQuota, ...]


class InLine(Circumstance, frozen=True):
    code = "in_line"
    workload: str
    queue: str
    priority: int
    ahead: int
    first: tuple[tuple[str, int], ...]
    """The first few of those ahead, each with its priority."""
    is_strict: bool


class AdmittedUnplaced(Circumstance, frozen=True):
    code = "admitted"
    queue: str
    at: float
    quota: tuple[FlavorAmount, ...]
    node_labels: tuple[str, ...]
    """What its flavors add to the pods' node selector."""
    leaving: tuple[str, ...]
    """The jobs that have given back quota of its resources, and whose pods are still terminating."""
    evicted_at: float | None
    """When waitForPodsReady evicts it, unless all its pods are ready by then."""
