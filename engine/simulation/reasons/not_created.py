"""Why is a pod pending that no scheduler has been given? Either it has not been created, or it is stuck on its node."""

from typing import NamedTuple

from ..causes import Amounts
from .pending import Blocker


class NotScheduling(Blocker, frozen=True):
    """No scheduler or autoscaler has the pod before it, so neither a new node nor a preemption follows."""

    rank = 5


class Suspended(NotScheduling, frozen=True):
    code = "suspended"
    job: str


class NotAdmitted(NotScheduling, frozen=True):
    code = "not_admitted"
    job: str
    workload: str
    queue: str


class JobBackoff(NotScheduling, frozen=True):
    code = "job_backoff"
    job: str
    failures: int
    """Since its last success."""
    until: float


class JobSyncDelay(NotScheduling, frozen=True):
    code = "job_sync_delay"


class WaitsForOrdinal(NotScheduling, frozen=True):
    code = "waits_for_ordinal"
    job: str
    ordinal: int


class QuotaUse(NamedTuple):
    name: str
    """As in a ResourceQuota, such as requests.cpu."""
    hard: float
    used: float
    asked: float


class OverQuota(NotScheduling, frozen=True):
    code = "resource_quota"
    job: str
    quota: str
    namespace: str
    uses: tuple[QuotaUse, ...]
    """Those that one more pod would exceed."""
    is_retried: bool


class QuotaNeedsAmounts(NotScheduling, frozen=True):
    code = "resource_quota"
    job: str
    quota: str
    namespace: str
    unstated: tuple[str, ...]


class QuotaRetry(NotScheduling, frozen=True):
    """The quota has room again, but the controller has not yet found that out."""

    code = "quota_retry"
    job: str
    namespace: str
    at: float


class NodeNotThere(NotScheduling, frozen=True):
    code = "node_name"
    job: str
    node: str


class KubeletRejects(NotScheduling, frozen=True):
    code = "node_name"
    job: str
    node: str
    asked: Amounts = ()
    """The resources that fall short."""
    free: Amounts = ()
    rule: str = ""
    """Or else the placement rule that it breaks: node_affinity, host_port or taint."""


class Gated(NotScheduling, frozen=True):
    code = "scheduling_gate"
    gates: tuple[str, ...]


class OtherScheduler(NotScheduling, frozen=True):
    code = "other_scheduler"
    name: str


class Stuck(NotScheduling, frozen=True):
    code = "stuck"
    job: str
    because: str


class OwnNodeRefuses(Blocker, frozen=True):
    """A DaemonSet's pod may go only on the node that it was made for."""

    code = "own_node"
    rank = 10
    node: str
    rule: str
    what: tuple[str, ...]
