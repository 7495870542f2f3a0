"""Plain data to a scenario and back, with pydantic's errors rewritten to name the remedy."""

from collections.abc import Iterator
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ...notation.errors import BrokenRules, LocatedProblem, Location, Problem, ScenarioError, quote, refuse, suggest
from ...notation.fields import FOR_PEOPLE
from ...notation.limits import MAX_ASKS, MAX_NODES, MAX_POOLS, MAX_QUEUES, TO_RAISE
from ...registry import policies_by_section
from ..model.actions import ACTIONS
from ..model.child_clusters import SECTION
from ..model.scenario import Scenario

_Model = TypeVar("_Model", bound=BaseModel)

AGREEMENT = "agreement"
"""The key under which `import --json` says how the scenario compares with a dump. It is no part of the scenario."""

_REMEDIES = {
    "greater_than_equal": "is too small. Use {ge:,} or more.",
    "less_than_equal": "is too large. Use {le:,} or less.",
    "int": "is not a whole number. Use digits alone, such as 12.",
    "float": "is not a number. Write it like 2.5.",
    "finite_number": "is not a finite number. Write it like 2.5.",
    "bool": "is not allowed. Use true or false.",
    "string": "is not text. Put words here, in quotes if need be.",
    "literal_error": "is not allowed. Use {expected}.",
    "tuple": "is not a list. Start each entry with a dash, or write [first, second].",
    "dict": "is not a mapping. Write it like {{name: value}}.",
    "model": "is not a mapping. Write it like {{field: value}}.",
    "too_short": "has too few entries. Give at least {min_length}.",
    "too_long": "has too many entries. Give at most {max_length}.",
    "invalid_key": "is not the name of a field. Remove it.",
}


def from_data(data: object) -> Scenario:
    """Build a scenario from what a YAML or JSON file holds. Raises `ScenarioError`."""
    if not isinstance(data, dict):
        found = "The file is empty" if data is None else f"The file holds {quote(data)}"
        raise refuse("", f"{found}, not a scenario. A scenario has fields such as pools: and jobs:.")
    scheduler = data.get("scheduler")
    _refuse_too_many("pools", data.get("pools"), MAX_POOLS)
    _refuse_too_many("scheduler.queues", scheduler.get("queues") if isinstance(scheduler, dict) else None, MAX_QUEUES)
    _refuse_too_many(SECTION, data.get(SECTION), MAX_POOLS)
    return validated(Scenario, {key: value for key, value in data.items() if key != AGREEMENT})


def _refuse_too_many(path: str, entries: object, most: int) -> None:
    """This is checked before any entry is read."""
    if isinstance(entries, list | tuple) and len(entries) > most:
        raise refuse(path, f"There are {len(entries):,} entries; the limit is {most:,}. Use fewer. {TO_RAISE}")


def validated(model: type[_Model], data: dict[str, Any]) -> _Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems = dict(problem for details in error.errors(include_url=False) for problem in _problems(details, model))
    if ("format",) in problems:  # The other fields may mean something else in that format.
        problems = {("format",): problems["format",]}
    # An unknown system comes first, because it is the reason why its settings are unknown too.
    kinds = [(section, "kind") for section in policies_by_section()]
    places = sorted(problems, key=lambda where: where[-2:] not in kinds)
    raise ScenarioError(Problem(path_to(where, data), problems[where], where) for where in places)


def to_data(scenario: Scenario) -> dict[str, Any]:
    """Fresh plain data, spelt for people and without defaults, that `from_data` reads back to an equal scenario."""
    data = scenario.model_dump(mode="json", exclude_defaults=True, context=FOR_PEOPLE)
    return {"format": scenario.format, **data}


def path_to(location: Location, data: object) -> str:
    """The setting path of a location: list entries go by their name or path, or else by position from 0."""
    path = ""
    for step in location:
        if isinstance(step, int) and isinstance(data, list | tuple):
            data = data[step] if step < len(data) else None  # The model may have added the entry.
            path += f"[{entry_name(data) or step}]"
        else:
            data = data.get(step) if isinstance(data, dict) else None
            path += f"[{step}]" if "." in str(step) else f".{step}"
    return path.removeprefix(".")


def entry_name(entry: object) -> str:
    name = (entry.get("name") or entry.get("path")) if isinstance(entry, dict) else None
    return str(name)[:253] if isinstance(name, str | int | float) else ""


def _problems(details: ErrorDetails, model: type[BaseModel]) -> Iterator[LocatedProblem]:
    kind, value, context = details["type"], details["input"], details.get("ctx", {})
    where = tuple(step for step in details["loc"] if not _is_marker(step))
    if kind == "extra_forbidden" and _is_marker(details["loc"][-1]):  # The user's own key, such as <name>.
        where = (*where, details["loc"][-1])
    if isinstance(cause := context.get("error"), BrokenRules):
        yield from (((*where, *inner), message) for inner, message in cause.problems)
    elif kind == "value_error":
        yield where, str(cause)
    elif kind == "missing":
        yield where, f"This field is missing. Add {where[-1]}: with a value."
    elif kind == "extra_forbidden":
        yield where, f"There is no such field. {suggest(str(where[-1]), _fields_at(details['loc'][:-1], model))}"
    elif kind == "union_tag_invalid":
        verb = value.get("do") if isinstance(value, dict) else value
        yield (*where, "do"), f"{quote(verb)} is not an action. {suggest(str(verb), ACTIONS)}"
    else:
        remedy = _REMEDIES.get(kind) or _REMEDIES.get(kind.partition("_")[0], "is not allowed here.")
        numbers = {key: _plain(bound) for key, bound in context.items()}
        if context.get("le") in (MAX_ASKS, MAX_NODES):
            remedy += f" {TO_RAISE}"
        shown = quote(value)
        yield where, f"{shown[0].upper() if ' ' in shown[:3] else shown[0]}{shown[1:]} {remedy.format(**numbers)}"


def _plain(bound: object) -> object:
    return int(bound) if isinstance(bound, float) and bound.is_integer() else bound


def _is_marker(step: str | int) -> bool:
    """pydantic adds steps for the branch of a union and for a mapping's key."""
    return isinstance(step, str) and (step == "[key]" or (step.startswith("<") and step.endswith(">")))


def _fields_at(location: Location, model: type[BaseModel]) -> list[str]:
    for step in location:
        if isinstance(step, str) and step.strip("<>") in ACTIONS:
            model = ACTIONS[step.strip("<>")]
        elif step in model.model_fields:
            model = section_in(model.model_fields[str(step)].annotation) or model
    return list(model.model_fields)


def section_in(annotation: object) -> type[BaseModel] | None:
    """The model that a field holds, however it is wrapped in lists and unions."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(section_in, get_args(annotation))), None)
