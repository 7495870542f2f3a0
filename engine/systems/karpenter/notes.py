"""Karpenter's settings that do not do what they seem to."""

from collections.abc import Iterator

from ...machines import aws
from ...machines.catalogue import catalogue
from ...notation.durations import format_duration
from ...notation.errors import Problem, quote, suggest
from ...scenario.model.cluster import Pool
from ...scenario.model.pool_machines import machines
from ...scenario.model.scenario import Scenario
from .settings import NODES, REGISTRATION_SECONDS, Requirement

_CATALOGUE_LABELS = (aws.INSTANCE_TYPE, "karpenter.k8s.aws/instance-family")


def karpenter_notes(scenario: Scenario) -> Iterator[Problem]:
    for pool in scenario.pools if scenario.autoscaler.kind == "karpenter" else ():
        of_machines = _one_machine(pool) if pool.resources or pool.machine_type else _choice(scenario, pool)
        for field, message in (*of_machines, *_limits(scenario, pool), *_disruption(pool)):
            yield Problem(f"pools[{pool.name}].{field}", message)


def _one_machine(pool: Pool) -> Iterator[tuple[str, str]]:
    if any(each.key in aws.MODELLED_LABELS for each in pool.requirements):
        own = "machine_type" if pool.machine_type else "resources"
        yield (
            "requirements",
            f"They choose nothing, as the pool gives its own {own}. Clear that to let Karpenter choose.",
        )


def _choice(scenario: Scenario, pool: Pool) -> Iterator[tuple[str, str]]:
    if pool.price_per_hour:
        message = "Every instance type gets this one price, so none is cheaper than another."
        yield "price_per_hour", f"{message} Use 0 for the catalogue's prices."
    if pool.spot:
        yield "spot", f"It has no effect where Karpenter chooses the type. Use a requirement on {aws.CAPACITY_TYPE}."
    if pool.initial_nodes or pool.min:
        cheapest = machines(scenario, pool)[0].instance_type
        message = f"These nodes are of the cheapest type allowed, {cheapest}, whatever the jobs need."
        yield "initial" if pool.initial else "min", message
    for index, requirement in enumerate(pool.requirements):
        yield from ((f"requirements[{index}]", message) for message in _requirement(scenario, requirement))


def _requirement(scenario: Scenario, requirement: Requirement) -> Iterator[str]:
    key, values = requirement.key, requirement.values
    if key not in aws.MODELLED_LABELS:
        effect = f"Nodes are labelled {quote(values[0])}" if requirement.operator == "In" else "It is ignored"
        yield f"The catalogue does not know the label {quote(key)}, so it rules out no type. {effect}."
    elif requirement.operator in ("Exists", "DoesNotExist") and values:
        yield f"{requirement.operator} takes no notice of values. Leave them out, or use In or NotIn."
    elif requirement.operator == "In" and key == aws.CAPACITY_TYPE and "reserved" in values:
        yield "Capacity reservations are not modelled, so reserved is ignored."
    elif requirement.operator == "In" and key in _CATALOGUE_LABELS:
        types = [each for each in catalogue(scenario).values() if each.cloud == "aws"]
        known = dict.fromkeys(aws.labels(each).get(key, "") for each in types)
        if missing := [value for value in values if value.lower() not in known]:
            yield f"The catalogue has no {', '.join(missing)}. Add types under instance_types to buy them."


def _limits(scenario: Scenario, pool: Pool) -> Iterator[tuple[str, str]]:
    sizes = [machine.size for machine in machines(scenario, pool)] if pool.limits else []
    names = dict.fromkeys([NODES, *(name for size in sizes for name in size)])
    for name, limit in pool.limits.items():
        if name not in names:
            yield f"limits.{name}", f"It limits nothing: none of the pool's machines has any. {suggest(name, names)}"
        elif name != NODES and all(size.get(name, 0) > limit for size in sizes):
            yield f"limits.{name}", "Even one of the pool's machines has more, so Karpenter will buy none."


def _disruption(pool: Pool) -> Iterator[tuple[str, str]]:
    if pool.boot_time > REGISTRATION_SECONDS:
        yield (
            "boot_time",
            f"Karpenter gives up on a node that has not joined in {format_duration(REGISTRATION_SECONDS)}.",
        )
    if pool.consolidate_after == "never" and pool.budgets:
        yield "budgets", "They limit only consolidation, which consolidate_after has switched off."
    for index, budget in enumerate(pool.budgets):
        if set(budget.reasons) == {"Drifted"}:
            yield f"budgets[{index}]", "It has no effect: pools are not edited during a run, so no node drifts."
