"""Putting what the files gave together with the open scenario."""

from typing import Any

from ..formats.found import Data, Entry, Found
from ..formats.placement import queue_path
from ..formats.values import FileProblem
from ..notation.errors import Problem, ScenarioError
from ..notation.phrases import counted
from ..scenario.checks.validation import from_data, to_data
from ..scenario.editing.update_references import users
from ..scenario.imported.stand_ins import standing
from ..scenario.model.queues import DEFAULT_QUEUE, ROOT
from ..scenario.model.scenario import Scenario
from ..systems.yunikorn.reading.created_queues import list_created_queues
from .untuned import carry_marks, report_unknown_queues, with_marks

_MOST_PROBLEMS = 5


def merge_open_scenario(found: Found) -> None:
    """Afterwards `found` holds the whole scenario. The open one's entries come first, and have no origin."""
    is_ray = found.autoscaler_kind in ("ray", "vertex")
    if found.is_kubernetes and (is_ray or (found.into and found.into.scheduler_kind == "ray")):
        found.scheduler["kind"] = "yunikorn"
    if found.into:
        carry_marks(found, found.into)
        _take_in(found, found.into)
    if found.scheduler.get("kind", "ray" if is_ray else "yunikorn") == "yunikorn":
        _give_each_job_a_leaf(found)
        report_unknown_queues(found)
        list_created_queues(found)


def _give_each_job_a_leaf(found: Found) -> None:
    """Under Ray's scheduler a queue was any label. YuniKorn wants a path, and takes no work in a parent."""
    placement = found.placement
    paths = {
        label: placement.create(label if label in found.queues else queue_path(label))
        for label in dict.fromkeys(job.data.get("queue", DEFAULT_QUEUE) for job in found.jobs.values())
    }
    for job in found.jobs.values():
        path = paths[job.data.get("queue", DEFAULT_QUEUE)]
        if path in placement.parents:
            path = placement.create(DEFAULT_QUEUE if path == ROOT else f"{path}.default")
            found.report.assumed("Work for a parent queue goes to a new leaf below it.", path)
        job.data["queue"] = path


def _take_in(found: Found, scenario: Scenario) -> None:
    data = to_data(scenario)
    autoscaler, scheduler = data.pop("autoscaler", {}), data.pop("scheduler", {})
    is_switch = scenario.autoscaler.kind not in ("none", found.autoscaler_kind)
    if is_switch:
        found.report.skipped("The open scenario's autoscaler and pools give way to those of the files.")
        autoscaler, data["pools"] = {}, _forget(found, data, "pools", {pool.name for pool in scenario.pools})
        scheduler.pop("kind", None)
        data.pop("set_aside", None)
    _drop_answered_stand_ins(found, scenario, data)
    # Bounds on the summary are targets for any settings, so they stay.
    data["expect"] = [{"summary": each["summary"]} for each in data.get("expect", ()) if "summary" in each]
    if any(checkpoint.at is not None for checkpoint in scenario.expect):
        found.report.skipped("The snapshots that the open scenario expects, which the files would upset.")
    found.pools = _merged(found, data.pop("pools", ()), found.pools, "name")
    found.jobs = _merged(found, data.pop("jobs", ()), found.jobs, "name")
    found.instance_types = _merged(found, data.pop("instance_types", ()), found.instance_types, "name")
    found.queues = _merged(found, scheduler.pop("queues", ()), found.queues, "path")
    imported = found.autoscaler or Entry({}, None)
    found.autoscaler = Entry({"kind": "none"} | autoscaler | imported.data, imported.origin)
    found.scheduler = scheduler | found.scheduler
    data.pop("untuned", None)
    found.top = found.top | data


def _drop_answered_stand_ins(found: Found, scenario: Scenario, data: Data) -> None:
    """Where nothing but stand-ins is left they go too, to be made anew around what the files say."""
    marks = {each.path for each in standing(scenario)}
    for kind, given in (("pools", found.pools), ("jobs", found.jobs)):
        names = {entry["name"] for entry in data.get(kind, ())}
        made_up = {name for name in names if f"{kind}[{name}]" in marks}
        if made_up and given:
            found.report.read(f"The files' {kind} replace {counted(len(made_up), 'stand-in')}.")
            data[kind] = _forget(found, data, kind, made_up)
        elif made_up and made_up == names and not users(data, kind, *made_up) and not _is_tuned(data, kind, marks):
            data[kind] = []


def _is_tuned(data: Data, kind: str, marks: set[str]) -> bool:
    return any(
        field in entry and f"{kind}[{entry['name']}].{field}" not in marks
        for entry in data[kind]
        for field in ("boot_time", "price_per_hour")
    )


def _forget(found: Found, data: Data, kind: str, names: set[str]) -> list[Data]:
    """The entries that stay. Actions and sliders go with what they point at."""
    gone = names - set(found.pools if kind == "pools" else found.jobs)
    for section in ("actions", "sliders"):
        kept = []
        for entry in data.get(section, ()):
            if using := users({section: [entry]}, kind, *gone):
                found.report.skipped("What pointed at a pool or job that was replaced.", using[0])
            else:
                kept.append(entry)
        data[section] = kept
    return [entry for entry in data.get(kind, ()) if entry["name"] not in names]


def _merged(found: Found, opened: list[Data], imported: dict[str, Entry], key: str) -> dict[str, Entry]:
    for entry in opened:
        if entry[key] in imported:
            found.report.read("Entries of the open scenario are replaced by those of the same name.", entry[key])
    return {entry[key]: Entry(entry, None) for entry in opened} | imported


def assembled(found: Found) -> Scenario:
    """Raises `ScenarioError`, which blames the place in a file that each refused entry came from."""
    lists = {"pools": found.pools, "jobs": found.jobs, "instance_types": found.instance_types, "queues": found.queues}
    plain = {name: [entry.data for entry in entries.values()] for name, entries in lists.items()}
    data: dict[str, Any] = {"scheduler": found.scheduler | {"queues": plain.pop("queues")}, **plain}
    try:
        scenario = from_data(found.top | data | {"autoscaler": found.autoscaler and found.autoscaler.data})
    except ScenarioError as error:
        raise ScenarioError(_blamed(each, found, lists) for each in error.problems[:_MOST_PROBLEMS]) from None
    return with_marks(scenario, found)


def _blamed(problem: Problem, found: Found, lists: dict[str, dict[str, Entry]]) -> Problem:
    section, index, *_ = (*problem.location[problem.location[:1] == ("scheduler",) :], "", "")
    entry = found.autoscaler if section == "autoscaler" else None
    if section in lists and isinstance(index, int):
        entry = list(lists[str(section)].values())[index]
    if entry is None or entry.origin is None:
        return FileProblem(problem.path, problem.message, file="The merged scenario")
    return FileProblem(problem.path, problem.message, line=entry.origin.line, file=entry.origin.source.file)
