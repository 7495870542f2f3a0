"""What Karpenter refuses in a NodePool, and NodePools with which it could never buy a node or never stop."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ...machines.aws import CAPACITY_TYPE
from ...notation.durations import format_duration
from ...notation.errors import LocatedProblem, Location, quote
from ...scenario.model.pool_machines import machines, min_values
from .budget_schedules import is_schedule
from .requirements import COMPARISONS
from .settings import NODES, Budget, Requirement

if TYPE_CHECKING:
    from ...scenario.model.cluster import Pool
    from ...scenario.model.scenario import Scenario

_MOST_REQUIREMENTS, _MOST_BUDGETS = 100, 50
_CAPACITY_TYPES = ("on-demand", "spot", "reserved")
_TAINT_EFFECTS = ("", "noschedule", "prefernoschedule", "noexecute")
_BUDGET = re.compile(r"(100|[0-9]{1,2})%|[0-9]{1,18}")
_VALUE = re.compile(r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?")
_DOMAIN_PART = re.compile(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?")
_SPELLING = "up to 63 letters, digits, -, _ and dots, starting and ending with a letter or digit"
_SETTLING_SECONDS = 120
"""Ample for a drain, a batch, a nomination and a consolidation to pass."""


def faults(scenario: Scenario) -> Iterator[LocatedProblem]:
    for index, pool in enumerate(scenario.pools):
        yield from _within(("pools", index), _pool(scenario, pool))


def _within(where: Location, found: Iterable[LocatedProblem]) -> list[LocatedProblem]:
    return [((*where, *location), message) for location, message in found]


def _pool(scenario: Scenario, pool: Pool) -> Iterator[LocatedProblem]:
    malformed = [
        fault
        for index, requirement in enumerate(pool.requirements)
        for fault in _within(("requirements", index), _requirement(requirement))
    ]
    yield from malformed or _choice(scenario, pool)
    for index, budget in enumerate(pool.budgets):
        yield from _within(("budgets", index), _budget(budget))
    for field, most in (("requirements", _MOST_REQUIREMENTS), ("budgets", _MOST_BUDGETS)):
        if len(getattr(pool, field)) > most:
            yield (field,), f"Karpenter takes {most} at most. Leave some out."
    for key, value in pool.labels.items():
        yield from ((("labels", key), message) for message in (*_label_key(key), *_label_value(value)))
    yield from _taints(pool.taints)
    if pool.limits.get(NODES, 0) % 1:
        yield ("limits", NODES), "It counts nodes. Use a whole number."
    elif pool.min > pool.limits.get(NODES, pool.min):
        yield ("limits", NODES), f"It is below the pool's min. Use {pool.min} or more, or lower the min."
    yield from _endless_expiry(scenario, pool)


def _requirement(requirement: Requirement) -> Iterator[LocatedProblem]:
    test, values, needed = requirement.operator, requirement.values, requirement.min_values or 0
    yield from ((("key",), message) for message in _label_key(requirement.key))
    if test in COMPARISONS:
        if len(values) != 1 or not re.fullmatch("[0-9]{1,18}", values[0]):
            yield ("values",), f"{test} compares with one whole number, 0 or more. Give just that, such as 4."
        return
    yield from ((("values",), message) for value in values for message in _label_value(value))
    if test != "In":
        return
    if not values:
        yield ("values",), "In needs at least one value. Give one, or use Exists to accept any."
    elif requirement.key == CAPACITY_TYPE and not any(value.lower() in _CAPACITY_TYPES for value in values):
        yield ("values",), "None of them is a capacity type. Use on-demand, spot or both."
    elif len(values) < needed:
        yield ("min_values",), f"It is more than the values listed. Use {len(values)} or less, or list more."


def _choice(scenario: Scenario, pool: Pool) -> Iterator[LocatedProblem]:
    if pool.machine_type or pool.resources:
        return
    if not (allowed := machines(scenario, pool)):
        yield ("requirements",), "No instance type meets them all. Loosen them, or add a type under instance_types."
        return
    for index, each in enumerate(pool.requirements):
        found = len({machine.labels[each.key] for machine in allowed if each.key in machine.labels})
        if each.key in min_values(pool) and (each.min_values or 0) > found:
            message = f"The instance types that meet the requirements have only {found} of this label's values."
            yield ("requirements", index, "min_values"), f"{message} Lower it, or add types under instance_types."


def _budget(budget: Budget) -> Iterator[LocatedProblem]:
    if not _BUDGET.fullmatch(budget.nodes):
        yield ("nodes",), f"{quote(budget.nodes)} is not a budget. Use a count, such as 5, or a whole 0% to 100%."
    if budget.schedule is None:
        if budget.duration is not None:
            yield ("schedule",), 'A duration needs a schedule. Give one, such as "0 9 * * mon-fri", or leave both out.'
        return
    if not is_schedule(budget.schedule):
        remedy = 'Give minute, hour, day, month and weekday (0 to 6), such as "0 9 * * mon-fri", or a name like @daily.'
        yield ("schedule",), f"{quote(budget.schedule)} is not a schedule that fires. {remedy}"
    if budget.duration is None:
        yield ("duration",), "A schedule needs a duration. Give one, such as 8h, or leave both out."
    elif budget.duration % 60:
        yield ("duration",), "Karpenter takes only hours and minutes here. Round it to a whole minute."


def _taints(taints: Iterable[str]) -> Iterator[LocatedProblem]:
    seen = set()
    for taint in taints:
        named, _, effect = taint.partition(":")
        key, _, value = named.partition("=")
        if not _is_qualified(key) or (value and not _is_qualified(value)):
            yield ("taints",), f"{quote(taint)} is not a taint. Write key or key=value, each with {_SPELLING}."
        elif effect.lower() not in _TAINT_EFFECTS:
            yield ("taints",), f"{quote(effect)} is not an effect. Use NoSchedule, PreferNoSchedule or NoExecute."
        elif (key, effect.lower()) in seen:
            yield ("taints",), f"{quote(key)} is given twice with one effect. Keep one."
        seen.add((key, effect.lower()))


def _label_key(key: str) -> Iterator[str]:
    domain = key.rpartition("/")[0]
    if not _is_qualified(key):
        yield f"{quote(key)} is not a label's name. Use an optional domain and /, then {_SPELLING}."
    elif key == "kubernetes.io/hostname" or (domain.endswith("karpenter.sh") and key != CAPACITY_TYPE):
        yield f"Karpenter keeps {quote(key)} to itself. Use a label of your own, such as team."


def _label_value(value: str) -> Iterator[str]:
    if value and not _VALUE.fullmatch(value):
        yield f"{quote(value)} is not a label's value. Use {_SPELLING}."


def _is_qualified(key: str) -> bool:
    domain, slash, name = key.rpartition("/")
    is_domain = len(domain) <= 253 and all(map(_DOMAIN_PART.fullmatch, domain.split(".")))
    return bool(_VALUE.fullmatch(name)) and (is_domain or not slash)


def _endless_expiry(scenario: Scenario, pool: Pool) -> Iterator[LocatedProblem]:
    if scenario.duration is None and not isinstance(pool.expire_after, str):
        wait = 0 if isinstance(pool.consolidate_after, str) else pool.consolidate_after
        if pool.expire_after <= (least := pool.boot_time + wait + _SETTLING_SECONDS):
            message = "Nodes would expire before the cluster has settled, again and again."
            yield (
                ("expire_after",),
                f"{message} Use more than {format_duration(least)}, or give the scenario a duration.",
            )
