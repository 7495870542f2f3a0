"""What a pool's nodes and the head node are. An autoscaler that has its own view of them supplies `Machines`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

from ...machines import kubelet
from ...machines.aws import INSTANCE_TYPE
from ...machines.catalogue import HasInstanceTypes, InstanceType, catalogue
from ...machines.instance_type import ARCH, OS
from ...machines.labels import type_labels
from ...notation.caching import cached_by_identity
from ...notation.label_selectors import Expression
from ...notation.quantities import units, whole
from ...registry import Feature, Part, Policy
from .cluster import Autoscaler, ListedNode, Pool
from .faults import Faults
from .node_filters import OpenLabels
from .pods import ZONE
from .workload import Job

PODS = kubelet.PODS
"""Pod slots are a resource only in scenarios that name them, as a node, a job or a queue may."""


class ClusterSpec(HasInstanceTypes, Protocol):
    """The sections of a scenario that decide what its nodes are."""

    @property
    def pools(self) -> tuple[Pool, ...]: ...
    @property
    def autoscaler(self) -> Autoscaler: ...
    @property
    def jobs(self) -> tuple[Job, ...]: ...
    @property
    def faults(self) -> Faults: ...
    @property
    def placement(self) -> Policy: ...
    def has(self, feature: Feature) -> bool: ...


@dataclass(frozen=True)
class Machine:
    instance_type: str
    """Empty for a pool that gives its own resources."""
    size: Mapping[str, float]
    """Its capacity, which a pool's limits add up."""
    resources: Mapping[str, float]
    """What is allocatable to asks."""
    price_per_hour: float
    spot: bool = False
    labels: Mapping[str, str] = field(default_factory=dict)
    advertised: Mapping[str, float] | None = None
    """The size that the cloud gives, where the capacity differs from it."""

    @property
    def nominal(self) -> Mapping[str, float]:
        """The size as a pool's `resources` would give it."""
        return self.advertised or self.size

    def less(self, overhead: Mapping[str, float], sign: int = 1) -> Self:
        """Overhead in a resource that the machine lacks is ignored."""
        if not overhead:
            return self
        left = {
            name: whole(max(units(amount) - sign * units(overhead.get(name, 0)), 0)) if amount else 0
            for name, amount in self.resources.items()
        }
        return replace(self, resources=left)


class Machines(Part):
    """By default a pool has one kind of machine and runs as it is written, and there is no head node."""

    module = "machines"

    def of_pool(self, scenario: ClusterSpec, pool: Pool) -> list[Machine]:
        if pool.machine_type:
            named = catalogue(scenario).get(pool.machine_type)
            return [self.of_type(scenario, pool, named)] if named else []
        own = Machine("", pool.resources, pool.resources, pool.price_per_hour, pool.spot, pool.labels)
        return [own] if pool.resources else []

    def of_type(self, scenario: ClusterSpec, pool: Pool, instance: InstanceType) -> Machine:
        size = instance.resources | pool.resources
        price = pool.price_per_hour or instance.price(spot=pool.spot, discount=scenario.autoscaler.spot_discount)
        if not scenario.has(Feature.PODS):
            return Machine(instance.name, size, size, price, pool.spot, pool.labels)
        extras = kubelet.extras(instance, asked_resources(scenario))
        labels = {key: value for key, value in type_labels(instance).items() if key in (INSTANCE_TYPE, ARCH, OS)}
        return Machine(instance.name, size, size | extras | size, price, pool.spot, labels | pool.labels)

    def of_node(self, scenario: ClusterSpec, pool: Pool, node: ListedNode, offered: Sequence[Machine]) -> Machine:
        """The machine of a listed node. `offered` is what `of_pool` gave."""
        typed = [each for each in offered if each.instance_type == node.machine_type] if node.machine_type else offered
        if not typed:
            own: dict[str, object] = {"machine_type": node.machine_type, "resources": {}, "price_per_hour": 0.0}
            typed = self.of_pool(scenario, pool.model_copy(update=own))
        machine = min(typed, key=lambda each: _labels_that_differ(each.labels, node.labels))
        if not node.resources:
            return machine
        return replace(
            machine, resources=node.resources, size=machine.size if machine.instance_type else node.resources
        )

    def open_labels(self, scenario: ClusterSpec, pool: Pool) -> OpenLabels:
        """The labels that a launch may give the pool's nodes, in place of their machine's."""
        has_choice = pool.zones and ZONE not in pool.labels
        return {ZONE: (Expression(ZONE, "In", pool.zones),)} if has_choice else {}

    def head(self, scenario: ClusterSpec) -> Machine | None:
        return None

    def as_served(self, scenario: ClusterSpec, pool: Pool) -> Pool:
        return pool

    def capacity_limits(self, pool: Pool) -> Mapping[str, float]:
        """The most of each resource that the nodes which the autoscaler adds to the pool may add up to."""
        return {}

    def nodes_within_limits(self, scenario: ClusterSpec, pool: Pool, machine: Machine | None = None) -> float:
        """The most nodes that `capacity_limits` leave room for: of this machine, or of any that the pool may buy."""
        return math.inf


def _labels_that_differ(labels: Mapping[str, str], others: Mapping[str, str]) -> int:
    return sum(others.get(key, value) != value for key, value in labels.items())


def asked_resources(scenario: ClusterSpec) -> frozenset[str]:
    """A machine's devices and disk are left out unless a job asks for them, so that no chart shows them for nothing."""
    return _asked_by(scenario.jobs)


@cached_by_identity
def _asked_by(jobs: tuple[Job, ...]) -> frozenset[str]:
    return frozenset(name for job in jobs for name in job.resources)


def machines(scenario: ClusterSpec, pool: Pool) -> list[Machine]:
    """The pool's machines as the autoscaler believes them to be, cheapest first. Only an invalid pool has none."""
    return Machines.of(scenario.autoscaler.policy).of_pool(scenario, pool)


def head_machine(scenario: ClusterSpec) -> Machine | None:
    """A child cluster has one even without an autoscaler."""
    system = scenario.placement if scenario.has(Feature.NODES_ARE_PODS) else scenario.autoscaler.policy
    return Machines.of(system).head(scenario)


def as_served(scenario: ClusterSpec, pool: Pool) -> Pool:
    """The pool as it runs. A managed service may fix some of its settings, or count the head among its nodes."""
    return Machines.of(scenario.autoscaler.policy).as_served(scenario, pool)


def as_launched(scenario: ClusterSpec, machine: Machine) -> Machine:
    """What the machine really offers, which a fault can make more or less than the autoscaler believes."""
    if Feature.AUTOSCALER not in scenario.autoscaler.policy.has:
        return machine
    return machine.less(scenario.faults.missing_overhead, -1).less(scenario.faults.extra_overhead)
