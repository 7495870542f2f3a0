"""The reasons that lie between a child cluster and the parent whose pods are its nodes."""

from typing import Literal

from ..causes import Cause
from . import Reason
from .no_node import AutoscalerOff

Stage = Literal["not_created", "held", "head", "workers", "submitter", "ended"]


class ByOperator(Cause, frozen=True):
    """The cause of a child's node that its autoscaler did not ask for."""


class NotSubmitted(Reason, frozen=True):
    """What the tasks of a cluster that is made for one job wait for, before they are even submitted."""

    code = "not_submitted"
    cluster: str
    stage: Stage


class HeadNotUp(AutoscalerOff, frozen=True):
    code = "head_not_up"
    cluster: str


class WorkersPending(Reason, frozen=True):
    """A child's nodes that count as booting, by how far their pods have come."""

    code = "worker_pending"
    nodes: tuple[str, ...]
    pools: tuple[str, ...]
    without_pod: int
    unplaced: int
    starting: int
    awaiting_head: int


class StartingUp(Reason, frozen=True):
    code = "starting_up"
    job: str
    pods: int
    startup_time: float
    first_at: float
    last_at: float


class OutlivesItsJob(Reason, frozen=True):
    code = "cluster_kept"
    cluster: str


class WorkerLost(Reason, frozen=True):
    """A job's tasks were stopped, because a node of their cluster went."""

    code = "worker_lost"
    tasks: int
    at: float
    node: str
    is_head: bool
    cause: Cause


class PodLost(Reason, frozen=True):
    """The parent took a child's pod away."""

    code = "pod_lost"
    job: str
    for_job: str | None
    pool: str | None
    """Set if the pod went with a node of that pool."""
