"""Notes on a valid scenario: settings that have no effect or were probably not meant, and unusual pairs of systems."""

from collections.abc import Iterator

from pydantic.fields import FieldInfo

from ...notation.durations import format_duration
from ...notation.errors import Problem
from ...notation.fields import Section
from ...notation.phrases import counted
from ...notation.quantities import LEAST_LIKELY_MEMORY, describe_amount
from ...registry import Feature, child_system, systems, titles_with
from ..imported.caveats import caveats
from ..model.actions import RequestResources, Resize, Resume, SetQueue, Suspend
from ..model.children import children_of
from ..model.pool_machines import machines
from ..model.scenario import Scenario
from .pod_notes import pod_notes
from .size_notes import size_notes
from .system_notes import Notes

_LEAST_SHARE_OF_MACHINE = 0.75
"""A node offers somewhat less than its machine type has, because the system keeps some."""
_ACTIONS_NEED: dict[type[Section], Feature] = {
    RequestResources: Feature.STANDING_REQUESTS,
    SetQueue: Feature.QUEUE_TREE,
}
_ACTIONS_NEED |= dict.fromkeys((Resize, Suspend, Resume), Feature.PODS)


def notes(scenario: Scenario) -> list[Problem]:
    return [
        *(Problem("scheduler.kind", text) for text in [pairing_note(scenario)] if text),
        *memory_notes(scenario),
        *_unread_settings(scenario),
        *_actions_without_effect(scenario),
        *_overridden_machines(scenario),
        *Notes.of(scenario.node_autoscaler).on_autoscaler(scenario),
        *size_notes(scenario),
        *pod_notes(scenario),
        *Notes.of(scenario.admission.policy).on_admission(scenario),
        *Notes.of(scenario.placement).on_scheduler(scenario),
        *_child_notes(scenario),
        *(Problem("", sentence) for sentence in caveats(scenario)),
    ]


def _child_notes(scenario: Scenario) -> Iterator[Problem]:
    """A child's autoscaler has other defaults than a scenario's, which would pass for settings with no effect."""
    for child in children_of(scenario).values():
        yield from Notes.of(child_system()).on_child(scenario, child)
        for note in notes(child.scenario):
            if child.scenario.autoscaler.scales or not note.path.startswith("autoscaler"):
                yield Problem(f"{child.path}.{note.path}", note.message)


def pairing_note(scenario: Scenario) -> str | None:
    """An autoscaler sees either Kubernetes' pods, or the work of the scheduler that it comes with."""
    placement, autoscaler = scenario.placement, scenario.node_autoscaler
    if scenario.has(Feature.KUBERNETES_NODES):
        is_usual = scenario.has(Feature.PODS)
    else:
        is_usual = autoscaler.usual_scheduler in ("", placement.kind)
    if is_usual:
        return None
    return (
        f"{placement.title} with {autoscaler.title} is not a pairing that people deploy, because {autoscaler.title} "
        f"does not see pending {placement.ask_noun}s. It runs here as if the two were connected."
    )


def _sections(scenario: Scenario) -> dict[str, list[tuple[str, Section]]]:
    """Every section with its setting path, grouped by topic."""
    jobs: list[tuple[str, Section]] = [(f"jobs[{job.name}]", job) for job in scenario.jobs]
    jobs += [(f"jobs[{job.name}].children", job.children) for job in scenario.jobs if job.children]
    actions: list[tuple[str, Section]] = []
    for index, action in enumerate(scenario.actions):
        actions.append((f"actions[{index}]", action))
        if isinstance(action, RequestResources):
            actions += [(f"actions[{index}].bundles[{row}]", each) for row, each in enumerate(action.bundles)]
    return {
        "systems": [(name, getattr(scenario, name)) for name in ("autoscaler", "admission", "scheduler", "faults")],
        "pools": [(f"pools[{pool.name}]", pool) for pool in scenario.pools],
        "instance_types": [(f"instance_types[{each.name}]", each) for each in scenario.instance_types],
        "queues": [(f"scheduler.queues[{queue.path}]", queue) for queue in scenario.scheduler.queues],
        "jobs": jobs,
        "quotas": [(f"resource_quotas[{quota.name}]", quota) for quota in scenario.resource_quotas],
        "actions": actions,
    }


