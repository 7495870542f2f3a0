"""Choosing a pool's machine, which changes several of its settings at once."""

from typing import Any

from ...machines.catalogue import InstanceType, catalogue
from ...notation.selectors import matches, tolerates
from ...registry import parts
from ..model.cluster import Pool
from ..model.pool_machines import PODS, Machine, machines
from ..model.scenario import USUAL_RESOURCES, Scenario
from .system_part import Editing

OWN_RESOURCES = "[resources]"
ANY_MACHINE = "[any]"
"""The choices beside the catalogue's types, whose names never have brackets."""


def machine_choice(pool: Pool) -> str:
    return pool.machine_type or (OWN_RESOURCES if pool.resources else ANY_MACHINE)


def with_machine(scenario: Scenario, pool: Pool, choice: str) -> dict[str, Any]:
    """The new value of each of the pool's fields that the choice changes."""
    if choice == OWN_RESOURCES:
        return as_custom_machine(likeliest_machine(scenario, pool))
    if choice == ANY_MACHINE:
        return dict.fromkeys([*machine_fields(), "price_per_hour", "spot"])
    custom = {name: amount for name, amount in pool.resources.items() if name not in USUAL_RESOURCES}
    cleared = dict.fromkeys([*machine_fields(catalogue(scenario)[choice]), "price_per_hour"])
    return cleared | {"machine_type": choice, "resources": custom}


def machine_fields(instance: InstanceType | None = None) -> list[str]:
    """A pool's fields that say what its machine is, without those that this machine type can keep."""
    return [
        "machine_type",
        "resources",
        *(name for part in parts(Editing) for name in part.settings_unfit_for(instance)),
    ]


def as_custom_machine(machine: Machine) -> dict[str, Any]:
    """A pool's fields for the same size and price, without a machine type."""
    own = {"resources": dict(machine.nominal), "price_per_hour": round(machine.price_per_hour, 5)}
    return dict.fromkeys(machine_fields()) | own


def likeliest_machine(scenario: Scenario, pool: Pool) -> Machine:
    """Of the machines that the pool may buy, the cheapest that suits the most jobs, on demand where that is allowed."""
    jobs = [job for job in scenario.as_admitted(scenario.jobs) if tolerates(job.tolerations, pool.taints)]
    needs = {(tuple(job.resources.items()), tuple(job.label_selector.items())) for job in jobs}

    def jobs_suited(machine: Machine) -> int:
        room = {PODS: 1, **machine.resources}
        return sum(
            matches(dict(selector), machine.labels) and all(amount <= room.get(name, 0) for name, amount in amounts)
            for amounts, selector in needs
        )

    return min(machines(scenario, pool), key=lambda machine: (-jobs_suited(machine), machine.spot))
