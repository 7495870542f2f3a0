"""A cluster's machines, nodes and jobs, as in the scenario. Policies read it; only the simulation writes it."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cache, cached_property, partial
from itertools import chain, count
from operator import attrgetter

from ..notation.durations import ticks
from ..notation.label_selectors import UNNAMED_VALUE, Expression, Selector, parse_selector
from ..notation.selectors import tolerates
from ..registry import Feature
from ..scenario.model.cluster import ListedNode, Pool
from ..scenario.model.near_misses import KnownLabels, node_labels
from ..scenario.model.node_filters import NodeFilter, OpenLabels, as_expressions
from ..scenario.model.pods import DAEMON_SET_TOLERATIONS, HOSTNAME, NODE_NAME, ZONE
from ..scenario.model.pool_machines import Machine, Machines, as_launched, as_served, head_machine, machines
from ..scenario.model.quotas import PodAdditions
from ..scenario.model.scenario import Scenario
from ..scenario.model.workload import Job
from .node_kinds import NodeKinds
from .pod_counts import PodSlots
from .state import HEAD, AllowedKinds, JobState, MachinePool, Node, NodeKind, Shape, SuitedMachines
from .vectors import ResourceSpace, Vector

_NAMES = (HOSTNAME, NODE_NAME)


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
        self._additions = scenario.quotas.pod_additions(
            scenario.served_jobs(), scenario.queue_versions(), scenario.admission
        )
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
        self._rooms: dict[Hashable, Vector] = {}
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
        self._nodes_by_machine = [pool.nodes for pool in self.pools_and_head]
        self._shapes: dict[object, Shape] = {}
        self._suited, self._allowed = cache(self._suited_machines), cache(AllowedKinds)
        self._has_anti_affinity = any(term.weight is None for job in scenario.jobs for term in job.pod_anti_affinity)
        self.jobs = {job.name: self._job(job) for job in scenario.jobs_with_children()}
        for job in scenario.jobs:
            if child := job.child_job():
                self.jobs[job.name].children = self.jobs.get(child.name)
        for name, additions in self._additions.items():
            for number, each in enumerate(additions, 1):  # No name that a person can write has brackets.
                self.jobs[f"{name} [variant {number}]"] = self._add_variant(self.jobs[name], each)
        for job in scenario.served_jobs() if scenario.has(Feature.GANGS) else ():
            if job.placeholder_resources:
                self.jobs[f"{job.name} [placeholders]"] = self._add_placeholders(self.jobs[job.name])
        self.standing_request: tuple[tuple[Shape, int], ...] = ()
        """The bundles of the latest `request_resources`, with their counts."""

    def _expressions(self) -> Iterator[Expression]:
        for additions in dict.fromkeys(chain.from_iterable(self._additions.values())):
            yield from _as_selector(additions)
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
        capacity, expected = self._room(real), self._room(nominal)
        return MachinePool(spec, next(self._indexes), real, capacity, expected)

    def _room(self, machine: Machine) -> Vector:
        """Thousands of machines have a few hundred sizes."""
        if (key := tuple(machine.resources.items())) not in self._rooms:
            self._rooms[key] = self.space.vector(machine.resources)
        return self._rooms[key]

    def _listed_kind(self, pool: MachinePool, node: ListedNode) -> NodeKind:
        """Without the zone that it gets if it names none."""
        labels = self.labels_of(pool, node.name, node.labels)
        taints = tuple(dict.fromkeys(pool.spec.taints + node.taints))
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
        else:
            job.holds_cpus = spec.holds_cpus
        return job

    def _add_variant(self, job: JobState, additions: PodAdditions) -> JobState:
        shape, own = job.shape, job.shape.filter
        node_filter = own._replace(
            selector=tuple(dict.fromkeys(own.selector + _as_selector(additions))),
            tolerations=tuple(dict.fromkeys(own.tolerations + additions.tolerations)),
        )
        selector = {**shape.selector, **dict(additions.node_labels)}
        shape = self._shape(shape.amounts, selector, node_filter, shape.neighbours, shape.is_pod)
        variant = job.variants[additions] = JobState(job.spec, shape, is_stuck=job.is_stuck, startup=job.startup)
        variant.listed = job
        return variant

    def _add_placeholders(self, job: JobState) -> JobState:
        requested = self._slots.requested(job.spec, placeholder=True)
        variant = job.variants[None] = JobState(job.spec, self.resized(job.shape, self.space.vector(requested)))
        variant.listed = job
        return variant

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
            needs = tuple(amount or -math.inf for amount in amounts)
            allows, suited = self._allowed(node_filter), partial(self._suited, node_filter)
            self._shapes[key] = Shape(amounts, selector, named, node_filter, allows, neighbours, needs, is_pod, suited)
        return self._shapes[key]

    def _suited_machines(self, node_filter: NodeFilter) -> SuitedMachines:
        new, suited = [], set(self._suited_listed(node_filter))
        names = [value for each in node_filter.expressions() if each.key in _NAMES for value in each.values]
        for offerings in (*self.offerings.values(), *([(self.head,)] if self.head else [])):
            spec = offerings[0].spec
            if tolerates(node_filter.tolerations, spec.taints):
                open_labels = self.open_labels(spec)
                new += _selectable(node_filter, offerings, open_labels)
                for name in names:  # A job may select a node by the name that its pool will give it.
                    if name.rpartition("-")[0] == spec.name and name not in self.listed:
                        suited.update(_selectable(node_filter, offerings, {**open_labels, **self._naming(name)}))
        return SuitedMachines(sorted(suited.union(new), key=attrgetter("index")), new)

    def _suited_listed(self, node_filter: NodeFilter) -> Iterator[MachinePool]:
        for kind in dict.fromkeys(self.listed.values()):
            zones = None if ZONE in kind.labels else self.open_labels(kind.pool.spec).get(ZONE)
            is_selected = node_filter.could_select(kind.labels, {ZONE: zones} if zones else {})
            if is_selected and tolerates(node_filter.tolerations, kind.taints):
                yield kind.pool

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
        # Of a NodePool's thousands of machines few have nodes, and `filter` passes over the others quickly.
        return chain.from_iterable(map(dict.values, filter(None, self._nodes_by_machine)))


def _as_selector(additions: PodAdditions) -> Selector:
    return tuple(Expression(key, "In", (value,)) for key, value in additions.node_labels)


def _selectable(node_filter: NodeFilter, machines: Iterable[MachinePool], open_labels: OpenLabels) -> list[MachinePool]:
    return [each for each in machines if node_filter.could_select(each.machine.labels, open_labels)]


def _identity(machine: Machine) -> Hashable:
    return machine.instance_type, machine.spot, machine.price_per_hour, frozenset(machine.resources.items())
