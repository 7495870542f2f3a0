"""Settings as table rows: those in which several scenarios differ, or those that define one scenario."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import yaml

from ...notation.fields import FOR_PEOPLE, Section, is_rare
from ...notation.phrases import counted
from ...registry import Feature
from ...scenario.editing.paths import entry_steps, path_within
from ...scenario.editing.unused_labels import without_unused_labels
from ...scenario.model.child_clusters import SECTION
from ...scenario.model.queues import Queue
from ...scenario.model.scenario import DESCRIPTIVE, Scenario
from ..sweeps.sweepable_settings import sweepable_settings

_NAMING = {"name", "path"}
_BY_NODE = ("nodes", "running_on")
_MOST_NODES = 5


@dataclass(frozen=True)
class Setting:
    path: str
    values: tuple[Any, ...]
    """One for each scenario, spelt as in a file. None where it is not set, or there is no such entry."""


def to_pass_on(scenarios: Sequence[Scenario]) -> list[Scenario]:
    """The scenarios as they may be given to others: without the imported labels that none of them uses."""
    return [without_unused_labels(scenario, *scenarios) for scenario in scenarios]


def differing_settings(scenarios: Sequence[Scenario]) -> list[Setting]:
    """Unused labels are left out: they change no run, and would leak into reports through the runs' names."""
    found = _in_sections("", [_resolved(scenario) for scenario in to_pass_on(scenarios)])
    return [_without_unread_defaults(each, scenarios) for each in found]


def _without_unread_defaults(setting: Setting, scenarios: Sequence[Scenario]) -> Setting:
    """The default of another system's queue setting, such as Never, would pass for how the queue behaves."""
    queue, _, name = setting.path.rpartition("].")
    if not (queue.startswith("scheduler.queues[") and (field := Queue.model_fields.get(name))):
        return setting
    default, pairs = _spelt(Queue.model_construct(), name), zip(setting.values, scenarios, strict=True)
    values = (None if value == default and not scenario.reads(field) else value for value, scenario in pairs)
    return Setting(setting.path, tuple(values))


def defining_settings(scenario: Scenario) -> list[Setting]:
    """A row for each pool, queue, job and action, and for each usual setting that the chosen systems read."""
    scenario = _resolved(scenario)
    rows = [Setting(name, (_spelt(scenario, name),)) for name in ("seed", "duration")]
    for name in ("autoscaler", *(["admission"] if scenario.has(Feature.ADMISSION) else []), "scheduler", "faults"):
        section: Section = getattr(scenario, name)
        for field, info in type(section).model_fields.items():
            usual = scenario.reads(info) and not is_rare(info) and name != "faults" and getattr(section, field)
            if field != "queues" and (usual or getattr(section, field) != info.default):
                rows.append(Setting(f"{name}.{field}", (_spelt(section, field),)))
    lists: dict[str, Sequence[Section]] = {"pools": scenario.pools, "instance_types": scenario.instance_types}
    lists |= {"scheduler.queues": scenario.scheduler.queues, "jobs": scenario.jobs, "actions": scenario.actions}
    lists |= {"disruption_budgets": scenario.disruption_budgets, "resource_quotas": scenario.resource_quotas}
    lists[SECTION] = scenario.ray_clusters
    for path, entries in lists.items():
        rows += [Setting(f"{path}[{key}]", (_whole(entry),)) for key, entry in _keyed(entries).items()]
    return rows


def setting_labels(scenarios: Sequence[Scenario]) -> dict[str, str]:
    """A label for each of the usual setting paths."""
    labels = {path: each.label for scenario in scenarios for path, each in sweepable_settings(scenario).items()}
    return {"seed": "Seed", "duration": "Duration"} | labels


def spell_setting(value: Any) -> str:
    if value is None:
        return "not set"
    if isinstance(value, str):
        return value
    line = yaml.safe_dump([_tidy(value)], default_flow_style=True, sort_keys=False, allow_unicode=True, width=2**30)
    return line[1:-2]


def _tidy(value: Any) -> Any:
    """A speed of 2 reads better than one of 2.0."""
    if isinstance(value, dict):
        return {key: _tidy(each) for key, each in value.items()}
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _resolved(scenario: Scenario) -> Scenario:
    """Names the scheduler, so that choosing the default one explicitly is not a difference."""
    scheduler = scenario.scheduler.model_copy(update={"kind": scenario.scheduler_kind})
    return scenario.model_copy(update={"scheduler": scheduler})


