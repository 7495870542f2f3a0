"""The settings of a scenario that are worth sweeping, with their labels and suggested values."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, ClassVar

from ...notation.durations import format_duration, parse_duration
from ...notation.fields import FOR_PEOPLE, Section, is_rare
from ...notation.phrases import uncapitalised
from ...notation.quantities import format_quantity, resource_title
from ...registry import Feature, Part, child_system
from ...scenario.editing.paths import entry_steps, path_within
from ...scenario.model.child_clusters import SECTION
from ...scenario.model.children import Child, children_of
from ...scenario.model.cluster import Pool
from ...scenario.model.namespaces import PodDisruptionBudget
from ...scenario.model.queues import ROOT, Queue
from ...scenario.model.scenario import Scenario
from ...scenario.model.workload import Job
from ...simulation.causes import Cause

_MOST_ENTRIES = 50
"""The most pools, queues or jobs that are listed. The others can still be varied by their paths."""
_DURATIONS = ("0s", "5s", "10s", "30s", "1m", "2m", "5m", "10m", "20m", "30m", "1h", "2h", "4h", "12h", "1d", "7d")
_FACTORS = (0.5, 0.75, 1, 1.5, 2)


@dataclass(frozen=True)
class SweepableSetting:
    path: str
    label: str
    help: str
    now: object
    values: Sequence[object]
    rare: bool = False


class Sweeping(Part):
    """What a sweep needs to know about each system. A system answers in the fixes.py of its folder."""

    module = "fixes"

    resource_limits: ClassVar[tuple[str, ...]] = ()
    """Fields that can limit any resource, so that a sweep also offers the resources that they do not name yet."""
    switches: ClassVar[tuple[str, ...]] = ()
    """Fields that decide whether other settings are read, besides those that choose a variant of the system."""

    suggested: ClassVar[Mapping[str, Sequence[object]]] = {}
    """By field: the values to suggest, where those around the present one would say little."""

    def queue_settings(self, scenario: Scenario, queue: Queue) -> Iterable[SweepableSetting]:
        """Those that are no plain field of the queue, such as its properties."""
        return ()

    def child_sections(self, child: Child) -> Iterable[tuple[Section, str, str]]:
        """For an operator: the sections of a child's entry, each with its path in the entry and its name in words."""
        return ()

    def fields_not_offered(self, scenario: Scenario, section: Section) -> Collection[str]:
        """Those that state a fact and are nothing to tune, or that mean nothing for this entry."""
        return ()

    def fields_not_read(self, scenario: Scenario, section: Section) -> Collection[str]:
        """Those that one of its `switches` has put out of use."""
        return ()

    def implied_settings(self, scenario: Scenario, settings: Mapping[str, object]) -> Mapping[str, object]:
        """What else has to change in the scenario for these settings to work as they are meant to."""
        return {}

    def reads_property(self, scenario: Scenario, name: str) -> bool:
        return False

    def ignores_property_value(self, name: str, value: str) -> bool:
        """Whether the scheduler would use the property's default in place of that value."""
        return False

    def claiming_queue(self, cause: Cause) -> str | None:
        """For the cause of a preemption: the queue whose guarantee or nominal quota it serves, if any."""
        return None


def chosen_sweeping(scenario: Scenario) -> list[Sweeping]:
    operators = [child_system()] if scenario.ray_clusters else []
    return list(dict.fromkeys(map(Sweeping.of, (*scenario.policies, *operators))))


def with_implied(scenario: Scenario, settings: Mapping[str, object]) -> dict[str, object]:
    implied = (part.implied_settings(scenario, settings) for part in chosen_sweeping(scenario))
    return {path: value for each in (settings, *implied) for path, value in each.items()}


def sweepable_settings(scenario: Scenario) -> dict[str, SweepableSetting]:
    """By path: the scenario's sliders, then the usual settings of the chosen systems, then the rare ones."""
    found = {setting.path: setting for setting in sorted(_walk(scenario), key=lambda setting: setting.rare)}
    sliders = {
        slider.path: replace(found[slider.path], values=slider.values)
        if slider.path in found
        else SweepableSetting(slider.path, slider.label, "", None, slider.values)
        for slider in scenario.sliders
    }
    return sliders | {path: setting for path, setting in found.items() if path not in sliders}


