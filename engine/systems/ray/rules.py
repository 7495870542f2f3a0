"""What Ray's autoscaler refuses in a configuration."""

from collections.abc import Iterator, Mapping

from ...notation.errors import LocatedProblem, Location
from ...notation.quantities import describe_amount
from ...scenario.checks.rules import Rules
from ...scenario.model.pool_machines import machines
from ...scenario.model.scenario import Scenario
from .settings import RaySettings


class RayRules(Rules):
    def autoscaler_problems(self, scenario: Scenario) -> Iterator[LocatedProblem]:
        settings = RaySettings.of(scenario.autoscaler)
        yield from _fractions(settings.head, ("autoscaler", "head"))
        for index, pool in enumerate(scenario.pools):
            yield from _fractions(pool.resources, ("pools", index, "resources"))
            for name, amount in (each for machine in machines(scenario, pool) for each in machine.resources.items()):
                # A type's memory in GiB need not come to whole bytes, but the real machine's does.
                if amount != int(amount) and name not in (*pool.resources, "memory"):
                    message = (
                        f"This type has {describe_amount(amount, name)}, and Ray's autoscaler refuses fractions. "
                        f"Choose another type, or give {name} a whole number under the pool's resources."
                    )
                    yield ("pools", index, "machine_type"), message
        most, least = scenario.autoscaler.max_workers, sum(pool.min for pool in scenario.pools)
        if most is not None and least > most:
            message = f"{most} is below the sum of the pools' mins. Use {least} or more, or lower the mins."
            yield ("autoscaler", "max_workers"), message
        if settings.version == "1.0" and (pools := len(scenario.pools)) != 1:
            message = f"Ray 1.0 scales one kind of worker, and there are {pools} pools."
            yield ("autoscaler", "version"), f"{message} Use one pool, or a later version."
        if settings.version == "1.0" and settings.target_utilization_fraction == 0:
            message = "Ray 1.0 divides the load by this target, so it cannot be 0. Use a share up to 1, such as 0.8."
            yield ("autoscaler", "target_utilization_fraction"), message


def _fractions(resources: Mapping[str, float], where: Location) -> Iterator[LocatedProblem]:
    for name, amount in resources.items():
        if amount != int(amount):
            yield (*where, name), f"{amount} is refused by Ray's autoscaler. Use a whole number."
