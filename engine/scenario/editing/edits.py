"""Changes that an editor makes to a scenario: setting values, and adding and removing entries."""

from collections import defaultdict
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from functools import partial, reduce
from typing import Any

from pydantic import BaseModel

from ...machines import aws
from ...machines.catalogue import catalogue
from ...machines.labels import type_labels
from ...notation.errors import Location, Problem, ScenarioError, quote, refuse
from ...notation.fields import FOR_PEOPLE
from ...notation.phrases import some_of
from ...registry import Feature, parts
from ..checks.validation import entry_name, from_data, to_data
from ..imported.stand_ins import marked
from ..model.queues import DEFAULT_QUEUE, ROOT, lineage
from ..model.scenario import Scenario
from ..model.workload import SHARED_IN_APPLICATION
from .find_references import in_labels, in_stored_case
from .system_part import Editing, NameUse
from .update_references import (
    after_removal,
    close_gap,
    expectations_about,
    rename,
    users,
    users_by_position,
    users_of_nodes,
    users_set_aside,
)

Address = Location
"""The steps to a value. An entry of a list goes by its position, but a queue by its path, since it may be implied."""

QUEUES: Address = ("scheduler", "queues")


def value_at(scenario: Scenario, address: Address) -> Any:
    """The value, spelt for people and with defaults filled in. Raises `LookupError` if its owner is gone."""
    owner: Any = scenario
    steps = list(address)
    while len(steps) > 1 and isinstance(inner := _step_into(scenario, owner, steps[0]), BaseModel | tuple):
        owner, steps = inner, steps[1:]
    if not isinstance(owner, BaseModel) or steps[0] not in type(owner).model_fields:
        raise LookupError(address)
    field, *keys = map(str, steps)
    value = owner.model_dump(mode="json", include={field}, context=FOR_PEOPLE)[field]
    if keys and not isinstance(value, dict):
        raise LookupError(address)
    return value.get(keys[0]) if keys else value


def entry_at(scenario: Scenario, address: Address) -> Any:
    """The section at an address, such as a pool or a job's nested tasks."""
    return reduce(partial(_step_into, scenario), address, scenario)


def _step_into(scenario: Scenario, owner: Any, step: str | int) -> Any:
    if isinstance(step, int):
        return owner[step]
    return scenario.queue_tree()[step] if isinstance(owner, tuple) else getattr(owner, step, None)


def with_values(scenario: Scenario, values: Mapping[Address, object]) -> Scenario:
    """A copy with these values; `None` restores a default. Raises `ScenarioError`, whose locations are addresses."""
    data = to_data(scenario)
    renames = {address: str(value).strip() for address, value in values.items() if _is_name(address)}
    for address, value in values.items():
        if address not in renames:
            _put(scenario, data, address, deepcopy(value))
            _share_with_application(scenario, data, address)
        for use in _uses_of_name(scenario, address[:-1]) if address[-1] == "name" else ():
            _put(scenario, data, use.address, f"{use.before}{str(value).strip()}{use.after}")
    _rename(scenario, data, renames)
    changed = _validated(data)
    # A made-up job is still made up when a rename has rewritten its selector.
    return marked(changed, data.get("stand_ins", ())) if len(renames) == len(values) else changed


def with_entry(scenario: Scenario, address: Address, entry: Mapping[str, object]) -> Scenario:
    """A copy with one more entry in a list. Raises `ScenarioError`."""
    data = to_data(scenario)
    _entries(scenario, data, address).append(dict(entry))
    _follow_named_nodes(scenario, data, address)
    return _validated(data)


def without_entry(scenario: Scenario, address: Address) -> Scenario:
    """A copy without a list's entry. Raises `ScenarioError`, which names what still uses it."""
    data = to_data(scenario)
    kind, which = str(address[-2]), address[-1]
    entries = _entries(scenario, data, address[:-1])
    if isinstance(which, str):
        name, position = which, next((at for at, queue in enumerate(entries) if queue["path"] == which), None)
    else:
        name, position = entry_name(entries[which]), which
    location = (kind,) if isinstance(which, str) else _by_position(data, address[:-1])
    found = [use.user for use in _uses_of_name(scenario, address)]
    if position is not None:
        found += users_by_position(data, (*location, position))
        removed = entries.pop(position)
        found += users_of_nodes(data, kind, removed)
        _follow_named_nodes(scenario, data, address[:-1])
    if kind == "instance_types":
        left = scenario.model_copy(update={kind: tuple(each for each in scenario.instance_types if each.name != name)})
        # If the type replaced a built-in one, whatever used it now uses the built-in one.
        found += [] if name in catalogue(left) else users(data, kind, name) or users_set_aside(data, kind, name)
        found += _users_of_lost_labels(scenario, left, data)
    elif name:
        found += users(data, kind, name, within=location[:-1])
    if found := list(dict.fromkeys(found)):
        remedy = f"Change or remove {'them' if found[1:] else 'that'} first."
        raise refuse("", f"{name or 'It'} is still used by {some_of(found)}. {remedy}")
    if location[1:]:
        close_gap(data, (*location, which))
    else:
        after_removal(data, kind, name, position)
    if isinstance(which, str):
        _keep_parents_in_use(scenario, data, which)
    return _validated(data)


