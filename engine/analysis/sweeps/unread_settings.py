"""Which of a combination's settings are not read by the systems that the combination chooses."""

import json
import re
from functools import cache
from typing import Any

from ...notation.errors import Location, ScenarioError
from ...notation.fields import Section
from ...registry import Feature, parts, policies_by_section
from ...scenario.checks.validation import from_data
from ...scenario.editing.paths import assign
from ...scenario.model.actions import RequestResources, SetQueue
from ...scenario.model.child_clusters import SECTION
from ...scenario.model.children import children_of
from ...scenario.model.scenario import DESCRIPTIVE, Scenario
from ...scenario.model.workload import Job, Repeat
from .grid import Settings, spell_value
from .sweepable_settings import Sweeping, chosen_sweeping

_PROPERTY = re.compile(r"\bproperties\[([^\]]+)\]$")


class UnreadSettings:
    """Building a scenario is slow, so combinations that choose the same systems are judged once."""

    def __init__(self, scenario: dict[str, Any]) -> None:
        self._scenario = scenario
        self._paths: dict[str, tuple[str, ...]] = {}
        self._parts: dict[str, Settings] = {}

    def paths(self, settings: Settings) -> tuple[str, ...]:
        """The paths of the unread settings. There are none if the combination is invalid."""
        key = json.dumps([[path, value if decides(path, value) else None] for path, value in settings.items()])
        if key not in self._paths:
            try:
                read = _read_part(self._scenario, settings)
            except ScenarioError:
                return ()
            self._paths[key] = tuple(path for path in settings if path not in read)
        return self._paths[key]

    def identity(self, settings: Settings) -> str:
        """A key that is equal for combinations that differ only in unread settings."""
        unread = self.paths(settings)
        return json.dumps({path: value for path, value in settings.items() if path not in unread})

    def without(self, settings: Settings) -> Settings:
        """The settings without anything that is unread, even inside a value. They give the same run."""
        key = json.dumps(settings)
        if key not in self._parts:
            try:
                self._parts[key] = _read_part(self._scenario, settings)
                _build(self._scenario, self._parts[key])
            except ScenarioError:  # The scenario is not valid without the unread value.
                self._parts[key] = settings
        return self._parts[key]


def decides(path: str, value: object) -> bool:
    """Whether the value can change which other settings are read."""
    return isinstance(value, dict | list) or bool(_deciding_fields().search(path))


@cache
def _deciding_fields() -> re.Pattern[str]:
    names = ["kind", "pattern", "controller", "do", *(name for part in parts(Sweeping) for name in part.switches)]
    for policy in (policy for policies in policies_by_section().values() for policy in policies.values()):
        names += [variant.setting for variant in policy.variants.values()]
    return re.compile(rf"\b({'|'.join(names)})\W*$")


def ignored_values(settings: Settings) -> list[str]:
    """The paths of the queue properties whose values the scheduler would ignore, using the default instead."""
    return [
        path
        for path, value in settings.items()
        if value is not None and (match := _PROPERTY.search(path))
        if any(part.ignores_property_value(match[1].strip(), spell_value(value)) for part in parts(Sweeping))
    ]


def _build(base: dict[str, Any], settings: Settings) -> tuple[Scenario, dict[str, Location]]:
    data = dict(base)
    places = {path: assign(data, path, value) for path, value in settings.items()}
    return from_data(data), places


def _read_part(base: dict[str, Any], settings: Settings) -> Settings:
    scenario, places = _build(base, settings)
    return {
        path: _pruned(scenario, places[path], value)
        for path, value in settings.items()
        if _is_read(scenario, places[path]) or (value is None and isinstance(places[path][-1], int))
    }


def _pruned(scenario: Scenario, place: Location, value: Any) -> Any:
    if isinstance(value, list):
        return [_pruned(scenario, (*place, index), each) for index, each in enumerate(value)]
    if isinstance(value, dict):
        read = [key for key in value if _is_read(scenario, (*place, key))]
        return {key: _pruned(scenario, (*place, key), value[key]) for key in read}
    return value


def _is_read(scenario: Scenario, place: Location) -> bool:
    if place[0] in DESCRIPTIVE:
        return False
    if place[0] == SECTION and place[2:3] in (("jobs",), ("actions",)) and isinstance(place[1], int):
        return _is_read(list(children_of(scenario).values())[place[1]].scenario, place[2:])
    holder: Any = scenario
    for before, step in zip(("", *place), place, strict=False):
        if isinstance(holder, Section) and step in type(holder).model_fields:
            if not _reads_field(scenario, holder, str(step)):
                return False
            holder = getattr(holder, str(step))
        elif isinstance(holder, tuple) and isinstance(step, int) and step < len(holder):
            holder = holder[step]
        elif before == "properties":
            return Sweeping.of(scenario.placement).reads_property(scenario, str(step))
        else:
            break
    return True


def _reads_field(scenario: Scenario, section: Section, name: str) -> bool:
    """Some fields depend on their neighbours, in addition to what their `only` says."""
    match section:
        case Repeat(pattern=pattern) if name in ("peak", "swing"):
            return pattern == "daily"
        case Job() if scenario.has(Feature.PODS) and not section.uses(name):
            return False
        case RequestResources() if name == "bundles":
            return scenario.has(Feature.STANDING_REQUESTS)
        case SetQueue() if name not in ("do", "at", "queue") and not scenario.has(Feature.QUEUE_TREE):
            return False
    is_switched_off = any(name in part.fields_not_read(scenario, section) for part in chosen_sweeping(scenario))
    return scenario.reads(type(section).model_fields[name]) and not is_switched_off
