"""Cluster Autoscaler's own answers to "why?"."""

from typing import Literal

from ...kubernetes.checker import Rule
from ...simulation.causes import Cause
from ...simulation.reasons import Reason
from ...simulation.reasons.no_node import AutoscalerOff
from ...simulation.reasons.still_up import IdleTimer
from .settings import Expander


class BackoffAfterSlowBoot(Reason, frozen=True):
    """Its last nodes took too long to boot."""

    code = "pool_resting"
    pool: str
    allowed: float
    until: float | None
    """None once a run with no duration has stopped retrying."""


class BackoffAfterRefusal(Reason, frozen=True):
    code = "no_capacity"
    pools: tuple[str, ...]
    refused_at: float
    until: float


class ScaleUpLimit(Reason, frozen=True):
    code = "launch_limit"
    limit: int


class IsExpendable(Reason, frozen=True):
    code = "expendable"
    priority: int
    cutoff: int


class ExpendableRoom(Reason, frozen=True):
    code = "expendable_room"
    cutoff: int


class TemplateRefuses(Reason, frozen=True):
    """The node that Cluster Autoscaler expects from a pool would not take the pod."""

    code = "template_refuses"
    pool: str
    rule: Rule
    what: tuple[str, ...]
    zone: str
    """Empty unless the pool has several zones, of which the autoscaler expects only this one."""
    daemon_sets: tuple[str, ...]


class NotReplicated(Reason, frozen=True):
    code = "not_replicated"
    job: str
    has_custom_controller: bool


class HasLocalStorage(Reason, frozen=True):
    code = "local_storage"
    job: str


class SystemPod(Reason, frozen=True):
    code = "system_pod"
    job: str
    until: float | None


class BudgetPromised(Reason, frozen=True):
    """The evictions that a budget allows are counted for other unneeded nodes."""

    code = "pod_budget"
    name: str
    """Empty for the job's own `max_unavailable`."""
    job: str
    allowed: int


class RulesLeaveNoNode(Reason, frozen=True):
    """Other nodes have room for a pod of the job, but not all its pods can go there under its rules."""

    code = "no_room_elsewhere"
    job: str


class ScaleDownDisabled(Reason, frozen=True):
    code = "scale_down_disabled"
    pool: str


class ScaleDownOff(AutoscalerOff, frozen=True):
    pass


class AboveThreshold(Reason, frozen=True):
    code = "above_threshold"
    resource: str
    threshold: float
    least: float
    most: float
    """The shares of it that are asked for on these nodes."""


class UnneededTimer(IdleTimer, frozen=True):
    """A node can be unneeded without being idle."""


class ScaleDownDelay(Reason, frozen=True):
    code = "scale_down_delay"
    after: Literal["add", "delete", "failure"]
    delay: float
    until: float

    @property
    def setting(self) -> str:
        return f"autoscaler.scale_down_delay_after_{self.after}"


class RemovalLimit(Reason, frozen=True):
    code = "removal_limit"
    nodes: int
    drains: int


class BestBy(Cause, frozen=True):
    expander: Expander | None
    """None if no other pool could help."""


class LostBy(Cause, frozen=True):
    expander: Expander
    score: float
    best: float
    """The lowest wins."""


class TemplateRefusedAll(Cause, frozen=True):
    pass


class WasInBackoff(Cause, frozen=True):
    pass
