"""The cluster's state. Policies read it; only the simulation writes it. Times are ticks."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from operator import le
from typing import NamedTuple

from ..notation.selectors import tolerates
from ..notation.taints import UNSCHEDULABLE
from ..scenario.model.cluster import Pool
from ..scenario.model.node_filters import NodeFilter
from ..scenario.model.pool_machines import Machine
from ..scenario.model.quotas import PodAdditions
from ..scenario.model.workload import Gang, Job
from .causes import Cause
from .vectors import Vector, fits

HEAD = "head"


class NodeState(Enum):
    BOOTING = "booting"
    READY = "ready"
    DRAINING = "draining"
    GONE = "gone"


@dataclass(slots=True, eq=False)
class MachinePool:
    """A pool's nodes of one kind of machine. A pool with a choice has one for each instance type and capacity type."""

    spec: Pool = field(repr=False)
    index: int
    machine: Machine = field(repr=False)
    """What the provider delivers, which a fault can make smaller than `expected`."""
    capacity: Vector
    expected: Vector
    """What the autoscaler expects a new node to offer. Only a fault makes it differ from `capacity`."""
    is_head: bool = False
    """The head node is in no pool of the scenario, so here it has one to itself."""
    nodes: dict[str, Node] = field(default_factory=dict, repr=False)
    """The nodes that are not gone, oldest first."""
    refused_at: int | None = None
    """When the cloud last refused a launch because it had no capacity."""


@dataclass(slots=True, eq=False)
class NodeKind:
    """Nodes with one machine, the same taints and cordon, and labels that every job's selectors judge alike."""

    index: int
    pool: MachinePool = field(repr=False)
    labels: Mapping[str, str]
    """Only those that a selector or node affinity term names, `NODE_NAME` among them. They are not for showing."""
    taints: tuple[str, ...]
    unschedulable: bool


class AllowedKinds(dict[NodeKind, bool]):
    """Look a kind up to learn whether its cordon, taints and labels let an ask in."""

    def __init__(self, node_filter: NodeFilter) -> None:
        self._filter = node_filter
        self.tolerates_cordon = tolerates(node_filter.tolerations, [UNSCHEDULABLE])

    def __missing__(self, kind: NodeKind) -> bool:
        self[kind] = (self.tolerates_cordon or not kind.unschedulable) and self._filter.allows(kind.labels, kind.taints)
        return self[kind]


@dataclass(slots=True, eq=False)
class Node:
    name: str
    pool: MachinePool = field(repr=False)
    order: int
    """Pool and machine order, then creation order."""
    launched_at: int
    free: Vector
    kind: NodeKind = field(repr=False)
    """It has the node's taints and cordon, and stands for its labels wherever a job's selectors are matched."""
    labels: Mapping[str, str] = field(repr=False)
    state: NodeState = NodeState.BOOTING
    asks: dict[Ask, None] = field(default_factory=dict, repr=False)
    idle_since: int | None = None
    """When it became ready or lost its last ask or stored result; None while it boots or holds one."""
    changed_at: int = 0
    """When it became ready, or an ask that is no DaemonSet's last came, ended or began to leave."""
    results: set[JobState] = field(default_factory=set, repr=False)
    """The jobs whose stored results it holds."""
    reclaimed_at: int | None = None
    """When the cloud will take it back, once it has given notice."""
    joins_at: int | None = None
    """When it is or was due to be ready. None if the provider has named no time, as for a node that never joins."""
    goes_when_empty: Cause | None = None
    """Set by a drain: the node is terminated for this cause once its last ask has left."""
    daemons: int = 0
    """How many of its asks are DaemonSets' pods, which neither keep it nor are drained from it."""

    @property
    def is_empty(self) -> bool:
        return len(self.asks) == self.daemons

    def note_change(self, ask: Ask, now: int) -> None:
        if not ask.job.is_daemon:
            self.changed_at = now


class SuitedMachines(NamedTuple):
    """The machines of which any node, and of which a new node, can have the labels and taints that an ask allows."""

    any_node: list[MachinePool]
    new_node: list[MachinePool]


@dataclass(eq=False)
class Shape:
    """What an ask needs of a node. Equal needs share one object, so it can key a dict cheaply."""

    amounts: Vector
    selector: Mapping[str, str]
    named: tuple[int, ...]
    """The positions of its amounts above zero."""
    filter: NodeFilter
    allows: AllowedKinds = field(repr=False)
    neighbours: Hashable
    """None unless the pods around it can shut it out. It then keeps apart the shapes that they treat differently."""
    needs: tuple[float, ...]
    """Its amounts, with no bound in place of zero, since a node may be overbooked in what it does not ask for."""
    is_pod: bool
    """It takes 1 of `pods`. Its amounts include that only if the scenario names the resource."""
    suited: Callable[[], SuitedMachines] = field(repr=False)
    """It is called when needed, since a NodePool can have thousands of machines and a scenario thousands of shapes."""

    @cached_property
    def pools(self) -> tuple[MachinePool, ...]:
        """The machines that would hold it when empty, and of which some node, listed or new, can suit it."""
        return tuple(pool for pool in self.suited().any_node if fits(self.amounts, pool.capacity))

    @cached_property
    def expected_pools(self) -> tuple[MachinePool, ...]:
        """Those of which a new node can suit it, judged by what the autoscaler expects that node to offer."""
        return tuple(pool for pool in self.suited().new_node if fits(self.amounts, pool.expected))

    @cached_property
    def matching_pools(self) -> frozenset[MachinePool]:
        """Those in `pools` or `expected_pools`."""
        return frozenset(self.pools + self.expected_pools)

    @property
    def tolerations(self) -> tuple[str, ...]:
        return self.filter.tolerations

    def fits(self, kind: NodeKind, room: Vector) -> bool:
        return all(map(le, self.needs, room)) and self.allows[kind]


