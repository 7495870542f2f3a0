"""Karpenter's settings that do not do what they seem to."""

from collections.abc import Iterator

from ...machines import aws
from ...notation.durations import format_duration
from ...notation.errors import Problem, quote, suggest
from ...scenario.checks.system_notes import Notes
from ...scenario.model.cluster import Pool
from ...scenario.model.pool_machines import machines
from ...scenario.model.scenario import Scenario
from .machines import has_own_machine, type_keys, unknown_types
from .settings import NODES, REGISTRATION_SECONDS, Budget, NodePoolSettings, Requirement


class KarpenterNotes(Notes):
    def on_autoscaler(self, scenario: Scenario) -> Iterator[Problem]:
        for pool in (pool for pool in scenario.pools if NodePoolSettings.of(pool).managed):
            of_machines = _own_machine(pool) if has_own_machine(pool) else _chosen_machines(scenario, pool)
            for field, message in (*of_machines, *_limits(scenario, pool), *_disruption(pool)):
                yield Problem(f"pools[{pool.name}].{field}", message)


def _own_machine(pool: Pool) -> Iterator[tuple[str, str]]:
    if any(each.key in type_keys(pool) for each in NodePoolSettings.of(pool).requirements):
        own = "machine_type" if pool.machine_type else "resources"
        message = f"These requirements choose nothing, because the pool gives its own {own}."
        yield "requirements", f"{message} Clear that to let Karpenter choose."


def _chosen_machines(scenario: Scenario, pool: Pool) -> Iterator[tuple[str, str]]:
    if pool.price_per_hour:
        message = "Every instance type gets this one price, so none is cheaper than another."
        yield "price_per_hour", f"{message} Use 0 for the catalogue's prices."
    if pool.spot:
        yield "spot", f"This has no effect when Karpenter chooses the type. Use a requirement on {aws.CAPACITY_TYPE}."
    if pool.initial_nodes > len(pool.nodes):
        cheapest = machines(scenario, pool)[0].instance_type
        message = f"These nodes are of the cheapest type allowed, {cheapest}, whatever the jobs need."
        yield "initial" if pool.initial else "min", message
    for index, requirement in enumerate(NodePoolSettings.of(pool).requirements):
        yield from ((f"requirements[{index}]", message) for message in _requirement(scenario, pool, requirement))


def _requirement(scenario: Scenario, pool: Pool, requirement: Requirement) -> Iterator[str]:
    key, values = requirement.key, requirement.values
    if key not in type_keys(pool):
        if key.startswith(("karpenter.k8s.", "karpenter.azure.com/")):
            yield f"The catalogue does not know the label {quote(key)}, so this rules out no instance type."
    elif requirement.operator in ("Exists", "DoesNotExist") and values:
        yield f"{requirement.operator} ignores values. Leave them out, or use In or NotIn."
    elif requirement.operator == "In" and key == aws.CAPACITY_TYPE and "reserved" in values:
        yield "Capacity reservations are not modelled, so reserved is ignored."
    elif missing := unknown_types(scenario, pool, requirement):
        yield f"The catalogue has no {', '.join(missing)}. Add types under instance_types to buy them."


def _limits(scenario: Scenario, pool: Pool) -> Iterator[tuple[str, str]]:
    limits = NodePoolSettings.of(pool).limits
    sizes = [machine.size for machine in machines(scenario, pool)] if limits else []
    names = dict.fromkeys([NODES, *(name for size in sizes for name in size)])
    for name, limit in limits.items():
        if name not in names:
            yield f"limits.{name}", f"This limits nothing: none of the pool's machines has any. {suggest(name, names)}"
        elif name != NODES and all(size.get(name, 0) > limit for size in sizes):
            yield f"limits.{name}", "Each of the pool's machines is over this limit, so Karpenter will buy none."


def _disruption(pool: Pool) -> Iterator[tuple[str, str]]:
    own = NodePoolSettings.of(pool)
    if pool.boot_time > REGISTRATION_SECONDS:
        allowed = format_duration(REGISTRATION_SECONDS)
        yield "boot_time", f"Karpenter gives up on a node that has not joined in {allowed}."
    if own.expire_after != "never" and own.expire_after <= pool.boot_time:
        yield "expire_after", "A node's age counts from its launch, so each expires before it has booted."
    if own.consolidate_after == "never" and own.budgets not in ((), (Budget(),)):
        yield "budgets", "Budgets limit only consolidation, which consolidate_after has switched off."
    for index, budget in enumerate(own.budgets):
        if set(budget.reasons) == {"Drifted"}:
            yield f"budgets[{index}]", "This budget has no effect: pools never change during a run, so no node drifts."
