"""What Karpenter refuses in a NodePool, and NodePools with which it could never buy a node or never stop."""

import re
from collections.abc import Iterable, Iterator

from ...machines.aws import CAPACITY_TYPE
from ...machines.catalogue import catalogue
from ...machines.instance_type import CLOUD_TITLES
from ...machines.labels import label_values
from ...notation.errors import LocatedProblem, quote, within
from ...scenario.checks.rules import Rules
from ...scenario.model.cluster import Pool
from ...scenario.model.pods import HOSTNAME
from ...scenario.model.pool_machines import machines
from ...scenario.model.scenario import Scenario
from .budget_schedules import is_schedule
from .labels import with_zones
from .machines import has_own_machine, min_values, unknown_types
from .requirements import COMPARISONS
from .settings import NODES, Budget, NodeClassSettings, NodePoolSettings, Requirement

_MOST_REQUIREMENTS, _MOST_BUDGETS = 100, 50
_CAPACITY_TYPES = ("on-demand", "spot", "reserved")
_TAINT_EFFECTS = ("", "noschedule", "prefernoschedule", "noexecute")
_BUDGET = re.compile(r"(100|[0-9]{1,2})%|[0-9]{1,18}")
_VALUE = re.compile(r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?")
_DOMAIN_PART = re.compile(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?")
_SPELLING = "up to 63 letters, digits, -, _ and dots, starting and ending with a letter or digit"


class KarpenterRules(Rules):
    def autoscaler_problems(self, scenario: Scenario) -> Iterator[LocatedProblem]:
        for index, pool in enumerate(scenario.pools):
            check = _pool if NodePoolSettings.of(pool).managed else _unmanaged_pool
            yield from within(("pools", index), check(scenario, pool))


def _unmanaged_pool(_: Scenario, pool: Pool) -> Iterator[LocatedProblem]:
    if not has_own_machine(pool):
        yield ("managed",), "Only a NodePool chooses its instance types. Give this pool a machine_type or resources."


def _pool(scenario: Scenario, pool: Pool) -> Iterator[LocatedProblem]:
    own = NodePoolSettings.of(pool)
    malformed = [
        problem
        for index, requirement in enumerate(own.requirements)
        for problem in within(("requirements", index), _requirement(requirement))
    ]
    yield from malformed or _instance_types(scenario, pool)
    for index, budget in enumerate(own.budgets):
        yield from within(("budgets", index), _budget(budget))
    for field, most in (("requirements", _MOST_REQUIREMENTS), ("budgets", _MOST_BUDGETS)):
        if len(getattr(pool, field)) > most:
            yield (field,), f"Karpenter allows at most {most} {field}. Leave some out."
    for key, value in pool.labels.items():
        yield from ((("labels", key), message) for message in (*_label_key(key), *_label_value(value)))
    yield from ((("taints",), message) for message in _taints(pool.taints))
    yield from ((("startup_taints",), message) for message in _taints(own.startup_taints))
    if not malformed and not with_zones(pool, scenario.pools).zones:
        field = "zones" if pool.zones else "requirements"
        yield (field,), "The requirements allow none of the pool's zones. Loosen them, or list other zones under zones."
    if own.limits.get(NODES, 0) % 1:
        yield ("limits", NODES), "This limit counts nodes. Use a whole number."
    elif pool.min > own.limits.get(NODES, pool.min):
        yield ("limits", NODES), f"This limit is below the pool's min. Use {pool.min} or more, or lower the min."


def _requirement(requirement: Requirement) -> Iterator[LocatedProblem]:
    test, values, needed = requirement.operator, requirement.values, requirement.min_values or 0
    yield from ((("key",), message) for message in _label_key(requirement.key))
    if test in COMPARISONS:
        if len(values) != 1 or not re.fullmatch("[0-9]{1,18}", values[0]):
            yield ("values",), f"{test} compares with one whole number, 0 or more. Give only one, such as 4."
        return
    yield from ((("values",), message) for value in values for message in _label_value(value))
    if test != "In":
        return
    if not values:
        yield ("values",), "In needs at least one value. Give one, or use Exists to accept any."
    elif requirement.key == CAPACITY_TYPE and not any(value in _CAPACITY_TYPES for value in values):
        yield ("values",), "None of these values is a capacity type. Use on-demand, spot or both, in lower case."
    elif len(values) < needed:
        yield ("min_values",), f"Fewer values are listed. Use {len(values)} or less, or list more values."


def _instance_types(scenario: Scenario, pool: Pool) -> Iterator[LocatedProblem]:
    if has_own_machine(pool):
        return
    if not (allowed := machines(scenario, pool)):
        yield _nothing_to_buy(scenario, pool)
        return
    for index, each in enumerate(NodePoolSettings.of(pool).requirements):
        found = len({machine.labels[each.key] for machine in allowed if each.key in machine.labels})
        if each.key in min_values(pool) and (each.min_values or 0) > found:
            message = f"The instance types that meet the requirements have only {found} of this label's values."
            remedy = "Lower min_values, or add types under instance_types."
            yield ("requirements", index, "min_values"), f"{message} {remedy}"


def _nothing_to_buy(scenario: Scenario, pool: Pool) -> LocatedProblem:
    cloud = NodeClassSettings.of(pool).cloud
    if not catalogue(scenario).of_cloud(cloud):
        remedy = f"Import a CSV file of your types with the columns name, cpu, memory_gib, price and cloud ({cloud})"
        message = f"This NodePool is on {CLOUD_TITLES[cloud]}, whose instance types are not built in."
        return ("cloud",), f"{message} {remedy}, or add them under instance_types."
    for index, each in enumerate(NodePoolSettings.of(pool).requirements):
        known = label_values(catalogue(scenario), cloud, each.key) if each.operator == "In" else ()
        if value := next((value for value in each.values if value not in known and value.lower() in known), None):
            message = f"No instance type has the value {quote(value)}, since label values are case-sensitive."
            return ("requirements", index, "values"), f"{message} Write {value.lower()}."
        if (unknown := unknown_types(scenario, pool, each)) and unknown.keys() == set(each.values):
            value, suggestion = next(iter(unknown.items()))
            message = f"No instance type of {CLOUD_TITLES[cloud]} has the value {quote(value)}. {suggestion}"
            return ("requirements", index, "values"), f"{message} Or add it to instance_types, or import it from CSV."
    return ("requirements",), "No instance type meets all requirements. Loosen them, or add one to instance_types."


def _budget(budget: Budget) -> Iterator[LocatedProblem]:
    if not _BUDGET.fullmatch(budget.nodes):
        yield ("nodes",), f"{quote(budget.nodes)} is not a budget. Use a count, such as 5, or a whole 0% to 100%."
    if budget.schedule is None:
        if budget.duration is not None:
            yield ("schedule",), 'A duration needs a schedule. Give one, such as "0 9 * * mon-fri", or leave both out.'
        return
    if not is_schedule(budget.schedule):
        remedy = 'Give minute, hour, day, month and weekday (0 to 6), such as "0 9 * * mon-fri", or a name like @daily.'
        yield ("schedule",), f"{quote(budget.schedule)} is not a cron schedule that ever fires. {remedy}"
    if budget.duration is None:
        yield ("duration",), "A schedule needs a duration. Give one, such as 8h, or leave both out."
    elif budget.duration % 60:
        yield ("duration",), "Karpenter takes only hours and minutes here. Round it to a whole minute."


def _taints(taints: Iterable[str]) -> Iterator[str]:
    seen = set()
    for taint in taints:
        named, _, effect = taint.partition(":")
        key, _, value = named.partition("=")
        if not _is_qualified(key) or (value and not _is_qualified(value)):
            yield f"{quote(taint)} is not a taint. Write key or key=value, each with {_SPELLING}."
        elif effect.lower() not in _TAINT_EFFECTS:
            yield f"{quote(effect)} is not an effect. Use NoSchedule, PreferNoSchedule or NoExecute."
        elif (key, effect.lower()) in seen:
            yield f"{quote(key)} is given twice with one effect. Keep one."
        seen.add((key, effect.lower()))


def _label_key(key: str) -> Iterator[str]:
    domain = key.rpartition("/")[0]
    if not _is_qualified(key):
        yield f"{quote(key)} is not a label name. Use an optional domain and /, then {_SPELLING}."
    elif key == HOSTNAME or (domain.endswith("karpenter.sh") and key != CAPACITY_TYPE):
        yield f"Karpenter reserves the label {quote(key)}. Use a label of your own, such as team."


def _label_value(value: str) -> Iterator[str]:
    if value and not _VALUE.fullmatch(value):
        yield f"{quote(value)} is not a label value. Use {_SPELLING}."


def _is_qualified(key: str) -> bool:
    domain, slash, name = key.rpartition("/")
    is_domain = len(domain) <= 253 and all(map(_DOMAIN_PART.fullmatch, domain.split(".")))
    return bool(_VALUE.fullmatch(name)) and (is_domain or not slash)