def _walk(scenario: Scenario) -> Iterator[SweepableSetting]:
    for child in list(children_of(scenario).values())[:_MOST_ENTRIES]:
        for section, path, owner in Sweeping.of(child_system()).child_sections(child):
            yield from _section(scenario, section, f"{child.path}.{path}", f"Ray cluster {child.name}, {owner}")
        for job in child.scenario.jobs[:_MOST_ENTRIES]:
            yield from _section(child.scenario, job, f"{child.path}.jobs[{job.name}]", f"Tasks of job {job.name}")
    yield from _section(scenario, scenario.autoscaler, "autoscaler", "Autoscaler")
    for pool in scenario.pools[:_MOST_ENTRIES]:
        yield from _section(scenario, pool, f"pools[{pool.name}]", f"Pool {pool.name}")
    if scenario.has(Feature.ADMISSION):
        yield from _section(scenario, scenario.admission, "admission", scenario.admission.policy.title)
    yield from _section(scenario, scenario.scheduler, "scheduler", "Scheduler")
    queues = [
        queue for path, queue in scenario.queue_tree().items() if path != ROOT or scenario.quotas.flavors([queue])
    ]
    for queue in queues[:_MOST_ENTRIES] if scenario.has(Feature.QUEUE_TREE) else ():
        yield from _section(scenario, queue, f"scheduler.queues[{queue.path}]", queue.path)
        yield from (setting for part in chosen_sweeping(scenario) for setting in part.queue_settings(scenario, queue))
    for job in scenario.jobs[:_MOST_ENTRIES]:
        yield from _section(scenario, job, f"jobs[{job.name}]", f"Job {job.name}")
        for index, spread in enumerate(job.topology_spread if scenario.has(Feature.PODS) else ()):
            where = f"jobs[{job.name}].topology_spread[{index}]"
            yield from _section(scenario, spread, where, f"Job {job.name}, spread by {spread.topology_key}")
    for name, noun in (("disruption_budgets", "Budget"), ("resource_quotas", "Quota")):
        entries = getattr(scenario, name) if scenario.has(Feature.PODS) else ()
        for step, each in zip(entry_steps([each.name for each in entries]), entries[:_MOST_ENTRIES], strict=False):
            owner = f"{noun} {each.name}" if step == each.name else f"{noun} {each.namespace}/{each.name}"
            yield from _section(scenario, each, f"{name}[{step}]", owner)
    yield from (replace(setting, rare=True) for setting in _section(scenario, scenario.faults, "faults", "Faults"))


@cache
def _schemas(model: type[Section]) -> dict[str, dict[str, Any]]:
    schemas: dict[str, dict[str, Any]] = model.model_json_schema()["properties"]
    return schemas


def _section(scenario: Scenario, section: Section, where: str, owner: str) -> Iterator[SweepableSetting]:
    model = type(section)
    spelt = section.model_dump(mode="json", context=FOR_PEOPLE, exclude={"queues", "nodes", "running_on"})
    suggested: dict[str, Sequence[object]] = {}
    for part in chosen_sweeping(scenario):
        suggested |= part.suggested
        spelt = {name: spelt[name] for name in spelt.keys() - part.fields_not_offered(scenario, section)}
    for name, field in model.model_fields.items():
        if name not in spelt or not scenario.reads(field) or (isinstance(section, Job) and not section.uses(name)):
            continue
        is_owners_kind = name == "kind" and owner.lower().endswith(str(field.title).lower())
        schema, title = _schemas(model)[name], "kind" if is_owners_kind else uncapitalised(field.title or name)
        setting = SweepableSetting(
            f"{where}.{name}", f"{owner}: {title}", field.description or "", spelt[name], (), is_rare(field)
        )
        if "anyOf" in schema.get("additionalProperties", ()):
            amounts = getattr(section, name)
            is_limit = name in ("guaranteed", "max", "hard", *Sweeping.of(scenario.node_autoscaler).resource_limits)
            for resource in scenario.resource_names() if is_limit else amounts:
                yield amount_setting(setting, resource, amounts.get(resource))
        elif isinstance(section, Pool) and name == "max":
            yield replace(setting, values=_pool_sizes(section))
        elif name in ("min", "max") and where.startswith(SECTION):
            yield replace(setting, values=_within_bounds(section, name, _values(schema, setting.now)))
        elif isinstance(section, PodDisruptionBudget) and name in ("min_available", "max_unavailable") and setting.now:
            yield replace(setting, values=_budget_sizes(str(setting.now)))
        elif values := suggested.get(name) or _values(schema, setting.now):
            yield replace(setting, values=values)


