"""The roles that a cluster's policies play. A policy reads the cluster and returns decisions, and never acts itself.

Each role is a protocol here, an attribute of `ControlPlane`, and a field of the registry's `System`. The
workload controller belongs to no one system, and comes with any scheduler that places pods.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from ..scenario.model.actions import Scale, WorkloadAction
from ..scenario.model.queues import Queue
from ..scenario.model.workload import Strategy
from .admissible import Admissible
from .causes import Cause
from .decisions import Admit, Decision, EvictWorkload, ReleaseQuota
from .events import Outcome
from .reasons import JobReason, NodeReason, Reason
from .reasons.no_node import AutoscalerOff
from .state import Application, Arrival, Ask, JobState, Node, Shape
from .vectors import Vector


@dataclass(slots=True)
class Demand:
    """Pending asks of one job that the scheduler shows to the autoscaler."""

    job: JobState
    count: int
    group: Strategy | None = None
    """Set if they are the bundles of one placement group."""


class WorkloadController(Protocol):
    """It says how many pods each of its jobs wants, and when they are created. Only then does a scheduler see them.

    It is told of each change to those pods, placeholders apart. The asks of any other job are all created when the job
    arrives, and one that is lost is replaced once it has gone.
    """

    @property
    def jobs(self) -> Collection[JobState]: ...

    def already_running(self, arrival: Arrival) -> Sequence[Decision]:
        """Asked at 0s about each job that has `running_on`, before any job is submitted."""

    def submitted(self, arrival: Arrival) -> None: ...

    def take(self, action: WorkloadAction) -> None: ...

    def job_cancelled(self, job: JobState) -> None: ...

    def asks_wanted(self, asks: Sequence[Ask]) -> None: ...

    def asks_created(self, asks: Sequence[Ask]) -> None: ...

    def ask_ready(self, ask: Ask) -> None:
        """It is placed, and its start-up time is over."""

    def ask_stopping(self, ask: Ask, outcome: Outcome, now: int) -> None:
        """Called once for each pod: when its grace period begins, or else just before it ends."""

    def ask_ended(self, ask: Ask, outcome: Outcome, now: int, *, was_created: bool) -> None: ...

    def node_changed(self, node: Node) -> None:
        """It became ready (perhaps again), or is gone."""

    def decide(self, now: int) -> Sequence[Decision]:
        """One step. It is called again, with the decisions carried out, until it returns none."""

    def next_wake(self, now: int) -> int | None: ...

    def why_not_created(self, jobs: Collection[JobState], now: int) -> Iterable[JobReason]:
        """One reason for each pod in `JobState.uncreated`. Asking changes nothing."""


@runtime_checkable
class GatedController(Protocol):
    """A workload controller that tells admission of its workloads, and creates only the pods of admitted ones."""

    def follow(self, decision: Admit | EvictWorkload | ReleaseQuota) -> None: ...


class Admission(Protocol):
    """It holds whole workloads until there is quota for them, and evicts them whole. It knows nothing of nodes."""

    @property
    def jobs(self) -> Collection[JobState]:
        """Those that have to be admitted."""

    def explainer(self) -> "AdmissionExplainer": ...

    def admits_pod_by_pod(self, job: JobState) -> bool: ...

    def is_elastic(self, job: JobState) -> bool: ...

    def starts_admitted(self, job: JobState) -> bool:
        """Whether it was admitted before the run began, as in a dump of a cluster."""

    def workload_changed(self, workload: Admissible) -> None:
        """It is new, or may have changed. It is read at the next `decide`, when the controller has settled."""

    def pod_ready(self, workload: Admissible) -> None:
        """Only its `is_ready` may have changed."""

    def queue_changed(self, queue: Queue, now: int) -> None: ...

    def decide(self, now: int) -> Sequence[Decision]:
        """One step. It is called again, with the decisions carried out, until it returns none."""

    def next_wake(self) -> int | None: ...


class ClusterListener(Protocol):
    """The part of a scheduler that is told of each change just after it is made, to keep its own indexes true."""

    def application_submitted(self, application: Application) -> Sequence[Decision]:
        """Called once, before the application's first asks are announced. The scheduler may reject it."""

    def asks_pending(self, asks: Sequence[Ask]) -> None:
        """One or more new asks of one job and application."""

    def ask_placed(self, ask: Ask) -> None: ...

    def ask_leaving(self, ask: Ask) -> None:
        """Its grace period has begun."""

    def ask_resized(self, ask: Ask, before: Shape) -> None:
        """A parent task has lent out its CPUs or taken them back, which can overbook its node."""

    def ask_ended(self, ask: Ask) -> None:
        """Its node is None if it was pending. A replacement for it has been announced already."""

    def node_changed(self, node: Node) -> None:
        """It became ready (perhaps again), began to drain, or is gone. One that goes while booting is not announced."""

    def queue_changed(self, queue: Queue, now: int) -> None: ...

    def restarted(self) -> None:
        """The scheduler has lost whatever it kept only in memory."""