def _uses_of_name(scenario: Scenario, address: Address) -> list[NameUse]:
    return [use for part in parts(Editing) for use in part.uses_of_name(scenario, address)]


def _by_position(data: dict[str, Any], address: Address) -> Location:
    """The location of a list inside a listed queue. Any other address is a location already."""
    if address[:2] != QUEUES:
        return address
    return (*QUEUES, [queue["path"] for queue in data["scheduler"]["queues"]].index(address[2]), *address[3:])


def _entries(scenario: Scenario, data: dict[str, Any], address: Address) -> list[Any]:
    """The list at this address, written out if it was left at its default."""
    entries: list[Any] = _holder(scenario, data, (*address, 0))
    return entries


def _follow_named_nodes(scenario: Scenario, data: dict[str, Any], address: Address) -> None:
    """A pool that starts with just its named nodes still does when one is added or removed."""
    if address[::2] == ("pools", "nodes"):
        before, pool = entry_at(scenario, address[:2]), data["pools"][address[1]]
        if before.initial == len(before.nodes):
            pool["initial"] = len(pool["nodes"])


def removed_with(scenario: Scenario, address: Address) -> list[str]:
    """The expectations that would be removed with this entry, in words."""
    name = address[-1] if address[:2] == QUEUES else getattr(entry_at(scenario, address), "name", "")
    return expectations_about(to_data(scenario), str(address[-2]), str(name)) if scenario.expect else []


def _users_of_lost_labels(before: Scenario, after: Scenario, data: dict[str, Any]) -> list[str]:
    """What requires a label's value, such as an instance family, that no instance type has any more."""

    def offered(scenario: Scenario) -> set[tuple[str, str]]:
        return {pair for each in catalogue(scenario).values() for pair in type_labels(each).items()}

    if before.instance_types == after.instance_types:
        return []
    lost = sorted(pair for pair in offered(before) - offered(after) if pair[0] != aws.INSTANCE_TYPE)
    return [
        f"{reference.user} ({label}: {value})"
        for label, value in lost
        for reference in in_labels(data, label)
        if value in reference.names
    ]


def _keep_parents_in_use(scenario: Scenario, data: dict[str, Any], path: str) -> None:
    """An implied parent would vanish with its last child, so it is listed if anything else refers to it."""
    for parent in lineage(path)[1:]:
        below = [queue["path"] for queue in data.get("scheduler", {}).get("queues", ())]
        if not scenario.has(Feature.QUEUE_TREE):
            below += [job.get("queue", DEFAULT_QUEUE) for job in data.get("jobs", ())]
        is_there = parent == ROOT or any(parent in lineage(each) for each in below)
        if not is_there and (users(data, "queues", parent) or expectations_about(data, "queues", parent)):
            _holder(scenario, data, (*QUEUES, parent, "path"))


def _is_name(address: Address) -> bool:
    if address[:2] == QUEUES:
        return address[3:] == ("path",)
    return address[-1] == "name" and len(address) > 2 and isinstance(address[-2], int)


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
            if holder[step] is None and isinstance(address[depth], int):
                holder[step] = []
        holder = holder[step]
    return holder


def _put(scenario: Scenario, data: dict[str, Any], address: Address, value: object) -> None:
    holder = _holder(scenario, data, address)
    if value is None:
        holder.pop(address[-1], None)
    else:
        holder[address[-1]] = value


def _rename(scenario: Scenario, data: dict[str, Any], renames: Mapping[Address, str]) -> None:
    """Renames all at once, so that two entries can swap names."""
    names: dict[Address, dict[str, str]] = defaultdict(dict)
    for address, typed in renames.items():
        kind, old = str(address[-3]), value_at(scenario, address)
        name = names[address[:-2]][old] = in_stored_case(typed, kind)
        if kind != "queues":
            _put(scenario, data, address, name)
        elif name != old and name in scenario.queue_tree():
            raise refuse("", f"{quote(name)} is another queue's path. Choose one that is free.", address)
        elif old == DEFAULT_QUEUE and scenario.has(Feature.QUEUE_TREE):
            _holder(scenario, data, address)  # The default queue needs no listing, but under another name it does.
        if kind == "instance_types":
            _check_labels_of_renamed_type(scenario, data, address, name)
    for where, changes in names.items():
        try:
            rename(data, str(where[-1]), changes, within=where[:-1])
        except ScenarioError as error:
            address = next(address for address in renames if address[:-2] == where)
            raise ScenarioError(replace(problem, location=address) for problem in error.problems) from None
    for old in names.get(QUEUES, ()):
        _keep_parents_in_use(scenario, data, old)


def _check_labels_of_renamed_type(scenario: Scenario, data: dict[str, Any], address: Address, name: str) -> None:
    """A type's family and size come from its name. A requirement on them is not rewritten: it could let in others."""
    types = list(scenario.instance_types)
    types[int(address[1])] = types[int(address[1])].model_copy(update={"name": name})
    if found := _users_of_lost_labels(scenario, scenario.model_copy(update={"instance_types": tuple(types)}), data):
        message = f"Under the name {quote(name)} it would lose a label that is used by {some_of(found)}."
        raise refuse("", f"{message} Change that first.", address)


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
