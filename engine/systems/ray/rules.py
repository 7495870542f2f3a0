"""What Ray's autoscaler refuses in a configuration."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from ...notation.errors import LocatedProblem, Location
from ...scenario.model.pool_machines import machines

if TYPE_CHECKING:
    from ...scenario.model.scenario import Scenario


def faults(scenario: Scenario) -> Iterator[LocatedProblem]:
    settings = scenario.autoscaler
    yield from _fractions(settings.head, ("autoscaler", "head"))
    for index, pool in enumerate(scenario.pools):
        yield from _fractions(pool.resources, ("pools", index, "resources"))
        for name, amount in (each for machine in machines(scenario, pool) for each in machine.resources.items()):
            # A type's memory in GiB need not come to whole bytes, but the machine's does.
            if amount != int(amount) and name not in (*pool.resources, "memory"):
                message = (
                    f"It has {amount} {name}, which Ray's autoscaler refuses. "
                    f"Choose another type, or give a whole number of {name} under the pool's resources."
                )
                yield ("pools", index, "machine_type"), message
    most, least = settings.max_workers, sum(pool.min for pool in scenario.pools)
    if most is not None and least > most:
        message = f"{most} is below the sum of the pools' mins. Use {least} or more, or lower the mins."
        yield ("autoscaler", "max_workers"), message
    if settings.version == "1.0":
        yield from _load_based(scenario)


def _fractions(resources: Mapping[str, float], where: Location) -> Iterator[LocatedProblem]:
    for name, amount in resources.items():
        if amount != int(amount):
            yield (*where, name), f"{amount} is refused by Ray's autoscaler. Use a whole number."


def _load_based(scenario: Scenario) -> Iterator[LocatedProblem]:
    if (pools := len(scenario.pools)) != 1:
        message = f"Ray 1.0 scales one kind of worker, and there are {pools} pools. Use one pool, or a later version."
        yield ("autoscaler", "version"), message
    if scenario.autoscaler.target_utilization_fraction == 0:
        message = "Ray 1.0 divides the load by it, so it cannot be 0. Use a share up to 1, such as 0.8."
        yield ("autoscaler", "target_utilization_fraction"), message
