"""The cluster's state. Policies read it; only the simulation writes it. Times are ticks."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cache, cached_property
from itertools import chain, count

from ..notation.durations import ticks
from ..notation.label_selectors import UNNAMED_VALUE, Expression, parse_selector
from ..notation.selectors import tolerates
from ..registry import Feature
from ..scenario.model.cluster import ListedNode, Pool
from ..scenario.model.near_misses import KnownLabels, node_labels
from ..scenario.model.node_filters import NodeFilter, OpenLabels, as_expressions
from ..scenario.model.pods import DAEMON_SET_TOLERATIONS, HOSTNAME, NODE_NAME, ZONE
from ..scenario.model.pool_machines import Machine, Machines, as_launched, as_served, head_machine, machines
from ..scenario.model.scenario import Scenario
from ..scenario.model.workload import Gang, Job
from .causes import Cause
from .node_kinds import AllowedKinds, NodeKind, NodeKinds
from .pod_counts import PodSlots
from .vectors import ResourceSpace, Vector, fits

HEAD = "head"
_NAMES = (HOSTNAME, NODE_NAME)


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


@dataclass(slots=True, eq=False)
class Shape:
    """What an ask needs of a node. Equal needs share one object, so it can key a dict cheaply."""

    amounts: Vector
    selector: Mapping[str, str]
    named: tuple[int, ...]
    """The positions of its amounts above zero."""
    pools: tuple[MachinePool, ...] = field(repr=False)
    """The machines that would hold it when empty, and of which some node, listed or new, can suit it."""
    expected_pools: tuple[MachinePool, ...] = field(repr=False)
    """Those of which a new node can suit it, judged by what the autoscaler expects that node to offer."""
    filter: NodeFilter
    allows: AllowedKinds = field(repr=False)
    neighbours: Hashable
    """None unless the pods around it can shut it out. It then keeps apart the shapes that they treat differently."""
    needs: tuple[float, ...]
    """Its amounts, with no bound in place of zero, since a node may be overbooked in what it does not ask for."""
    is_pod: bool
    """It takes 1 of `pods`. Its amounts include that only if the scenario names the resource."""

    @property
    def tolerations(self) -> tuple[str, ...]:
        return self.filter.tolerations

    def fits(self, kind: NodeKind, room: Vector) -> bool:
        return fits(self.needs, room) and self.allows[kind]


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
    is_stuck: bool = False
    startup: int = 0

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
        self._has_pods = scenario.has(Feature.PODS)
        self._slots = PodSlots(scenario, self.space)
        self._machines = Machines.of(scenario.node_autoscaler)
        self._indexes = count()
        self._open_labels: dict[str, OpenLabels] = {}
        self.kinds = NodeKinds(self._expressions())
        self.offerings: dict[str, tuple[MachinePool, ...]] = {}
        """The machines that each pool can launch, cheapest first."""
        self.machine_pools: dict[str, tuple[MachinePool, ...]] = {}
        """The same, followed by the machines that only its listed nodes have."""
        self.listed: dict[str, NodeKind] = {}
        """The kind of each node that a pool lists, by its name."""
        self.refused: dict[MachinePool, None] = {}
        """The machines that have a `refused_at`."""
        self.pod_changes = 0
        """How often an ask has been placed, or has ended other than by completing."""
        self.nodes_by_name: dict[str, Node] = {}
        """The nodes that are not gone."""
        for spec in scenario.pools:
            self._add_pool(spec)
        self.pools = {name: offerings[0] for name, offerings in self.offerings.items()}
        """Each pool's only machine, or its cheapest if it has a choice."""
        self.head: MachinePool | None = None
        if machine := head_machine(scenario):
            capacity = self.space.vector(machine.resources)
            self.head = MachinePool(
                Pool(name=HEAD, min=1), next(self._indexes), machine, capacity, capacity, is_head=True
            )
        self.pools_and_head = (*chain(*self.machine_pools.values()), *filter(None, [self.head]))
        self._shapes: dict[object, Shape] = {}
        self._suited = cache(self._suited_pools)
        self._has_anti_affinity = any(term.weight is None for job in scenario.jobs for term in job.pod_anti_affinity)
        self.jobs = {job.name: self._job(job) for job in scenario.jobs_with_children()}
        for job in scenario.jobs:
            if child := job.child_job():
                self.jobs[job.name].children = self.jobs.get(child.name)
        self.standing_request: tuple[tuple[Shape, int], ...] = ()
        """The bundles of the latest `request_resources`, with their counts."""

    def _expressions(self) -> Iterator[Expression]:
        for job in self.scenario.jobs:
            yield from as_expressions(job.label_selector)
            for term in job.node_affinity:
                yield from parse_selector(term.selector)

    def _add_pool(self, spec: Pool) -> None:
        offered = machines(self.scenario, spec)
        served = as_served(self.scenario, spec)
        self.offerings[spec.name] = offerings = tuple(self._pool(served, machine) for machine in offered)
        by_machine = {_identity(each): pool for each, pool in zip(offered, offerings, strict=True) if spec.nodes}
        for node in spec.nodes:
            machine = self._machines.of_node(self.scenario, spec, node, offered)
            if (key := _identity(machine)) not in by_machine:
                by_machine[key] = self._pool(served, machine, is_measured=bool(node.resources))
            self.listed[node.name] = self._listed_kind(by_machine[key], node)
        self.machine_pools[spec.name] = tuple(dict.fromkeys([*offerings, *by_machine.values()]))

    def _pool(self, spec: Pool, nominal: Machine, *, is_measured: bool = False) -> MachinePool:
        """No fault changes what a node is stated to offer."""
        nominal = self._slots.offered(nominal)
        real = nominal if is_measured else as_launched(self.scenario, nominal)
        capacity, expected = self.space.vector(real.resources), self.space.vector(nominal.resources)
        return MachinePool(spec, next(self._indexes), real, capacity, expected)

    def _listed_kind(self, pool: MachinePool, node: ListedNode) -> NodeKind:
        """Without the zone that it gets if it names none."""
        labels, taints = (
            self.labels_of(pool, node.name, node.labels),
            tuple(dict.fromkeys(pool.spec.taints + node.taints)),
        )
        return self.kinds.of(pool, node.name, labels, taints, unschedulable=node.unschedulable)

    def labels_of(self, pool: MachinePool, name: str, own: Mapping[str, str]) -> Mapping[str, str]:
        """All the labels of such a node."""
        return {**pool.machine.labels, HOSTNAME: name, **own} if self._has_pods else {**pool.machine.labels, **own}

    def _job(self, spec: Job) -> JobState:
        if is_daemon := self._has_pods and spec.controller == "DaemonSet":
            spec = spec.model_copy(update={"tolerations": (*spec.tolerations, *DAEMON_SET_TOLERATIONS)})
        job = JobState(spec, self._shape_of(spec), is_daemon=is_daemon)
        if self._has_pods:
            job.is_stuck, job.startup = bool(spec.stuck), ticks(spec.startup_time)
        return job

    def _shape_of(self, job: Job) -> Shape:
        amounts, node_filter = self.space.vector(self._slots.requested(job)), NodeFilter.of(job, is_pod=self._has_pods)
        return self._shape(amounts, job.label_selector, node_filter, self._neighbours(job), self._slots.is_pod(job))

    def _neighbours(self, job: Job) -> Hashable:
        if self._has_pods and (job.host_ports or job.topology_spread or job.pod_affinity or job.pod_anti_affinity):
            return job.name
        return (job.namespace, frozenset(job.labels.items())) if self._has_pods and self._has_anti_affinity else None

    def shape(self, amounts: Vector, selector: Mapping[str, str], tolerations: tuple[str, ...] = ()) -> Shape:
        return self._shape(amounts, selector, NodeFilter(as_expressions(selector), (), tolerations), None, False)

    def resized(self, shape: Shape, amounts: Vector) -> Shape:
        return self._shape(amounts, shape.selector, shape.filter, shape.neighbours, shape.is_pod)

    def _shape(
        self, amounts: Vector, selector: Mapping[str, str], node_filter: NodeFilter, neighbours: Hashable, is_pod: bool
    ) -> Shape:
        key = (amounts, node_filter, neighbours, is_pod)
        if key not in self._shapes:
            named = tuple(index for index, amount in enumerate(amounts) if amount)
            allows, any_node, new_node = self._suited(node_filter)
            real = tuple(pool for pool in any_node if fits(amounts, pool.capacity))
            expected = tuple(pool for pool in new_node if fits(amounts, pool.expected))
            needs = tuple(amount or -math.inf for amount in amounts)
            self._shapes[key] = Shape(
                amounts, selector, named, real, expected, node_filter, allows, neighbours, needs, is_pod
            )
        return self._shapes[key]

    def _suited_pools(self, node_filter: NodeFilter) -> tuple[AllowedKinds, list[MachinePool], list[MachinePool]]:
        """The machines of which any node can pass the filter, and those of which a new node can."""
        names = [value for each in node_filter.expressions() if each.key in _NAMES for value in each.values]
        new: list[MachinePool] = []
        suited: set[MachinePool] = set()
        for offerings in (*self.offerings.values(), *([(self.head,)] if self.head else [])):
            spec = offerings[0].spec
            if tolerates(node_filter.tolerations, spec.taints):
                open_labels = dict(self.open_labels(spec))
                new += [each for each in offerings if node_filter.could_select(each.machine.labels, open_labels)]
                for name in (
                    name for name in names if name.rpartition("-")[0] == spec.name and name not in self.listed
                ):
                    open_labels |= self._naming(name)
                    suited.update(
                        each for each in offerings if node_filter.could_select(each.machine.labels, open_labels)
                    )
        for kind in dict.fromkeys(self.listed.values()):
            zones = {} if ZONE in kind.labels else self._machines.open_labels(self.scenario, kind.pool.spec)
            is_selected = node_filter.could_select(kind.labels, {ZONE: zones[ZONE]} if ZONE in zones else {})
            if is_selected and tolerates(node_filter.tolerations, kind.taints):
                suited.add(kind.pool)
        suited.update(new)
        return AllowedKinds(node_filter), [pool for pool in self.pools_and_head if pool in suited], new

    def open_labels(self, pool: Pool) -> OpenLabels:
        """What a new node of the pool may be given, its name included."""
        if pool.name not in self._open_labels:
            chosen = {} if pool.name not in self.offerings else self._machines.open_labels(self.scenario, pool)
            self._open_labels[pool.name] = {**chosen, **self._naming(UNNAMED_VALUE)}
        return self._open_labels[pool.name]

    @cached_property
    def node_labels(self) -> KnownLabels:
        return node_labels(self.scenario)

    def _naming(self, name: str) -> OpenLabels:
        return {key: (Expression(key, "In", (name,)),) for key in _NAMES if self._has_pods}

    def nodes_of(self, pool: str) -> list[Node]:
        """A pool's nodes, whatever their machines."""
        return [node for each in self.machine_pools[pool] for node in each.nodes.values()]

    def nodes(self) -> Iterator[Node]:
        """Every node that is not gone, in node order, the head last."""
        for pool in self.pools_and_head:
            yield from pool.nodes.values()


def _identity(machine: Machine) -> Hashable:
    return machine.instance_type, machine.spot, machine.price_per_hour, frozenset(machine.resources.items())
