"""Removing an entry of a list, unless something still uses it."""

from typing import Any

from ...machines.catalogue import catalogue
from ...notation.errors import Location, refuse
from ...notation.phrases import some_of
from ..checks.validation import entry_name, to_data
from ..model.child_clusters import operator
from ..model.children import child_with_pods
from ..model.scenario import Scenario
from .child_entries import child_at, pod_jobs_of
from .edits import (
    QUEUES,
    Address,
    entries_at,
    entry_at,
    follow_named_nodes,
    keep_parents_in_use,
    users_of_lost_labels,
    uses_of_name,
    validated_by_address,
)
from .update_references import (
    after_removal,
    close_gap,
    drop_expectations,
    expectations_about,
    users,
    users_by_position,
    users_of_nodes,
    users_set_aside,
)


def without_entry(scenario: Scenario, address: Address) -> Scenario:
    """A copy without a list's entry, and the pods' jobs that go with it. Raises `ScenarioError` if it is still used."""
    _check_is_not_of_a_child(scenario, address)
    data = to_data(scenario)
    name, found = _remove(scenario, data, address)
    for job in pod_jobs_of(scenario, address):
        found += _remove(scenario, data, job)[1]
    if found := list(dict.fromkeys(found)):
        remedy = f"Change or remove {'them' if found[1:] else 'that'} first."
        raise refuse("", f"{name or 'It'} is still used by {some_of(found)}. {remedy}")
    for kind, gone, child in _going(scenario, address):
        drop_expectations(data, kind, gone, child)
    if isinstance(address[-1], str):
        keep_parents_in_use(scenario, data, address[-1])
    return validated_by_address(data)


def removed_with(scenario: Scenario, address: Address) -> list[str]:
    """The expectations that would be removed with this entry, in words."""
    data = to_data(scenario) if scenario.expect else {}
    return list(dict.fromkeys(one for each in _going(scenario, address) for one in expectations_about(data, *each)))


def _remove(scenario: Scenario, data: dict[str, Any], address: Address) -> tuple[str, list[str]]:
    """Returns the entry's name, and what still uses it."""
    kind, which = str(address[-2]), address[-1]
    entries = entries_at(scenario, data, address[:-1])
    if isinstance(which, str):
        name, position = which, next((at for at, queue in enumerate(entries) if queue["path"] == which), None)
    else:
        name, position = entry_name(entries[which]), which
    location = (kind,) if isinstance(which, str) else _by_position(data, address[:-1])
    found = [use.user for use in uses_of_name(scenario, address)]
    if position is not None:
        found += users_by_position(data, (*location, position))
        removed = entries.pop(position)
        found += users_of_nodes(data, kind, removed)
        follow_named_nodes(scenario, data, address[:-1])
    if kind == "instance_types":
        left = scenario.model_copy(update={kind: tuple(each for each in scenario.instance_types if each.name != name)})
        # If the type replaced a built-in one, whatever used it now uses the built-in one.
        found += [] if name in catalogue(left) else users(data, kind, name) or users_set_aside(data, kind, name)
        found += users_of_lost_labels(scenario, left, data)
    elif name:
        found += users(data, kind, name, within=location[:-1])
    if location[1:]:
        close_gap(data, (*location, which))
    else:
        after_removal(data, kind, name, position)
    return name, found


def _check_is_not_of_a_child(scenario: Scenario, address: Address) -> None:
    name = entry_at(scenario, address).name if address[:-1] == ("jobs",) else ""
    child = child_with_pods(scenario, name)
    if child and (name != child.pods.submitter or operator().ends_with_its_work(child.entry)):
        remedy = "Remove that cluster, or one of its worker groups, on the Cluster page."
        raise refuse("", f"Job {name} holds pods of Ray cluster {child.name}. {remedy}")


def _going(scenario: Scenario, address: Address) -> list[tuple[str, str, str]]:
    """An entry and those that are removed with it: each one's list, its name, and the child cluster that lists it."""
    name = address[-1] if address[:2] == QUEUES else getattr(entry_at(scenario, address), "name", "")
    child, jobs = child_at(scenario, address), [entry_at(scenario, each) for each in pod_jobs_of(scenario, address)]
    jobs += child.entry.jobs if child and not address[2:] else ()
    own = (str(address[-2]), str(name), child.name if child and address[2:] else "")
    return [own, *(("jobs", job.name, "") for job in jobs)]


def _by_position(data: dict[str, Any], address: Address) -> Location:
    """The location of a list inside a listed queue. Any other address is a location already."""
    if address[:2] != QUEUES:
        return address
    return (*QUEUES, [queue["path"] for queue in data["scheduler"]["queues"]].index(address[2]), *address[3:])
