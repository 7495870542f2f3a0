"""Putting what the files gave together with the open scenario."""

import difflib

from ..formats import Data, Entry, Found, Importer
from ..formats.queue_tree import last_name, queue_path
from ..formats.values import FileProblem
from ..notation.errors import Problem, ScenarioError
from ..notation.phrases import counted, some_of
from ..registry import NO_AUTOSCALER, Feature, parts
from ..scenario.checks.validation import from_data, to_data
from ..scenario.editing.update_references import rename, users
from ..scenario.imported.stand_ins import standing
from ..scenario.model.child_clusters import SECTION
from ..scenario.model.pods import DEFAULT_NAMESPACE
from ..scenario.model.queues import DEFAULT_QUEUE, ROOT, lineage
from ..scenario.model.scenario import Scenario
from .children import take_in_children
from .named_nodes import settle_named_nodes
from .scenario_files import MOST_PROBLEMS
from .untuned import carry_marks, with_marks

_MOST_QUEUES_NAMED = 30
_MOST_QUEUES_MATCHED = 200


def merge_open_scenario(found: Found) -> None:
    """Afterwards `found` holds the whole scenario. The open one's entries come first, and have no origin."""
    if found.opened:
        carry_marks(found, found.opened)
        _take_in(found, found.opened)
        for system in parts(Importer):
            system.after_merging(found)
    if Feature.QUOTAS in found.chosen_scheduler.has:
        _give_each_job_a_leaf(found)
        _report_unknown_queues(found)
        Importer.of(found.chosen_scheduler).list_new_queues(found)


def _give_each_job_a_leaf(found: Found) -> None:
    """Without quotas a queue was any label. In a queue tree it has to be the path of a leaf."""
    tree = found.queue_tree
    paths = {
        label: tree.create(label if label in found.queues else queue_path(label))
        for label in dict.fromkeys(job.data.get("queue", DEFAULT_QUEUE) for job in found.jobs.values())
    }
    for job in found.jobs.values():
        path = paths[job.data.get("queue", DEFAULT_QUEUE)]
        if path in tree.parents:
            path = tree.create(DEFAULT_QUEUE if path == ROOT else f"{path}.default")
            found.report.assumed("A parent queue takes no work, so its work goes to a new queue below it.", path)
        job.data["queue"] = path


def _report_unknown_queues(found: Found) -> None:
    """Work in a misspelt queue escapes the limits that it was meant to meet, so each such queue is named."""
    known = [path for path in found.queues if path != ROOT]
    used = dict.fromkeys(job.data["queue"] for job in found.jobs.values() if job.origin is not None)
    created = found.queue_tree.created.keys() - {DEFAULT_QUEUE, *found.queues}
    if not known or not (unknown := [path for path in used if path in created]):
        return
    found.report.assumed(
        "Some work is in queues that your configuration does not list, so they were made up: "
        f"{some_of(unknown, _MOST_QUEUES_NAMED)}. The guarantees and limits of the queues beside them do not apply."
    )
    by_name: dict[str, list[str]] = {}
    for path in known:
        by_name.setdefault(last_name(path), []).append(path)
    for path in unknown[:_MOST_QUEUES_MATCHED]:
        for name in difflib.get_close_matches(last_name(path), by_name, n=1, cutoff=0.75):
            if meant := [each for each in by_name[name] if not path.startswith(f"{each}.")]:
                found.report.warning(f"There is no queue {path}. Did you mean {' or '.join(meant[:3])}?")


def _take_in(found: Found, scenario: Scenario) -> None:
    data = to_data(scenario)
    _take_in_admission(found, scenario, data)
    autoscaler, scheduler = data.pop("autoscaler", {}), data.pop("scheduler", {})
    if scenario.node_autoscaler not in (NO_AUTOSCALER, found.node_autoscaler):
        found.report.skipped("The files' autoscaler and pools replace those of the open scenario.")
        autoscaler, data["pools"] = {}, _without(found, data, "pools", {pool.name for pool in scenario.pools})
        scheduler.pop("kind", None)
        data.pop("set_aside", None)
    _drop_stand_ins(found, scenario, data)
    # Bounds on the summary are targets for any settings, so they stay.
    data["expect"] = [{"summary": each["summary"]} for each in data.get("expect", ()) if "summary" in each]
    if any(checkpoint.at is not None for checkpoint in scenario.expect):
        found.report.skipped("The open scenario's expected snapshots are dropped, because the files change the run.")
    _take_in_actions(found, data.pop("actions", ()))
    for section in ("disruption_budgets", "resource_quotas"):
        opened = {(each.get("namespace", DEFAULT_NAMESPACE), each["name"]): each for each in data.pop(section, ())}
        setattr(found, section, {key: Entry(each, None) for key, each in opened.items()} | getattr(found, section))
    take_in_children(found, scenario, data)
    found.pools = _merged(found, data.pop("pools", ()), found.pools, "name")
    found.jobs = _merged(found, data.pop("jobs", ()), found.jobs, "name")
    found.instance_types = _merged(found, data.pop("instance_types", ()), found.instance_types, "name")
    found.queues = _merged(found, scheduler.pop("queues", ()), found.queues, "path")
    imported = found.autoscaler or Entry({}, None)
    found.autoscaler = Entry({"kind": "none"} | autoscaler | imported.data, imported.origin)
    found.scheduler = scheduler | found.scheduler
    data.pop("untuned", None)
    found.other_fields = found.other_fields | data
    settle_named_nodes(found, scenario)