def memory_notes(scenario: Scenario) -> Iterator[Problem]:
    """In a file a bare number is bytes, as it is for Kubernetes. Each topic gets one note, at the first place."""
    for sections in _sections(scenario).values():
        found = [
            (f"{path}.{name}.memory", int(memory))
            for path, section in sections
            for name, value in vars(section).items()
            if isinstance(value, dict) and isinstance(memory := value.get("memory"), int | float)
            if 0 < memory < LEAST_LIKELY_MEMORY
        ]
        for path, amount in found[:1]:
            more = f" The same holds for {counted(len(found) - 1, 'other amount')}." if found[1:] else ""
            message = f"This is only {counted(amount, 'byte')}, because a number with no unit means bytes."
            yield Problem(path, f"{message} If you meant gibibytes or mebibytes, write {amount}Gi or {amount}Mi.{more}")


def _unread_settings(scenario: Scenario) -> Iterator[Problem]:
    message = f"This setting has no effect with {scenario.systems_in_words}, as they are configured."
    facts = {name for system in systems() for settings in system.settings for name in settings.facts}
    return (Problem(path, message) for path, _ in unread_settings(scenario) if path.rpartition(".")[2] not in facts)


def unread_settings(scenario: Scenario) -> Iterator[tuple[str, FieldInfo]]:
    """Each field that is set although the chosen systems do not read it, with the first path that sets it."""
    sections = [each for topic, group in _sections(scenario).items() if topic != "actions" for each in group]
    sections.append(("", scenario))
    unread = {
        model: {name: field.default for name, field in model.model_fields.items() if not scenario.reads(field)}
        for model in {type(section) for _, section in sections}
    }
    for path, section in sections:
        defaults = unread[type(section)]
        for name in [name for name, default in defaults.items() if getattr(section, name) != default]:
            if name == "gang" and getattr(section, name) is False:  # That is what a scheduler without gangs does.
                continue
            del defaults[name]
            yield f"{path}.{name}".removeprefix("."), type(section).model_fields[name]


def _overridden_machines(scenario: Scenario) -> Iterator[Problem]:
    """This happens when an imported pool is given another machine type by its path, and keeps its old size."""
    for pool in (pool for pool in scenario.pools if pool.machine_type and pool.resources):
        (listed,) = machines(scenario, pool.model_copy(update={"resources": {}}))
        for name in ("cpu", "gpu"):
            own, usual = pool.resources.get(name), listed.size.get(name, 0)
            if own and not _LEAST_SHARE_OF_MACHINE * usual <= own <= usual / _LEAST_SHARE_OF_MACHINE:
                sizes = f"A node offers {describe_amount(own, name)}, although {pool.machine_type} has {usual:g}."
                yield Problem(f"pools[{pool.name}].resources", f"{sizes} Clear this to use the machine type's size.")


def _actions_without_effect(scenario: Scenario) -> Iterator[Problem]:
    for index, action in enumerate(scenario.actions):
        path = f"actions[{index}]"
        if scenario.duration is not None and action.at > scenario.duration:
            yield Problem(path, f"This action never happens: the run ends at {format_duration(scenario.duration)}.")
        elif (needed := _ACTIONS_NEED.get(type(action))) and not scenario.has(needed):
            readers = " or ".join(titles_with([needed]))
            yield Problem(path, f"This action has no effect: {action.do} works only with {readers}.")
        elif isinstance(action, SetQueue):
            for name in (name for name in action.changes() if not scenario.reads(SetQueue.model_fields[name])):
                yield Problem(f"{path}.{name}", f"This setting has no effect with {scenario.systems_in_words}.")
