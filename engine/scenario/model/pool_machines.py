"""What a pool's nodes are: one machine for most pools, and a choice of them for a Karpenter NodePool."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from ...machines import aws
from ...machines.catalogue import InstanceType, accelerator_prices, catalogue
from ...notation.quantities import units, whole
from ...systems.karpenter.requirements import holds

if TYPE_CHECKING:
    from .cluster import Pool
    from .scenario import Scenario

PODS = "pods"
"""Pod slots are a resource only in scenarios whose jobs ask for them."""


@dataclass(frozen=True)
class Machine:
    instance_type: str
    """Empty for a pool that gives its own resources."""
    size: Mapping[str, float]
    """Its nominal size, which Karpenter's limits add up."""
    resources: Mapping[str, float]
    """What is left for asks."""
    price_per_hour: float
    spot: bool = False
    labels: Mapping[str, str] = field(default_factory=dict)

    def less(self, overhead: Mapping[str, float], sign: int = 1) -> Machine:
        """Overhead in a resource that the machine lacks is no overhead."""
        left = {
            name: whole(max(units(amount) - sign * units(overhead.get(name, 0)), 0)) if amount else 0
            for name, amount in self.resources.items()
        }
        return replace(self, resources=left) if overhead else self


def machines(scenario: Scenario, pool: Pool) -> list[Machine]:
    """As the autoscaler reckons them, cheapest first. Only an invalid pool has none."""
    settings, types = scenario.autoscaler, catalogue(scenario) if pool.machine_type or not pool.resources else {}
    if pool.machine_type:
        named = types.get(pool.machine_type)
        found = [_of_type(scenario, pool, named, spot=pool.spot)] if named else []
    elif pool.resources:
        found = [Machine("", pool.resources, pool.resources, pool.price_per_hour, pool.spot, pool.labels)]
    else:
        found = sorted(_allowed(scenario, pool, types), key=lambda each: (each.price_per_hour, each.instance_type))
    if settings.kind != "karpenter":
        return found
    return [
        replace(each.less(settings.daemonset_overhead), labels=_node_labels(pool, each.labels, spot=each.spot))
        for each in found
    ]


def min_values(pool: Pool) -> dict[str, int]:
    """How many values of each label a launch must keep open. A pool of one machine has no choice to keep."""
    needed: dict[str, int] = {}
    for each in () if pool.resources or pool.machine_type else pool.requirements:
        if each.min_values and each.key in aws.MODELLED_LABELS:
            needed[each.key] = max(each.min_values, needed.get(each.key, 0))
    return needed


def head_machine(scenario: Scenario) -> Machine | None:
    settings = scenario.autoscaler
    if settings.kind == "ray":
        return Machine("", settings.head, settings.head, settings.head_price_per_hour)
    if settings.kind != "vertex":
        return None
    named = catalogue(scenario).get(settings.head_machine_type or "")
    size = named.resources if named else {}
    price = settings.head_price_per_hour or (named.price_per_hour if named else 0)
    return Machine(named.name if named else "", size, {**size, "cpu": 0}, price)


def as_launched(scenario: Scenario, machine: Machine) -> Machine:
    """What the machine really offers, which a fault can make more or less than the autoscaler reckons."""
    if scenario.autoscaler.kind == "none":
        return machine
    return machine.less(scenario.faults.missing_overhead, -1).less(scenario.faults.extra_overhead)


def _of_type(scenario: Scenario, pool: Pool, instance: InstanceType, *, spot: bool) -> Machine:
    settings, size, price = scenario.autoscaler, dict(instance.resources), instance.price_per_hour
    if settings.kind == "vertex" and pool.accelerator_count and not size.get("gpu"):
        size["gpu"] = pool.accelerator_count
        price += pool.accelerator_count * accelerator_prices().get(pool.accelerator_type or "", 0)
    size |= pool.resources
    if settings.kind != "karpenter":
        return Machine(instance.name, size, size, pool.price_per_hour or price, spot, pool.labels)
    if any(PODS in job.resources for job in scenario.jobs):
        size.setdefault(PODS, aws.pod_slots(instance))
    price = pool.price_per_hour or round(price * (1 - settings.spot_discount * spot), 9)
    machine = Machine(instance.name, size, size, price, spot, aws.labels(instance) | pool.labels)
    return machine.less(aws.system_reserve(instance)) if settings.system_reserve else machine


def _allowed(scenario: Scenario, pool: Pool, types: Mapping[str, InstanceType]) -> Iterator[Machine]:
    tests = [each for each in pool.requirements if each.key in aws.MODELLED_LABELS]
    for instance in types.values() if scenario.autoscaler.kind == "karpenter" else ():
        labels = aws.labels(instance)
        for spot in (True, False) if instance.cloud == "aws" else ():
            offered = labels | {aws.CAPACITY_TYPE: _capacity_type(spot)}
            if all(holds(test, offered) for test in tests):
                yield _of_type(scenario, pool, instance, spot=spot)


def _node_labels(pool: Pool, labels: Mapping[str, str], *, spot: bool) -> dict[str, str]:
    """A requirement on a label that the catalogue does not know, such as the zone, is met by its first value."""
    chosen = {
        each.key: each.values[0]
        for each in pool.requirements
        if each.operator == "In" and each.values and each.key not in aws.MODELLED_LABELS
    }
    return {**chosen, "karpenter.sh/nodepool": pool.name, aws.CAPACITY_TYPE: _capacity_type(spot), **labels}


def _capacity_type(spot: bool) -> str:
    return "spot" if spot else "on-demand"
