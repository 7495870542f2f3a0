"""Setting paths, such as `pools[gpu].max`: reading and changing one value of a scenario."""

import json
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, get_origin

from pydantic import BaseModel

from ...notation.errors import Location, ScenarioError, quote, refuse, suggest
from ...notation.fields import FOR_PEOPLE
from ...notation.quantities import resource_name
from ...notation.yaml_text import read_yaml
from ..checks.validation import entry_name, from_data, section_in, to_data
from ..model.actions import RequestResources
from ..model.child_clusters import SECTION
from ..model.cluster import Autoscaler
from ..model.queues import DEFAULT_QUEUE, lineage
from ..model.scenario import Scenario, Slider
from ..model.workload import Job

_STEP = r"\[([^\[\]]+)\]|(?:^|\.)([^.\[\]=]+)"
_PATH = r"[^.\[\]=]+(?:\[[^\[\]]+\]|\.[^.\[\]=]+)*"


def _field_types(section: type[BaseModel]) -> Iterator[tuple[str, Any]]:
    """Of its fields, and of those of every section inside it."""
    for name, field in section.model_fields.items():
        yield name, field.annotation
        if inner := section_in(field.annotation):
            yield from _field_types(inner)


_TYPES = [*_field_types(Scenario), *_field_types(RequestResources)]
_LISTS = {name for name, kind in _TYPES if get_origin(kind) is tuple and section_in(kind)}
_RESOURCE_MAPS = {name for name, kind in _TYPES if kind == dict[str, float]}
_MAPS = {name for name, kind in _TYPES if get_origin(kind) is dict} - _LISTS
_NAMESPACED = ("disruption_budgets", "resource_quotas")
"""The lists in which a name may be used once in each namespace."""
_DEFAULT_MAPS = {
    (step, name): section.model_fields[name].default
    for step, section in (("jobs", Job), ("autoscaler", Autoscaler))
    for name in _RESOURCE_MAPS.intersection(section.model_fields)
}


def parse_assignment(text: str) -> tuple[str, Any]:
    """`PATH=VALUE`, whose value is YAML."""
    match = re.fullmatch(rf"({_PATH})=(.*)", text, re.DOTALL)
    if not match:
        raise refuse("", f"{quote(text)} is not PATH=VALUE. Write it like pools[gpu].max=12.")
    path = match[1].strip()
    try:
        return path, read_yaml(match[2])
    except ScenarioError as error:
        raise refuse(path, error.problems[0].message) from None


def type_value(value: object) -> str:
    """A value as the user would type it, with quotes only where YAML would otherwise read it as something else."""
    if isinstance(value, str) and re.fullmatch(r"\w[\w./-]*", value) and read_yaml(value) == value:
        return value
    return json.dumps(value, ensure_ascii=False)


def set_flags(settings: Mapping[str, object]) -> str:
    """The settings as `--set` options, which every command takes."""
    return " ".join(f"--set {shlex.quote(f'{path}={type_value(value)}')}" for path, value in settings.items())


def with_settings(scenario: Scenario, settings: Mapping[str, object]) -> Scenario:
    """A copy with the value at each path replaced; `None` restores the default. Raises `ScenarioError`."""
    data = to_data(scenario)
    for path, value in settings.items():
        assign(data, path, value)
    return from_data(data)


def slider_problem(scenario: Scenario, slider: Slider) -> str:
    """Why the slider's first or last value would be refused. Empty if both are accepted."""
    for value in (slider.values[0], slider.values[-1]):
        try:
            with_settings(scenario, {slider.path: value})
        except ScenarioError as error:
            return f"The slider cannot be set to {value}. {error.problems[0]}"
    return ""


def get_setting(scenario: Scenario, path: str) -> Any:
    """The value at a path, spelt for people, or `None` where the scenario has none. Raises `ScenarioError`."""
    section = _steps(path)[0]
    data = scenario.model_dump(mode="json", include={section}, context=FOR_PEOPLE)
    holder, location = _descend(data, path)
    return holder.get(location[-1]) if isinstance(holder, dict) else holder[location[-1]]


def assign(data: dict[str, Any], path: str, value: object) -> Location:
    """Set a value in a scenario's plain data, in place. Returns its location."""
    holder, location = _descend(data, path)
    key: Any = location[-1]
    is_field = len(location) < 2 or location[-2] not in _MAPS
    if value is not None or (is_field and isinstance(holder, dict)):
        holder[key] = value
    elif isinstance(holder, list) or key in holder:
        del holder[key]
    return location


def _steps(path: str) -> list[str]:
    if not re.fullmatch(_PATH, path):
        raise refuse("", f"{quote(path)} is not a setting path. Write it like pools[gpu].max or autoscaler.kind.")
    return [(bracketed or dotted).strip() for bracketed, dotted in re.findall(_STEP, path)]


def _descend(data: dict[str, Any], path: str) -> tuple[Any, Location]:
    """The mapping or list that holds the path's last step. What is missing on the way is made."""
    steps = _steps(path)
    holder: Any = data
    location: Location = ()
    for depth, step in enumerate(steps):
        within = steps[depth - 1] if depth else ""
        key: Any = step
        if isinstance(holder, list):
            if step == str(len(holder)) and depth == len(steps) - 1 and step not in map(entry_name, holder):
                holder.append({})
            key = _position(holder, step, within, path)
        elif within in _RESOURCE_MAPS:
            key = next(
                (name for name in holder if resource_name(str(name)) == resource_name(step)), resource_name(step)
            )
        location = (*location, key)
        if depth < len(steps) - 1:
            inner = holder[key] if isinstance(holder, list) else holder.get(key)
            if inner is None or (step == "gang" and isinstance(inner, bool)):
                section = steps[2] if steps[0] == SECTION and steps[2:3] == ["jobs"] else steps[0]
                inner = [] if step in _LISTS else _DEFAULT_MAPS.get((section, step), {})
            if not isinstance(inner, dict | list):
                raise refuse(path, f"{step} is {quote(inner)}, which has no parts. Set {step} as a whole.")
            # A copy, since a YAML alias may share this value with another place.
            holder[key] = inner.copy()
            holder = holder[key]
    return holder, location


def _position(entries: list[Any], wanted: str, within: str, path: str) -> int:
    names = [entry_name(entry) for entry in entries]
    if within == "queues":
        names, wanted = [name.lower() for name in names], wanted.lower()
        implied = [parent for name in (*names, DEFAULT_QUEUE) for parent in lineage(name)]
        if wanted in implied and wanted not in names:
            entries.append({"path": wanted})
            return len(entries) - 1
    if within in _NAMESPACED and names.count(wanted) > 1:
        places = " or ".join(f"{within}[{place}]" for place, name in enumerate(names) if name == wanted)
        raise refuse(path, f"Several entries are named {quote(wanted)}. Pick one by its position: {places}.")
    if wanted in names:
        return names.index(wanted)
    if wanted.isdecimal() and len(wanted) < 10 and int(wanted) < len(entries):
        return int(wanted)
    choices = [name or str(index) for index, name in enumerate(names)]
    raise refuse(path, f"{within} has no entry {quote(wanted)}. {suggest(wanted, choices)}")


def entry_steps(names: Sequence[str]) -> list[str]:
    """What picks each entry of a list in a path: its name, or its position if it has none to itself."""
    counts = Counter(names)
    return [name if name and counts[name] == 1 else str(position) for position, name in enumerate(names)]


def path_within(path: str, key: str) -> str:
    """The path of one key of a mapping."""
    return f"{path}[{key}]" if "." in key or "=" in key else f"{path}.{key}"