@dataclass(slots=True, eq=False)
class JobState:
    spec: Job
    shape: Shape
    cancelled: bool = False
    asks: dict[Ask, None] = field(default_factory=dict, repr=False)
    """Its pending and placed asks, including placeholders."""
    children: JobState | None = None
    """Its nested tasks."""
    wasted_attempts: int = 0
    """How often its asks have lost all that they did in an attempt, since the job last made progress."""
    uncreated: dict[Ask, None] = field(default_factory=dict, repr=False)
    """The pods that its controller wants and has not created. They are pending, but no other policy sees them."""
    submitted: bool = False
    is_daemon: bool = False
    """It is a DaemonSet."""
    holds_cpus: bool = True
    """If not, its asks lend out their CPUs from start to end."""
    is_stuck: bool = False
    startup: int = 0
    variants: dict[PodAdditions | None, JobState] = field(default_factory=dict, repr=False)
    """Admission can narrow down the nodes that a pod may go on. Such a pod is created as one of a variant, which has
    the same `spec` and another `shape`, so that placement and autoscaling can go on treating a job's pods alike.
    Placeholders of a size of their own are a variant too, under None."""
    listed: JobState = field(init=False, repr=False)
    """The job of which it is a variant, or else itself."""

    def __post_init__(self) -> None:
        self.listed = self

    @property
    def of_placeholders(self) -> JobState:
        return self.variants.get(None, self)

    def with_variants(self) -> tuple[JobState, ...]:
        return self, *self.variants.values()


@dataclass(slots=True, eq=False)
class Application:
    """One submission of one job, or of the jobs that name the same application."""

    name: str
    queue: str
    jobs: tuple[JobState, ...] = field(repr=False)
    gang: Gang | None
    submitted_at: int | None = None
    rejection: Cause | None = None
    arrivals: list[Arrival] = field(default_factory=list, repr=False)
    checkpointed: bool = False
    """Whether any of its asks has been rolled back to a checkpoint."""
    timeouts: int = 0
    """How often its backoff has doubled, by rendezvous that timed out in a row."""
    retries: int = 0
    """How many of its restarts count against a limit."""
    stopped: bool = False
    """It stopped as a whole. If it starts again, that is as a new application."""
    restarts: bool = False
    """It has stopped, and does start again."""
    asks: dict[Ask, None] | None = field(default=None, repr=False)
    """Kept only if it can stop as a whole: all its asks, even ended ones, except placeholders and replaced asks."""


@dataclass(slots=True, eq=False)
class Arrival:
    time: int
    job: JobState
    application: Application
    runtimes: list[int | None]
    """One for each ask; None is for ever."""


@dataclass(slots=True, eq=False)
class Ask:
    """One pod or task, or one bundle of a placement group."""

    id: int
    """Ids rise in order of creation."""
    job: JobState = field(repr=False)
    application: Application = field(repr=False)
    shape: Shape = field(repr=False)
    """What it holds or needs: its job's shape, less the CPUs while it lends them out."""
    created_at: int
    runtime: int | None
    """The work that it has to do, beyond the checkpoint that it starts from."""
    placeholder: bool = False
    node: Node | None = None
    """None while it is pending. It stays set once the ask has ended."""
    leaving: bool = False
    """Preempted or evicted, and in its grace period."""
    ended: bool = False
    started_at: int = 0
    working_since: int | None = None
    """None while it waits for its nested tasks or for other ranks, and once its work has been rolled back."""
    parent: Ask | None = field(default=None, repr=False)
    children: dict[Ask, None] | None = field(default=None, repr=False)
    """Its nested tasks that have not ended."""
    starting: bool = False
    """Placed, and in its start-up time or stuck."""
    tied_to: Node | None = field(default=None, repr=False)
    """For a DaemonSet's pod: the only node that it may go on."""
    bypassed_scheduler: bool = False
    """It was put on its node by name, whatever the scheduler's rules say."""
    retries: int = 0
    """How many of the asks that it replaces count against a limit."""

    @property
    def is_ready(self) -> bool:
        return self.node is not None and not (self.starting or self.leaving or self.ended)

    @property
    def lends_cpus(self) -> bool:
        return self.shape is not self.job.shape