def _pool_sizes(pool: Pool) -> list[float]:
    """A max below the nodes that the pool starts with would be refused."""
    least = max(pool.min, pool.initial_nodes)
    return [size for size in _around(pool.max or least or 8, whole_numbers=True) if size >= least]


def _within_bounds(section: Any, name: str, sizes: Sequence[Any]) -> list[int]:
    """A min above the max would be refused."""
    if name == "max":
        return [size for size in sizes if size >= section.min]
    return [size for size in sizes if section.max is None or size <= section.max]


def _budget_sizes(now: str) -> Sequence[object]:
    if now.endswith("%"):
        return [f"{share}%" for share in sorted({0, 25, 50, 75, 100, int(now[:-1])})]
    return sorted({0, 1, 2, *_around(int(now), whole_numbers=True)})


def amount_setting(
    whole: SweepableSetting, resource: str, now: float | None, most: float | None = None
) -> SweepableSetting:
    """One resource of a set of resources. With `most`, the values lie between 0 and that."""
    size = 2**30 if resource == "memory" else 1
    amounts = _around(now / size, whole_numbers=now >= 4 * size) if now else [8, 16, 32, 64]
    if most is not None:
        amounts = sorted({math.floor(most / size * quarters / 4) for quarters in range(5)})
    return replace(
        whole,
        path=path_within(whole.path, resource),
        label=f"{whole.label} ({resource_title(resource)})",
        now=None if now is None else format_quantity(now, resource),
        values=[format_quantity(round(amount * size) if size > 1 else amount, resource) for amount in amounts],
        rare=whole.rare or now is None,
    )


def _alternatives(schema: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    if members := schema.get("anyOf") or schema.get("oneOf"):
        for member in members:
            yield from _alternatives(member)
    else:
        yield schema


def _values(schema: Mapping[str, Any], now: Any) -> Sequence[object]:
    """The values to suggest. Names, lists and groups of settings have none."""
    kinds = {each.get("type"): each for each in _alternatives(schema)}
    first = next(iter(kinds.values()))
    if isinstance(now, dict) or "const" in first:
        return ()
    if listed := first.get("enum") or first.get("items", {}).get("enum"):
        return list(listed)
    if "boolean" in kinds:
        return [False, True]
    if "string" in kinds:
        durations = durations_around(now) if "number" in kinds else []
        return [each for each in durations if each != "0s" or "exclusiveMinimum" not in kinds["number"]]
    if "integer" not in kinds and "number" not in kinds:
        return ()
    low, high = first.get("minimum", first.get("ge", -(2**31))), first.get("maximum", first.get("le", 2**31))
    if "number" in kinds and high == 1:
        return [0.1, 0.3, 0.5, 0.7, 0.9] if now else [0, 0.05, 0.1, 0.2, 0.5]
    values = (
        _around(now, whole_numbers="integer" in kinds) if now else [0, 1, 2, 4, 8] if now == 0 else [1, 2, 4, 8, 16]
    )
    return [value for value in values if low <= value <= high]


def _around(now: float, *, whole_numbers: bool) -> list[float]:
    values = {now, *(round(now * factor) if whole_numbers else round(now * factor, 2) for factor in _FACTORS)}
    return sorted(int(value) if value == int(value) else value for value in values)


def durations_around(now: object) -> list[str]:
    try:
        seconds = parse_duration(now)
    except ValueError:  # It is not set, or is a word such as never.
        return ["30s", "1m", "5m", "10m", "30m"]
    shorter = [each for each in _DURATIONS if parse_duration(each) < seconds][-3:]
    longer = [each for each in _DURATIONS if parse_duration(each) > seconds]
    return [*shorter, format_duration(seconds), *(longer[:3] if seconds else ("30s", "1m", "5m", "10m"))]
