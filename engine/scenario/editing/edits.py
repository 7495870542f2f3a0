"""Changes that an editor makes to a scenario: setting values, renaming, and adding entries."""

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
from ..checks.validation import from_data, to_data
from ..imported.stand_ins import marked
from ..model.children import child_with_pods
from ..model.queues import DEFAULT_QUEUE, ROOT, lineage
from ..model.scenario import Scenario
from ..model.workload import SHARED_IN_APPLICATION
from .child_entries import POD_JOBS, child_at, child_editing, cluster_at, rename_pod_jobs
from .find_references import in_labels, in_stored_case
from .system_part import Editing, NameUse
from .update_references import (
    expectations_about,
    rename,
    users,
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
        for use in uses_of_name(scenario, address[:-1]) if address[-1] == "name" else ():
            _put(scenario, data, use.address, f"{use.before}{str(value).strip()}{use.after}")
    if renames:
        _rename(scenario, data, renames)
    changed = validated_by_address(data)
    # A made-up job is still made up when a rename has rewritten its selector.
    return marked(changed, data.get("stand_ins", ())) if len(renames) == len(values) else changed


def with_entry(scenario: Scenario, address: Address, entry: Mapping[str, object]) -> Scenario:
    """A copy with one more entry in a list. Raises `ScenarioError`."""
    data = to_data(scenario)
    own: Any = dict(entry)
    if POD_JOBS in own:
        data["jobs"] = [*data.get("jobs", ()), *own.pop(POD_JOBS)]
    entries_at(scenario, data, address).append(own)
    follow_named_nodes(scenario, data, address)
    return validated_by_address(data)


def uses_of_name(scenario: Scenario, address: Address) -> list[NameUse]:
    return [use for part in parts(Editing) for use in part.uses_of_name(scenario, address)]


def entries_at(scenario: Scenario, data: dict[str, Any], address: Address) -> list[Any]:
    """The list at this address, written out if it was left at its default."""
    entries: list[Any] = _holder(scenario, data, (*address, 0))
    return entries


def follow_named_nodes(scenario: Scenario, data: dict[str, Any], address: Address) -> None:
    """A pool that starts with just its named nodes still does when one is added or removed."""
    if address[::2] == ("pools", "nodes"):
        before, pool = entry_at(scenario, address[:2]), data["pools"][address[1]]
        if before.initial == len(before.nodes):
            pool["initial"] = len(pool["nodes"])


def users_of_lost_labels(before: Scenario, after: Scenario, data: dict[str, Any]) -> list[str]:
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


def keep_parents_in_use(scenario: Scenario, data: dict[str, Any], path: str) -> None:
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
    # A child cluster is renamed before its entries, which are then found under its new name.
    for where, changes in sorted(names.items(), key=lambda item: len(item[0])):
        try:
            rename(data, str(where[-1]), changes, within=where[:-1])
        except ScenarioError as error:
            address = next(address for address in renames if address[:-2] == where)
            raise ScenarioError(replace(problem, location=address) for problem in error.problems) from None
    rename_pod_jobs(scenario, data, names)
    for old in names.get(QUEUES, ()):
        keep_parents_in_use(scenario, data, old)


def _check_labels_of_renamed_type(scenario: Scenario, data: dict[str, Any], address: Address, name: str) -> None:
    """A type's family and size come from its name. A requirement on them is not rewritten: it could let in others."""
    types = list(scenario.instance_types)
    types[int(address[1])] = types[int(address[1])].model_copy(update={"name": name})
    if found := users_of_lost_labels(scenario, scenario.model_copy(update={"instance_types": tuple(types)}), data):
        message = f"Under the name {quote(name)} it would lose a label that is used by {some_of(found)}."
        raise refuse("", f"{message} Change that first.", address)


def _share_with_application(scenario: Scenario, data: dict[str, Any], address: Address) -> None:
    """The jobs of an application or a child cluster must agree on some settings, so a change to one is made to all."""
    where = address[:3] if child_at(scenario, address) else address[:1]
    if where[-1] != "jobs" or len(address) < len(where) + 2:
        return
    jobs, entries = cluster_at(scenario, address).jobs, entries_at(scenario, data, where)
    index, field = int(address[len(where)]), str(address[len(where) + 1])
    if child := child_with_pods(scenario, jobs[index].name):
        members = [*child.templates] if field in child_editing().shared else []
    else:
        application = field in SHARED_IN_APPLICATION and jobs[index].application
        members = [job.name for job in jobs if application and job.application == application]
    value = entries[index].get(field)
    for job, entry in zip(jobs, entries, strict=True):
        if job.name in members:
            entry[field] = deepcopy(value)


def validated_by_address(data: dict[str, Any]) -> Scenario:
    def addressed(problem: Problem) -> Problem:
        where = problem.location
        if where[:2] != QUEUES or len(where) < 3:
            return problem
        return replace(problem, location=(*QUEUES, data["scheduler"]["queues"][where[2]]["path"], *where[3:]))

    try:
        return from_data(data)
    except ScenarioError as error:
        raise ScenarioError(map(addressed, error.problems)) from None
