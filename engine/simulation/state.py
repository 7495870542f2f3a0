"""The cluster's state. Policies read it; only the simulation writes it. Times are ticks."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from itertools import chain, count

from ..notation.selectors import matches, tolerates
from ..registry import Feature
from ..scenario.model.cluster import Pool
from ..scenario.model.pods import DAEMON_SET_TOLERATIONS
from ..scenario.model.pool_machines import Machine, as_launched, as_served, head_machine, machines
from ..scenario.model.scenario import Scenario
from ..scenario.model.workload import Gang, Job
from .causes import Cause
from .pod_counts import is_pod, requested, with_pod_slots
from .vectors import ResourceSpace, Vector, fits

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
class Node:
    name: str
    pool: MachinePool = field(repr=False)
    order: int
    """Pool and machine order, then creation order."""
    launched_at: int
    free: Vector
    state: NodeState = NodeState.BOOTING
    asks: dict[Ask, None] = field(default_factory=dict, repr=False)
    idle_since: int | None = None
    """When it became ready or lost its last ask or stored result; None while it boots or holds one."""
    changed_at: int = 0
    """When it became ready, or an ask last came, ended or began to leave."""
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


@dataclass(slots=True, eq=False)
class Shape:
    """What an ask needs of a node. Equal needs share one object, so it can key a dict cheaply."""

    amounts: Vector
    selector: Mapping[str, str]
    named: tuple[int, ...]
    """The positions of its amounts above zero."""
    pools: tuple[MachinePool, ...] = field(repr=False)
    """The pools whose labels match and whose empty node would hold it."""
    expected_pools: tuple[MachinePool, ...] = field(repr=False)
    """The same, judged by what the autoscaler expects a new node to offer."""
    tolerations: tuple[str, ...] = ()
    is_pod: bool = False
    """It takes 1 of `pods`. Its amounts include that only if the scenario names the resource."""

    def fits(self, pool: MachinePool, room: Vector) -> bool:
        return pool in self.pools and fits(self.amounts, room)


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

    def disruptions_allowed(self) -> float:
        """How many more of its asks its pod disruption budget lets a drain evict now."""
        if self.spec.max_unavailable is None:
            return math.inf
        unavailable = (ask for ask in self.asks if ask.node is None or ask.leaving)
        return self.spec.max_unavailable - sum(not ask.placeholder for ask in unavailable)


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
    stopped: bool = False
    """It stopped as a whole. If it starts again, that is as a new application."""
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

    @property
    def is_ready(self) -> bool:
        return self.node is not None and not (self.starting or self.leaving or self.ended)

    @property
    def lends_cpus(self) -> bool:
        return self.shape is not self.job.shape


class Cluster:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.space = ResourceSpace(scenario.resource_names())
        self.max_workers = scenario.autoscaler.max_workers if scenario.has(Feature.CLUSTER_MAX) else None
        indexes = count()
        self.offerings = {
            spec.name: tuple(self._pool(spec, next(indexes), machine) for machine in machines(scenario, spec))
            for spec in scenario.pools
        }
        """Each pool's machines, cheapest first."""
        self.pools = {name: offerings[0] for name, offerings in self.offerings.items()}
        """Each pool's only machine, or its cheapest if it has a choice."""
        self.head: MachinePool | None = None
        if machine := head_machine(scenario):
            capacity = self.space.vector(machine.resources)
            self.head = MachinePool(Pool(name=HEAD, min=1), next(indexes), machine, capacity, capacity, is_head=True)
        self.pools_and_head = (*chain(*self.offerings.values()), *filter(None, [self.head]))
        self._shapes: dict[object, Shape] = {}
        has_pods = scenario.has(Feature.PODS)
        self.jobs = {job.name: self._job(job, has_pods=has_pods) for job in scenario.jobs_with_children()}
        for job in scenario.jobs:
            if child := job.child_job():
                self.jobs[job.name].children = self.jobs.get(child.name)
        self.standing_request: tuple[tuple[Shape, int], ...] = ()
        """The bundles of the latest `request_resources`, with their counts."""

    def _pool(self, spec: Pool, index: int, nominal: Machine) -> MachinePool:
        nominal = with_pod_slots(self.scenario, self.space, nominal)
        real = as_launched(self.scenario, nominal)
        capacity, expected = self.space.vector(real.resources), self.space.vector(nominal.resources)
        return MachinePool(as_served(self.scenario, spec), index, real, capacity, expected)

    def _job(self, spec: Job, *, has_pods: bool) -> JobState:
        if is_daemon := has_pods and spec.controller == "DaemonSet":
            spec = spec.model_copy(update={"tolerations": (*spec.tolerations, *DAEMON_SET_TOLERATIONS)})
        return JobState(spec, self._shape_of(spec), is_daemon=is_daemon)

    def _shape_of(self, job: Job) -> Shape:
        amounts = self.space.vector(requested(self.scenario, job))
        return self.shape(amounts, job.label_selector, job.tolerations, is_pod=is_pod(self.scenario, job))

    def shape(
        self, amounts: Vector, selector: Mapping[str, str], tolerations: tuple[str, ...] = (), *, is_pod: bool = False
    ) -> Shape:
        key = (amounts, tuple(sorted(selector.items())), tolerations, is_pod)
        if key not in self._shapes:
            named = tuple(index for index, amount in enumerate(amounts) if amount)
            allowed = [
                pool
                for pool in self.pools_and_head
                if matches(selector, pool.machine.labels) and tolerates(tolerations, pool.spec.taints)
            ]
            real = tuple(pool for pool in allowed if fits(amounts, pool.capacity))
            expected = tuple(pool for pool in allowed if fits(amounts, pool.expected))
            self._shapes[key] = Shape(amounts, selector, named, real, expected, tolerations, is_pod)
        return self._shapes[key]

    def nodes_of(self, pool: str) -> list[Node]:
        """A pool's nodes, whatever their machines."""
        return [node for offering in self.offerings[pool] for node in offering.nodes.values()]

    def nodes(self) -> Iterator[Node]:
        """Every node that is not gone, in node order, the head last."""
        for pool in self.pools_and_head:
            yield from pool.nodes.values()
