"""What Ray refuses in a job, and its autoscaler in a configuration."""

from collections.abc import Iterator, Mapping

from ...notation.errors import LocatedProblem, Location, quote, suggest
from ...notation.quantities import describe_amount
from ...scenario.checks.rules import Rules
from ...scenario.model.pool_machines import machines
from ...scenario.model.scenario import Scenario
from ...scenario.model.workload import Job
from .settings import RaySettings

_NO_GROUP = "The job is in no placement group. Give it placement_group or in_group, or turn this off."


class RayRules(Rules):
    def scheduler_problems(self, scenario: Scenario) -> Iterator[LocatedProblem]:
        groups = {job.name: job for job in scenario.jobs if job.placement_group}
        for index, job in enumerate(scenario.jobs):
            if job.placement_group and not job.holds_cpus:
                yield ("jobs", index, "holds_cpus"), "A placement group's bundles always hold their CPUs. Turn this on."
            if job.in_group and (problem := _why_not_inside(job, groups)):
                yield ("jobs", index, "in_group"), problem
            elif job.children and job.children.in_group:
                group = job if job.placement_group else groups.get(job.in_group or "")
                problem = _beyond_bundle(job.children.resources, group) if group else _NO_GROUP
                if problem:
                    yield ("jobs", index, "children", "in_group"), problem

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


def _why_not_inside(job: Job, groups: Mapping[str, Job]) -> str:
    if job.placement_group:
        return "A placement group cannot be inside another. Clear this, or placement_group."
    if (group := groups.get(job.in_group or "")) is None:
        name = str(job.in_group)
        return f"No job {quote(name)} has a placement_group. {suggest(name, groups) if groups else 'Give it one.'}"
    if group.children and group.children.in_group:
        return f"The bundles of {group.name} are kept for its own nested tasks. Name another group."
    if group.repeat and (
        group.application is None or group.application != job.application or group.detached or job.detached
    ):
        return f"Job {group.name} repeats, so it is many groups. Put both jobs in one application, and detach neither."
    return _beyond_bundle(job.resources, group)


def _beyond_bundle(resources: Mapping[str, float], group: Job) -> str:
    for name, amount in resources.items():
        if amount > (held := group.resources.get(name, 0)):
            return (
                f"Ray refuses a task that fits no bundle: it requests {describe_amount(amount, name)}, and a bundle of "
                f"{group.name} has {describe_amount(held, name)}. Request less, or make the bundles larger."
            )
    return ""


def _fractions(resources: Mapping[str, float], where: Location) -> Iterator[LocatedProblem]:
    for name, amount in resources.items():
        if amount != int(amount):
            yield (*where, name), f"{amount} is refused by Ray's autoscaler. Use a whole number."
