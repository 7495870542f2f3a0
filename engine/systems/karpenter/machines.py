"""The instance types that a NodePool may buy, with their prices, labels and allocatable resources."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ...machines import aws
from ...machines.catalogue import InstanceType, catalogue
from ...scenario.model.cluster import Pool
from ...scenario.model.pool_machines import PODS, ClusterSpec, Machine, Machines
from .requirements import holds
from .settings import NODES, KarpenterSettings, NodePoolSettings


class KarpenterMachines(Machines):
    def of_pool(self, scenario: ClusterSpec, pool: Pool) -> list[Machine]:
        if has_own_machine(pool):
            found = super().of_pool(scenario, pool)
        else:
            found = sorted(_allowed(scenario, pool), key=lambda each: (each.price_per_hour, each.instance_type))
        overhead = KarpenterSettings.of(scenario.autoscaler).daemonset_overhead
        return [replace(each.less(overhead), labels=_node_labels(pool, each)) for each in found]

    def of_type(self, scenario: ClusterSpec, pool: Pool, instance: InstanceType) -> Machine:
        return _offering(scenario, pool, instance, spot=pool.spot)

    def capacity_limits(self, pool: Pool) -> Mapping[str, float]:
        return NodePoolSettings.of(pool).limits

    def nodes_within_limits(self, scenario: ClusterSpec, pool: Pool, machine: Machine | None = None) -> float:
        limits = self.capacity_limits(pool)
        choices = [machine] if machine else self.of_pool(scenario, pool) if limits else []
        sizes = [{NODES: 1, **each.size} for each in choices]
        smallest = {name: min((size.get(name, 0) for size in sizes), default=0) for name in limits}
        return min((limits[name] // amount for name, amount in smallest.items() if amount), default=math.inf)


def has_own_machine(pool: Pool) -> bool:
    """Whether the pool leaves Karpenter no choice of instance type."""
    return bool(pool.resources or pool.machine_type)


def min_values(pool: Pool) -> dict[str, int]:
    """How many values of each label a launch must leave the cloud to choose from."""
    needed: dict[str, int] = {}
    for each in () if has_own_machine(pool) else NodePoolSettings.of(pool).requirements:
        if each.min_values and each.key in aws.MODELLED_LABELS:
            needed[each.key] = max(each.min_values, needed.get(each.key, 0))
    return needed


def _offering(scenario: ClusterSpec, pool: Pool, instance: InstanceType, *, spot: bool) -> Machine:
    settings, size = KarpenterSettings.of(scenario.autoscaler), instance.resources | pool.resources
    if any(PODS in job.resources for job in scenario.jobs):
        size.setdefault(PODS, aws.pod_slots(instance))
    price = pool.price_per_hour or round(instance.price_per_hour * (1 - settings.spot_discount * spot), 9)
    machine = Machine(instance.name, size, size, price, spot, aws.labels(instance) | pool.labels)
    return machine.less(aws.system_reserve(instance)) if settings.system_reserve else machine


def _allowed(scenario: ClusterSpec, pool: Pool) -> Iterator[Machine]:
    requirements = [each for each in NodePoolSettings.of(pool).requirements if each.key in aws.MODELLED_LABELS]
    for instance in catalogue(scenario).values():
        for spot in (True, False) if instance.cloud == "aws" else ():
            labels = aws.labels(instance) | _capacity_type(spot)
            if all(holds(requirement, labels) for requirement in requirements):
                yield _offering(scenario, pool, instance, spot=spot)


def _node_labels(pool: Pool, machine: Machine) -> dict[str, str]:
    """A requirement on a label that the catalogue does not know, such as the zone, is met by its first value."""
    chosen = {
        each.key: each.values[0]
        for each in NodePoolSettings.of(pool).requirements
        if each.operator == "In" and each.values and each.key not in aws.MODELLED_LABELS
    }
    return {**chosen, "karpenter.sh/nodepool": pool.name, **_capacity_type(machine.spot), **machine.labels}


def _capacity_type(spot: bool) -> dict[str, str]:
    return {aws.CAPACITY_TYPE: "spot" if spot else "on-demand"}
