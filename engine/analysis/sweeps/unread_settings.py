"""Which of a combination's settings the systems of that combination take no notice of."""

import json
import re
from typing import Any

from ...notation.errors import Location, ScenarioError
from ...notation.fields import Section
from ...scenario.checks.validation import from_data
from ...scenario.editing.paths import assign
from ...scenario.model.actions import RequestResources, SetQueue
from ...scenario.model.scenario import Scenario
from ...scenario.model.workload import Repeat
from ...systems.yunikorn.queue_properties import PROPERTIES
from .grid import Settings, spell_value

DESCRIPTIVE = (
    "format",
    "name",
    "question",
    "description",
    "sliders",
    "expect",
    "stand_ins",
    "ignored",
    "imported_labels",
    "untuned",
    "set_aside",
)
"""The scenario's fields that change nothing in a run."""

_DECIDING = re.compile(r"\b(kind|version|bugs|pattern|quota_preemption|do)\W*$")
_PROPERTY = re.compile(r"\bproperties\[([^\]]+)\]$")


class UnreadSettings:
    """Building a scenario is slow, so combinations that choose the same systems are judged once."""

    def __init__(self, scenario: dict[str, Any]) -> None:
        self._scenario = scenario
        self._paths: dict[str, tuple[str, ...]] = {}
        self._parts: dict[str, Settings] = {}

    def paths(self, settings: Settings) -> tuple[str, ...]:
        """Empty if the combination is refused."""
        key = json.dumps([[path, value if decides(path, value) else None] for path, value in settings.items()])
        if key not in self._paths:
            try:
                read = _read_part(self._scenario, settings)
            except ScenarioError:
                return ()
            self._paths[key] = tuple(path for path in settings if path not in read)
        return self._paths[key]

    def identity(self, settings: Settings) -> str:
        """The same for combinations that differ only in unread settings."""
        unread = self.paths(settings)
        return json.dumps({path: value for path, value in settings.items() if path not in unread})

    def without(self, settings: Settings) -> Settings:
        """Settings that give the same run, and name nothing unread, even inside a value."""
        key = json.dumps(settings)
        if key not in self._parts:
            try:
                self._parts[key] = _read_part(self._scenario, settings)
                _build(self._scenario, self._parts[key])
            except ScenarioError:  # A rule needs the unread value.
                self._parts[key] = settings
        return self._parts[key]


def decides(path: str, value: object) -> bool:
    """Whether the value can change which other settings are read."""
    return isinstance(value, dict | list) or bool(_DECIDING.search(path))


def ignored_values(settings: Settings) -> list[str]:
    """The paths of queue properties whose values YuniKorn passes over, to use the default instead."""
    names = {path: match[1].strip() for path in settings if (match := _PROPERTY.search(path))}
    return [
        path
        for path, name in names.items()
        if name in PROPERTIES and settings[path] is not None
        if not PROPERTIES[name].accepts(spell_value(settings[path]))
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
    holder: Any = scenario
    for before, step in zip(("", *place), place, strict=False):
        if isinstance(holder, Section) and step in type(holder).model_fields:
            if not _reads_field(scenario, holder, str(step)):
                return False
            holder = getattr(holder, str(step))
        elif isinstance(holder, tuple) and isinstance(step, int) and step < len(holder):
            holder = holder[step]
        elif before == "properties":
            return step in PROPERTIES and (scenario.scheduler.quota_preemption or "quota" not in str(step))
        else:
            break
    return True


def _reads_field(scenario: Scenario, section: Section, name: str) -> bool:
    """Beside what a field's `only` says, some fields depend on their neighbours."""
    match section:
        case Repeat(pattern=pattern) if name in ("peak", "swing"):
            return pattern == "daily"
        case RequestResources() if name == "bundles":
            return scenario.autoscaler.has_head
        case SetQueue() if name not in ("do", "at", "queue") and scenario.scheduler_kind != "yunikorn":
            return False
    return scenario.reads(type(section).model_fields[name])