def _take_in_admission(found: Found, scenario: Scenario, data: Data) -> None:
    """The queues are either the admission's or the scheduler's, so a change of admission replaces them."""
    settings, is_replaced = data.pop("admission", {}), found.admission_policy is not scenario.admission.policy
    if is_replaced or found.queue_moves is not None:
        had_queues = data.get("scheduler", {}).pop("queues", ())
        if is_replaced and had_queues:
            found.report.skipped("The files' queues replace the open scenario's, and what refers to those is dropped.")
            for section in ("actions", "sliders"):
                data[section] = [each for each in data.get(section, ()) if not users({section: [each]}, "queues", ROOT)]
            data.pop("expect", None)
            data.pop("set_aside", None)
    moves = found.queue_moves or {}
    if moved := {old for old, new in moves.items() if old != new}:
        rename(data, "queues", {old: new for old, new in moves.items() if not moved.isdisjoint(lineage(old))})
    if settings and not is_replaced:
        imported = found.admission or Entry({}, None)
        found.admission = Entry(settings | imported.data, imported.origin)


def _take_in_actions(found: Found, opened: list[Data]) -> None:
    """Where the files time a job, that replaces how the open scenario timed it."""
    timed = {(each.data["do"], each.data.get("job")) for each in found.actions}
    found.actions[:0] = (Entry(each, None) for each in opened if (each["do"], each.get("job")) not in timed)


def _drop_stand_ins(found: Found, scenario: Scenario, data: Data) -> None:
    """Real pools or jobs replace made-up ones. Untouched stand-ins go too, and are made again to suit the files."""
    marks = {each.path for each in standing(scenario)}
    for kind, given in (("pools", found.pools), ("jobs", found.jobs)):
        names = {entry["name"] for entry in data.get(kind, ())}
        made_up = {name for name in names if f"{kind}[{name}]" in marks}
        if made_up and given:
            found.report.read(f"The files' {kind} replace {counted(len(made_up), 'stand-in')}.")
            data[kind] = _without(found, data, kind, made_up)
        elif made_up and made_up == names and not users(data, kind, *made_up) and not _is_tuned(data, kind, marks):
            data[kind] = []


def _is_tuned(data: Data, kind: str, marks: set[str]) -> bool:
    return any(
        field in entry and f"{kind}[{entry['name']}].{field}" not in marks
        for entry in data[kind]
        for field in ("boot_time", "price_per_hour")
    )


def _without(found: Found, data: Data, kind: str, names: set[str]) -> list[Data]:
    """The entries that stay. Actions and sliders go with what they point at."""
    gone = names - set(found.pools if kind == "pools" else found.jobs)
    for section in ("actions", "sliders"):
        kept = []
        for entry in data.get(section, ()):
            if using := users({section: [entry]}, kind, *gone):
                found.report.skipped("An action or slider is dropped, because its pool or job was replaced.", using[0])
            else:
                kept.append(entry)
        data[section] = kept
    return [entry for entry in data.get(kind, ()) if entry["name"] not in names]


def _merged(found: Found, opened: list[Data], imported: dict[str, Entry], key: str) -> dict[str, Entry]:
    for entry in opened:
        if entry[key] in imported:
            found.report.read("The files replace the open scenario's entries of the same name.", entry[key])
    return {entry[key]: Entry(entry, None) for entry in opened} | imported


def assembled(found: Found) -> Scenario:
    """Raises `ScenarioError`, which names the place in a file that each invalid entry came from."""
    named = ("pools", "jobs", "instance_types", "queues", "disruption_budgets", "resource_quotas")
    lists = {name: list(getattr(found, name).values()) for name in named} | {"actions": found.actions}
    lists[SECTION] = list(found.children.values())
    plain = {name: [entry.data for entry in entries] for name, entries in lists.items()}
    data: Data = {"scheduler": found.scheduler | {"queues": plain.pop("queues")}, **plain}
    data["admission"] = found.admission and found.admission.data
    try:
        scenario = from_data(found.other_fields | data | {"autoscaler": found.autoscaler and found.autoscaler.data})
    except ScenarioError as error:
        raise ScenarioError(_located(each, found, lists) for each in error.problems[:MOST_PROBLEMS]) from None
    return with_marks(scenario, found)


def _located(problem: Problem, found: Found, lists: dict[str, list[Entry]]) -> Problem:
    section, index, *_ = (*problem.location[problem.location[:1] == ("scheduler",) :], "", "")
    entry = {"autoscaler": found.autoscaler, "admission": found.admission}.get(str(section))
    if section in lists and isinstance(index, int):
        entry = lists[str(section)][index]
    if entry is None or entry.origin is None:
        return FileProblem(problem.path, problem.message, file="The merged scenario")
    return FileProblem(problem.path, problem.message, line=entry.origin.line, file=entry.origin.source.file)