def _in_sections(where: str, sections: Sequence[Section]) -> Iterator[Setting]:
    for name in type(sections[0]).model_fields:
        values, path = [getattr(section, name) for section in sections], f"{where}.{name}".removeprefix(".")
        if _all_equal(values) or (not where and name in DESCRIPTIVE):
            continue
        if _are_alike(values):
            yield from _in_sections(path, values)
        elif any(isinstance(value, tuple) and value and isinstance(value[0], Section) for value in values):
            yield from _in_lists(path, values)
        elif all(isinstance(value, dict) for value in values):
            maps = [_spelt(section, name) for section in sections]
            for key in dict.fromkeys(key for each in maps for key in each):
                if not _all_equal(amounts := tuple(each.get(key) for each in maps)):
                    yield Setting(path_within(path, key), amounts)
        else:
            yield Setting(path, tuple(_spelt(section, name) for section in sections))


def _in_lists(where: str, lists: Sequence[Sequence[Section]]) -> Iterator[Setting]:
    keyed = [_keyed(entries) for entries in lists]
    if not any(map(_name, next(filter(None, lists)))) and not _all_equal([len(entries) for entries in lists]):
        yield from _added_and_removed(where, lists)
        return
    keys = dict.fromkeys(key for entries in keyed for key in entries)
    for key in keys:
        # A queue that is not listed still exists, with no settings, if a child or a job names it.
        absent = Queue.model_construct(path=key) if where == "scheduler.queues" else None
        entries: list[Any] = [each.get(key, absent) for each in keyed]
        if _all_equal(entries):
            continue
        if _are_alike(entries):
            yield from _in_sections(f"{where}[{key}]", entries)
        else:
            yield Setting(f"{where}[{key}]", tuple(entry and _whole(entry) for entry in entries))
    shared = [[key for key in entries if all(key in other for other in keyed)] for entries in keyed]
    if not _all_equal(shared):  # Order breaks ties.
        yield Setting(where, tuple(f"in the order {', '.join(order)}" for order in shared))


def _added_and_removed(where: str, lists: Sequence[Sequence[Section]]) -> Iterator[Setting]:
    """Entries without names, such as actions, shift when one is added, so they are matched by what they say."""
    numbered = []
    for entries in lists:
        repeats = defaultdict[str, Iterator[int]](count)
        numbered.append({(text, next(repeats[text])): at for at, text in enumerate(map(repr, entries))})
    for key in dict.fromkeys(key for positions in numbered for key in positions):
        if not all(key in positions for positions in numbered):
            first = next(positions[key] for positions in numbered if key in positions)
            pairs = zip(lists, numbered, strict=True)
            yield Setting(
                f"{where}[{first}]", tuple(_whole(each[at[key]]) if key in at else None for each, at in pairs)
            )


def _all_equal(values: Sequence[object]) -> bool:
    return all(value == values[0] for value in values[1:])


def _are_alike(values: Sequence[object]) -> bool:
    return isinstance(values[0], Section) and _all_equal([type(value) for value in values])


def _name(entry: Section) -> str:
    return str(getattr(entry, "name", "") or getattr(entry, "path", ""))


def _keyed(entries: Sequence[Section]) -> dict[str, Section]:
    return dict(zip(entry_steps(list(map(_name, entries))), entries, strict=True))


def _spelt(section: Section, name: str) -> Any:
    if isinstance(value := getattr(section, name), Section):
        return _whole(value)
    return section.model_dump(mode="json", include={name}, context=FOR_PEOPLE)[name]


def _whole(section: Section) -> dict[str, Any]:
    """What has an entry for each node is cut short, or a large cluster would fill a report."""
    whole = section.model_dump(mode="json", exclude=_NAMING, exclude_defaults=True, context=FOR_PEOPLE)
    long = {name: whole[name] for name in _BY_NODE if isinstance(whole.get(name), list | dict)}
    return whole | {name: counted(len(each), "node") for name, each in long.items() if len(each) > _MOST_NODES}
