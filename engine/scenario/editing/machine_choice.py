"""Changes to a pool's machine that take several settings at once. Each function gives the new value of each field."""

from collections.abc import Mapping
from typing import Any

from ...machines import aws
from ...machines.catalogue import InstanceType, catalogue
from ...notation.selectors import matches, tolerates
from ...systems.karpenter.settings import NODES
from ..model.cluster import Pool
from ..model.pool_machines import PODS, Machine, machines
from ..model.scenario import Scenario

OWN_RESOURCES = "[resources]"
ANY_MACHINE = "[any]"
"""Choices beside the catalogue's types. No name has brackets."""

CLOUD_OF = {"vertex": "gcp", "karpenter": "aws"}
"""For the autoscalers that use one cloud's machines."""

_SIZE = ("cpu", "memory", "gpu")
_NO_ACCELERATOR = {"accelerator_type": None, "accelerator_count": None}


def machine_choice(pool: Pool) -> str:
    return pool.machine_type or (OWN_RESOURCES if pool.resources else ANY_MACHINE)


def takes_accelerators(instance: InstanceType) -> bool:
    return instance.name.startswith("n1-")


def with_machine(scenario: Scenario, pool: Pool, choice: str) -> dict[str, Any]:
    if choice == OWN_RESOURCES:
        return written_out(likeliest_machine(scenario, pool))
    cleared = {"machine_type": None, "resources": None, "price_per_hour": None}
    if choice == ANY_MACHINE:
        return cleared | _NO_ACCELERATOR | {"spot": None}
    custom = {name: amount for name, amount in pool.resources.items() if name not in _SIZE}
    accelerator = {} if takes_accelerators(catalogue(scenario)[choice]) else _NO_ACCELERATOR
    return cleared | accelerator | {"machine_type": choice, "resources": custom}


def written_out(machine: Machine) -> dict[str, Any]:
    """The same size and price, without the catalogue."""
    own = {"resources": dict(machine.size), "price_per_hour": round(machine.price_per_hour, 5)}
    return {"machine_type": None, **own, **_NO_ACCELERATOR}


def with_accelerator(pool: Pool, name: str) -> dict[str, Any]:
    return {"accelerator_type": name, "accelerator_count": pool.accelerator_count or 1} if name else {**_NO_ACCELERATOR}


def likeliest_machine(scenario: Scenario, pool: Pool) -> Machine:
    """Of those that the pool may buy, the cheapest that suits the most jobs, on demand where that is allowed."""
    jobs = [job for job in scenario.jobs if tolerates(job.tolerations, pool.taints)]
    needs = {(tuple(job.resources.items()), tuple(job.label_selector.items())) for job in jobs}

    def suited(machine: Machine) -> int:
        room = {PODS: 1, **machine.resources}
        return sum(
            matches(dict(selector), machine.labels) and all(amount <= room.get(name, 0) for name, amount in amounts)
            for amounts, selector in needs
        )

    return min(machines(scenario, pool), key=lambda machine: (-suited(machine), machine.spot))


def nodes_within_limits(pool: Pool, size: Mapping[str, float]) -> int | None:
    """How many machines of this size a NodePool's limits allow; `None` if they do not limit it."""
    per_node = {NODES: 1, **size}
    return min((int(most // per_node[name]) for name, most in pool.limits.items() if per_node.get(name)), default=None)


def label_values(scenario: Scenario, key: str) -> list[str]:
    """What a requirement on this label could name, numbers in order of size."""
    if key == aws.CAPACITY_TYPE:
        return ["on-demand", "spot"]
    labels = (aws.labels(each) for each in catalogue(scenario).values() if each.cloud == "aws")
    values = {each[key] for each in labels if each.get(key)}
    return sorted(values, key=lambda value: (int(value) if value.isdecimal() else 0, value))


def requirement_on(scenario: Scenario, pool: Pool, key: str) -> Mapping[str, Any]:
    """One that the pool's likeliest machine meets, so that the pool is left with something to buy."""
    if value := likeliest_machine(scenario, pool).labels.get(key):
        return {"key": key, "operator": "In", "values": [value]}
    if value := next(filter(None, (machine.labels.get(key) for machine in machines(scenario, pool))), None):
        return {"key": key, "operator": "In", "values": [value]}
    return {"key": key, "operator": "DoesNotExist" if key in aws.MODELLED_LABELS else "Exists", "values": []}
