"""Why KubeRay created or deleted a pod, and what became of a RayJob. All are logged in the Ray cluster's own log."""

from typing import Literal

from ...simulation.causes import ApplicationStopped, Cause
from ...simulation.events import Outcome
from ...simulation.reasons.layers import ByOperator
from ...simulation.reasons.no_node import AutoscalerOff

Teardown = Literal["deleted", "suspended", "retried", "finished"]
Failure = Literal["task", "head", "submitter", "active_deadline", "pre_running_deadline", "status_checks"]


# Why a node that the autoscaler did not ask for is launched


class ClusterCreated(ByOperator, frozen=True):
    pass


class ReplacesPod(ByOperator, frozen=True):
    pass


class MakesUpReplicas(ByOperator, frozen=True):
    replicas: int
    hosts: int


class AwaitsNewHead(ByOperator, frozen=True):
    """The pod is the same, but the Ray process in it starts again."""


# Why a node drains or is removed


class PodStopped(Cause, frozen=True):
    recurs = True
    outcome: Outcome


class ClusterStopped(Cause, frozen=True):
    recurs = True
    why: Teardown


class ReplicaBroken(Cause, frozen=True):
    """Another host of its replica was lost or removed."""

    recurs = True


class ReplicasLowered(Cause, frozen=True):
    replicas: int


class HeadGone(Cause, frozen=True):
    recurs = True


class NoPodAppeared(Cause, frozen=True):
    waited: float


class PendingAndUnneeded(Cause, frozen=True):
    timeout: float


# Notes


class HeadLost(Cause, frozen=True):
    cluster: str
    is_fault_tolerant: bool


class WorkStopped(ApplicationStopped, frozen=True):
    """Its driver has gone with the head, or its RayJob has failed."""


class OutOfRetries(Cause, frozen=True):
    job: str
    retries: int
    count: int = 1


class RayJobSubmitted(Cause, frozen=True):
    cluster: str
    attempt: int


class RayJobSucceeded(Cause, frozen=True):
    cluster: str


class RayJobFailed(Cause, frozen=True):
    cluster: str
    failure: Failure
    is_retried: bool


# Why Ray's autoscaler makes no passes


class NoCpuFigure(AutoscalerOff, frozen=True):
    code = "no_cpu_figure"
    pods: str
    """The parent's job."""
