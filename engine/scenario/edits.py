"""Changes that an editor makes to a scenario: setting values, and adding and removing entries."""

from collections import defaultdict
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from .errors import Location, Problem, ScenarioError, quote
from .fields import FOR_PEOPLE
from .model import Scenario
from .queues import DEFAULT_QUEUE, lineage
from .references import NOUNS, forget, rename, users
from .validation import entry_name, from_data, to_data
from .words import some_of
from .workload import SHARED_IN_APPLICATION

Address = Location
"""A location, except that a queue goes by its path: an implied one has no position."""

QUEUES: Address = ("scheduler", "queues")


def value_at(scenario: Scenario, address: Address) -> Any:
    """The value, spelt for people and with defaults filled in. Raises `LookupError` if its owner is gone."""
    owner: Any = scenario
    steps = list(address)
    if address[:2] == QUEUES and len(address) > 2:
        owner, steps = scenario.queue_tree()[str(address[2])], steps[3:]
    while len(steps) > 1 and isinstance(inner := _part(owner, steps[0]), BaseModel | tuple):
        owner, steps = inner, steps[1:]
    if not isinstance(owner, BaseModel) or steps[0] not in type(owner).model_fields:
        raise LookupError(address)
    field, *keys = map(str, steps)
    value = owner.model_dump(mode="json", include={field}, context=FOR_PEOPLE)[field]
    if keys and not isinstance(value, dict):
        raise LookupError(address)
    return value.get(keys[0]) if keys else value


def _part(owner: Any, step: str | int) -> Any:
    return owner[step] if isinstance(step, int) else getattr(owner, step, None)


def with_values(scenario: Scenario, values: Mapping[Address, object]) -> Scenario:
    """A copy with these values; `None` restores a default. Raises `ScenarioError`, whose locations are addresses."""
    data = to_data(scenario)
    renames = {address: str(value).strip() for address, value in values.items() if _is_name(address)}
    for address, value in values.items():
        if address not in renames:
            _put(scenario, data, address, deepcopy(value))
            _share_with_application(scenario, data, address)
    _list_labels_as_queues(scenario, data)
    _rename(scenario, data, renames)
    return _validated(data)


def with_entry(scenario: Scenario, address: Address, entry: Mapping[str, object]) -> Scenario:
    """A copy with one more entry in a list. Raises `ScenarioError`."""
    data = to_data(scenario)
    _holder(scenario, data, address).setdefault(address[-1], []).append(dict(entry))
    return _validated(data)


def without_entry(scenario: Scenario, address: Address) -> Scenario:
    """A copy without a list's entry. Raises `ScenarioError`, which names what still uses it."""
    data = to_data(scenario)
    kind, which = str(address[-2]), address[-1]
    entries = _holder(scenario, data, address[:-1]).get(kind, [])
    if isinstance(which, int):
        name, position = entry_name(entries.pop(which)), which
    else:
        name, position = which, None
        entries[:] = [queue for queue in entries if queue["path"] != which]
    if kind in NOUNS:
        is_a_name = any(entry_name(entry) == str(which) for entry in entries)
        if found := users(data, kind, name, name if is_a_name else str(which)):
            message = f"{name or 'It'} is still used by {some_of(found)}."
            raise ScenarioError([Problem("", f"{message} Change or remove {'them' if found[1:] else 'that'} first.")])
        forget(data, kind, name, position)
    return _validated(data)


def _is_name(address: Address) -> bool:
    if address[:2] == QUEUES:
        return address[3:] == ("path",)
    return address[0] in ("pools", "jobs") and address[2:] == ("name",)


def _holder(scenario: Scenario, data: dict[str, Any], address: Address) -> Any:
    """What holds the address's last step. Defaults and implied queues on the way are written out."""
    holder: Any = data
    for depth, step in enumerate(address[:-1], 1):
        if isinstance(holder, list) and isinstance(step, str):
            if not any(queue["path"] == step for queue in holder):
                holder.append({"path": step})
            holder = next(queue for queue in holder if queue["path"] == step)
            continue
        if isinstance(holder, dict) and step not in holder:
            holder[step] = value_at(scenario, address[:depth])
        holder = holder[step]
    return holder


def _put(scenario: Scenario, data: dict[str, Any], address: Address, value: object) -> None:
    holder = _holder(scenario, data, address)
    if value is None:
        holder.pop(address[-1], None)
    else:
        holder[address[-1]] = value


def _rename(scenario: Scenario, data: dict[str, Any], renames: Mapping[Address, str]) -> None:
    """All at once, so that two entries can swap names."""
    names: dict[str, dict[str, str]] = defaultdict(dict)
    for address, name in renames.items():
        old = value_at(scenario, address)
        if address[:2] != QUEUES:
            _put(scenario, data, address, name)
            names[str(address[0])][old] = name
            continue
        path = names["queues"][old] = name.lower()
        if path != old and path in scenario.queue_tree():
            raise ScenarioError([Problem("", f"{quote(path)} is another queue's path. Give each its own.", address)])
        if scenario.scheduler_kind == "yunikorn":
            _holder(scenario, data, address)  # The default queue needs no listing, but under another name it does.
    for kind, changes in names.items():
        rename(data, kind, changes)


def _share_with_application(scenario: Scenario, data: dict[str, Any], address: Address) -> None:
    """The jobs of an application must agree on some settings, so a change to one is a change to all."""
    if address[0] != "jobs" or address[2] not in SHARED_IN_APPLICATION:
        return
    index, field = int(address[1]), str(address[2])
    if application := scenario.jobs[index].application:
        value = data["jobs"][index].get(field)
        for job, entry in zip(scenario.jobs, data["jobs"], strict=True):
            if job.application == application:
                entry[field] = deepcopy(value)


def _list_labels_as_queues(scenario: Scenario, data: dict[str, Any]) -> None:
    """Ray takes any label for a queue. On a change to YuniKorn, those in use have to be listed."""
    kinds = {
        part: getattr(scenario, part).model_copy(update={"kind": data.get(part, {}).get("kind")})
        for part in ("scheduler", "autoscaler")
    }
    if scenario.scheduler_kind != "yunikorn" and scenario.model_copy(update=kinds).scheduler_kind == "yunikorn":
        known = {DEFAULT_QUEUE, *(path for queue in scenario.scheduler.queues for path in lineage(queue.path))}
        labels = dict.fromkeys(job.queue for job in scenario.jobs if job.queue not in known)
        data.setdefault("scheduler", {}).setdefault("queues", []).extend({"path": label} for label in labels)


def _validated(data: dict[str, Any]) -> Scenario:
    def addressed(problem: Problem) -> Problem:
        where = problem.location
        if where[:2] != QUEUES or len(where) < 3:
            return problem
        return replace(problem, location=(*QUEUES, data["scheduler"]["queues"][where[2]]["path"], *where[3:]))

    try:
        return from_data(data)
    except ScenarioError as error:
        raise ScenarioError(map(addressed, error.problems)) from None