class Placement(Protocol):
    """The scheduler's role: it picks a node for each ask, and the victims of preemption."""

    @property
    def listener(self) -> ClusterListener: ...

    def explainer(self) -> "PlacementExplainer": ...

    def decide(self, now: int) -> Sequence[Decision]:
        """One cycle. It is called again, with the decisions carried out, until it returns none."""

    def next_wake(self, now: int) -> int | None:
        """The next time after `now` at which it might decide something although nothing else happens."""

    def demand(self) -> Sequence[Demand]:
        """What it shows an autoscaler, oldest first. That need not be all that is pending."""

    def queue_use(self) -> Mapping[str, Vector]:
        """Its own counter for each queue, placeholders included; empty if it keeps none."""


class NodeAutoscaler(Protocol):
    """It adds and removes nodes, in passes. A pass that follows no change and no wake is skipped."""

    def decide(self, now: int, demand: Sequence[Demand]) -> Sequence[Decision]:
        """One pass."""

    def next_wake(self, now: int) -> int | None:
        """Asked after each pass: the earliest time at which a pass might act although nothing else happens."""


@runtime_checkable
class ManagedService(Protocol):
    """An autoscaler that is part of a managed service, which can refuse a resize by hand."""

    def refusal(self, action: Scale) -> Cause | None: ...

    def why_not_by_hand(self, job: JobState) -> Iterable[Reason]:
        """What has kept, or would keep, a `scale` action from adding a node for the job."""


class AdmissionExplainer(Protocol):
    """`held` is what the controller says of the pods that wait for admission. Asking changes nothing."""

    def why_held(self, held: Sequence[JobReason]) -> Iterable[JobReason]:
        """Every reason that holds, and at least one for each pod."""

    def circumstances(self, held: Sequence[JobReason]) -> Iterable[JobReason]:
        """Who holds the quota, and what is ahead in the line."""

    def why_no_preemption(self, held: Sequence[JobReason]) -> Iterable[JobReason]: ...

    def admitted_but_pending(self, jobs: Mapping[JobState, int]) -> Iterable[JobReason]:
        """What admission means for this many pending pods of each job, which it does not hold."""

    def why_chosen(self, decision: Decision, batch: Sequence[Decision], now: int) -> Iterable[Reason]:
        """Asked about an admission or eviction that `decide` has just returned, before any is carried out."""


class PlacementExplainer(Protocol):
    """Answers call the same checks as the scheduler, once an instant is over. Asking changes nothing."""

    def why_pending(self, jobs: Collection[JobState]) -> Iterable[JobReason]:
        """Every reason that holds. Each pending ask has one, unless the scheduler is down."""

    def why_not_shown(self, jobs: Collection[JobState]) -> Iterable[JobReason]:
        """One reason for each pending ask that is not in its `demand`."""

    def why_no_preemption(self, jobs: Collection[JobState], now: int) -> Iterable[JobReason]: ...

    def why_chosen(self, decision: Decision, batch: Sequence[Decision], now: int) -> Iterable[Reason]:
        """Asked about one of the decisions that `decide` has just returned, before any is carried out."""


@runtime_checkable
class NodeTally(Protocol):
    """A scheduler's explainer that can sort the nodes by the rule that shuts a pending ask out of each."""

    def why_ruled_out(self, jobs: Collection[JobState]) -> Iterable[JobReason]: ...


@runtime_checkable
class AutoscalerExplainer(Protocol):
    """It answers as if it made a pass at `now`, though `now` may lie between passes. Asking changes nothing.

    General code explains injected faults, and nodes that are booting or draining.
    """

    def why_off(self) -> AutoscalerOff | None:
        """Set if it adds and removes nothing, by its settings or because it has given up."""

    def why_no_node(self, now: int, demand: Sequence[Demand]) -> Iterable[JobReason]:
        """At least one reason for each ask of the demand: `CountsOn`, `NextPass`, `PoolMax` and so on."""

    def why_up(self, nodes: Sequence[Node], now: int, demand: Sequence[Demand]) -> Iterable[NodeReason]:
        """Every reason that holds, for some ready nodes of one pool. A node with none goes at the next pass."""

    def why_chosen(self, decision: Decision, batch: Sequence[Decision], now: int) -> Iterable[Reason]:
        """Asked about a launch or removal that `decide` has just returned, before any is carried out."""


@runtime_checkable
class DrainExplainer(Protocol):
    """An autoscaler whose drains can be blocked says what blocks them."""

    def why_draining(self, nodes: Sequence[Node], now: int) -> Iterable[NodeReason]: ...
