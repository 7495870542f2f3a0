"""The steps of a switch.

Each switch first restores what earlier ones set aside, then adapts that to the new choice. So the result does not
depend on the switches before it, and switching back gives the same scenario.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ....notation.errors import quote, refuse
from ....notation.fields import Section
from ....notation.phrases import counted, some_of, uncapitalised, verb
from ....registry import NO_ADMISSION, Feature, parts, titles_with
from ...checks.node_rules import blind_to_nodes
from ...checks.notes import unread_settings
from ...checks.validation import from_data, to_data, validated
from ...checks.workload_rules import nodes_at_start, running_problems
from ...imported.stand_ins import marked
from ...model import fingerprints
from ...model.actions import Action, SetQueue
from ...model.cluster import Autoscaler, Pool
from ...model.queues import Queue
from ...model.scenario import Scenario, Slider
from ..set_aside import (
    AdaptedAutoscaler,
    AdaptedPool,
    RunningPods,
    SetAside,
    Translation,
    read_set_aside,
)
from ..system_part import Editing
from ..update_references import free_pool_names
from .adapt_pools import Origin, adapted_pool, under
from .adapt_queues import labels_to_queues, queues_to_labels
from .adapt_sliders import keep_working_sliders
from .progress import Progress
from .switch_back import restored
from .translate import translated


@dataclass
class Switch:
    scenario: Scenario
    changes: list[str] = field(default_factory=list)
    """A sentence for each thing that had to change with it."""
    restored: list[str] = field(default_factory=list)
    """A sentence for each thing that an earlier switch changed, and that is as it was again."""
    unread: list[str] = field(default_factory=list)
    """The titles of the settings that are kept, but that no longer have an effect."""
    gaps: list[str] = field(default_factory=list)
    """A sentence for each thing that has no equivalent under the new choice."""


def is_switch(path: str) -> bool:
    variants = [f"autoscaler.{name}" for part in parts(Editing) for name in part.variants]
    return path in ("admission.kind", "autoscaler.kind", "scheduler.kind", *variants)


def switched(scenario: Scenario, path: str, value: object) -> Switch:
    """`path` is a setting such as `autoscaler.kind`. Raises `ScenarioError` if the scenario cannot be adapted."""
    stored = {"set_aside": scenario.set_aside}
    free_pool_names(stored, [pool.name for pool in scenario.pools])
    earlier = read_set_aside(stored["set_aside"])
    whole, origins = restored(scenario, earlier)  # With all that was set aside put back.
    name, setting = path.split(".")
    section = getattr(whole, name)
    target = whole.model_copy(update={name: validated(type(section), dict(section) | {setting: value})})
    target = _with_agreeing_roles(scenario, target, name, earlier.translation)
    if name == "scheduler" and (left := _admission_to_translate(scenario, target, earlier.translation)):
        return switched(switched(scenario, "admission.kind", left).scenario, path, target.scheduler_kind)
    _check_places_pods(target, name)
    progress = Progress(target, scenario)
    _keep_one_pool_if_needed(progress)
    _keep_actions_with_targets(progress, target, earlier.translation)
    _adapt(progress, origins)
    _keep_running_pods_with_nodes(progress, earlier)
    data = to_data(progress.scenario.model_copy(update={"sliders": (), "set_aside": {}}))
    data["sliders"] = [slider.model_dump(mode="json") for slider in target.sliders]
    data["untuned"] = earlier.untuned | scenario.untuned
    data = _adapt_queues(progress, data, earlier)
    sliders = [Slider.model_validate(each) for each in data.pop("sliders")]
    progress.scenario = from_data(data)
    progress.keep_marks("untuned", data["untuned"])
    _keep_stand_ins(progress, earlier, whole, target)
    keep_working_sliders(progress, sliders, earlier)
    progress.update(set_aside=SetAside(**progress.aside).as_data())
    back = [*_describe_restored(scenario, whole, progress.scenario, earlier), *progress.restored]
    return Switch(progress.scenario, progress.changes, back, _newly_unread(scenario, progress.scenario), progress.gaps)


def _with_agreeing_roles(before: Scenario, target: Scenario, chosen: str, earlier: Translation | None) -> Scenario:
    """Admission stands in front of one scheduler, so whichever of the two was not just `chosen` gives way."""
    admission, scheduler = target.admission.kind, target.scheduler.kind
    needed = target.admission.policy.usual_scheduler
    if chosen == "admission" and earlier and earlier.admission == admission != before.admission.kind:
        scheduler = earlier.scheduler
    if needed and scheduler not in (None, needed):
        admission, scheduler = (admission, None) if chosen == "admission" else (NO_ADMISSION.kind, scheduler)
    kinds = {"admission": admission, "scheduler": scheduler}
    return target.model_copy(update={at: getattr(target, at).model_copy(update={"kind": kinds[at]}) for at in kinds})


def _check_places_pods(target: Scenario, chosen: str) -> None:
    """Child clusters are never set aside, since the work that runs in them would go too."""
    if target.ray_clusters and not target.has(Feature.PODS):
        reason = (
            f"The Ray clusters run as pods, and the scheduler would be {target.placement.title}, which places none."
        )
        schedulers = " or ".join(titles_with([Feature.PODS]))
        other = "" if chosen == "scheduler" else f", or choose {schedulers} by name on the Queues page"
        raise refuse("", f"{reason} Remove them on the Cluster page first{other}.")


def _admission_to_translate(before: Scenario, target: Scenario, earlier: Translation | None) -> str:
    """The admission whose quotas were set aside under a scheduler that has none, if the next one could use them."""
    gains_quotas = target.has(Feature.QUOTAS) and not before.has(Feature.QUEUE_TREE)
    return earlier.admission if earlier and gains_quotas and earlier.admission != before.admission.kind else ""


def _newly_unread(before: Scenario, after: Scenario) -> list[str]:
    """The settings of the system that was left go without saying."""
    earlier = {field.title for _, field in unread_settings(before)}
    now = (field.title for path, field in unread_settings(after) if not path.startswith(("autoscaler", "scheduler.")))
    return [uncapitalised(title) for title in now if title and title not in earlier]


def _keep_one_pool_if_needed(progress: Progress) -> None:
    scenario = progress.scenario
    reason = Editing.of(scenario.node_autoscaler).why_only_one_pool(scenario)
    if not reason or not scenario.pools[1:]:
        return
    kept, *gone = (pool.name for pool in scenario.pools)
    progress.aside["pools"] = dict(enumerate(scenario.pools[1:], 1))
    progress.update(pools=scenario.pools[:1])
    if progress.before.pools[1:]:
        progress.changes.append(f"{reason}, so only pool {kept} is used. These were set aside: {some_of(gone)}.")


def _keep_actions_with_targets(progress: Progress, whole: Scenario, earlier: Translation | None) -> None:
    """Sets aside the actions on pools and named nodes that are set aside, and another system's changes to queues."""
    is_translating = whole.admission.kind != progress.before.admission.kind
    if earlier and is_translating:
        whole = whole.model_copy(update={"actions": tuple(one for one in whole.actions if one not in earlier.actions)})
    pools = {pool.name for pool in progress.aside.get("pools", {}).values()}
    nodes = {node.name for pool in whole.pools for node in pool.nodes} if blind_to_nodes(whole) else set()

    def has_no_target(action: Action) -> bool:
        if isinstance(action, SetQueue) and (earlier or is_translating):
            return not any(whole.reads(Queue.model_fields[name]) for name in action.changes())
        if node := getattr(action, "node", None):
            return node in nodes or whole.pool_of_node(node) in pools
        return getattr(action, "pool", None) in pools

    gone = progress.aside["actions"] = {at: each for at, each in enumerate(whole.actions) if has_no_target(each)}
    progress.update(actions=tuple(each for at, each in enumerate(whole.actions) if at not in gone))
    if (more := _untranslatable(progress.before) - _untranslatable(progress.scenario)) > 0:
        were = verb(more, "was", "were")
        progress.changes.append(f"{counted(more, 'action')} on pools or nodes that are now gone {were} set aside.")


def _untranslatable(scenario: Scenario) -> int:
    return sum(not isinstance(action, SetQueue) for action in scenario.actions)


def _keep_running_pods_with_nodes(progress: Progress, earlier: SetAside) -> None:
    """A job whose pods run on a node that is not there starts pending, until a switch brings the node back."""
    scenario, waiting = progress.scenario, {each.name: each.running_on for each in earlier.running_pods}
    has_pods, nodes, jobs, aside = scenario.has(Feature.PODS), nodes_at_start(scenario), [], []
    for job in scenario.jobs:
        whole = job
        if running_on := job.running_on or waiting.get(job.name):
            whole = job.model_copy(update={"running_on": running_on})
            if has_pods and (not running_on.keys() <= nodes.keys() or any(running_problems(whole, nodes))):
                aside.append(RunningPods(name=job.name, running_on=running_on))
                whole = job.model_copy(update={"running_on": {}})
        jobs.append(whole)
    if names := [each.name for each in aside if each.name not in waiting]:
        progress.changes.append(
            f"These jobs start pending, because the nodes that they ran on are gone: {some_of(names)}."
        )
    progress.aside["running_pods"] = tuple(aside)
    progress.update(jobs=tuple(jobs))


def _adapt(progress: Progress, origins: Mapping[str, Origin]) -> None:
    target, records, pools = progress.scenario, [], []
    in_use = {pool.name for pool in target.pools}
    changes = list(Editing.of(target.node_autoscaler).adapt_autoscaler(target))
    fields = {name: value for values, _ in changes for name, value in values.items()}
    settings = Autoscaler.model_validate(target.autoscaler.model_dump() | fields)
    if changes:
        progress.aside["adapted_autoscaler"] = AdaptedAutoscaler(was=target.autoscaler, now=settings)
    if settings.kind != progress.before.autoscaler.kind or "adapted_autoscaler" not in progress.before.set_aside:
        progress.changes += [sentence for _, sentence in changes]
    for pool in (*target.pools, *progress.aside.get("pools", {}).values()):
        origin, now = origins[pool.name], pool
        if pool.name in in_use:
            now, sentences = adapted_pool(target, pool, origin)
            if now not in progress.before.pools:
                progress.changes += sentences
            pools.append(now)
        if now != pool or _would_come_back_changed(target, pool, origin):
            source = {"under": origin.kind, "mode": origin.mode, "machine_under": origin.machine_kind}
            records.append(AdaptedPool.model_validate({"was": pool, "now": now, **source}))
    progress.aside["adapted_pools"] = tuple(records)
    progress.update(autoscaler=settings, pools=tuple(pools))


def _would_come_back_changed(target: Scenario, pool: Pool, origin: Origin) -> bool:
    """If so, its origin is worth recording although the new autoscaler takes the pool as it is."""
    here = Origin.of(target)
    if here == origin:
        return False
    return pool not in target.pools or adapted_pool(under(target, origin.kind, origin.mode), pool, here)[0] != pool


def _adapt_queues(progress: Progress, data: dict[str, Any], earlier: SetAside) -> dict[str, Any]:
    """Labels become queues before their settings are translated, and queues become labels afterwards."""
    before, target = progress.before, progress.scenario
    progress.aside["translation"] = earlier.translation
    if target.has(Feature.QUEUE_TREE):
        names = earlier
        if not before.has(Feature.QUEUE_TREE):
            names, sentences = labels_to_queues(before, target, data)
            progress.changes += sentences
        progress.aside |= {"labels": names.labels, "listed_queues": names.listed_queues}
    if target.admission.kind != before.admission.kind:
        data, progress.aside["translation"], changes, progress.gaps, progress.restored = translated(
            before, target, data, earlier.translation
        )
        progress.changes += changes
    if not target.has(Feature.QUEUE_TREE):
        progress.restored += queues_to_labels(earlier, data)
    return data


def _pool_figures(scenario: Scenario) -> set[str]:
    """The setting path of each count and amount that its pools have."""
    pools = fingerprints.find({f"pools[{pool.name}]": "" for pool in scenario.pools}, vars(scenario))
    return {each.path for each in fingerprints.with_figures(pools)}


def _keep_stand_ins(progress: Progress, earlier: SetAside, whole: Scenario, target: Scenario) -> None:
    """A made-up value is still made up once it has been adapted or restored."""
    gone = _pool_figures(progress.before) - _pool_figures(whole)  # Such as a max that only the earlier switch gave.
    paths = [path for path in progress.before.stand_ins if path not in gone]
    marks = earlier.stand_ins | marked(whole.model_copy(update={"stand_ins": {}}), paths).stand_ins
    progress.scenario = marked(progress.scenario, [each.path for each in fingerprints.unchanged(marks, vars(target))])
    progress.keep_marks("stand_ins", marks)


def _describe_restored(before: Scenario, whole: Scenario, after: Scenario, earlier: SetAside) -> Iterator[str]:
    pools = [{pool.name: pool for pool in each.pools} for each in (before, whole, after)]
    if fields := _fields_back(before.autoscaler, whole.autoscaler, after.autoscaler):
        yield f"The autoscaler has its earlier settings again: {fields}."
    for name in pools[2]:
        if name not in pools[0]:
            yield f"Pool {name} is back."
        elif fields := _fields_back(*(each[name] for each in pools)):
            yield f"Pool {name} has its earlier settings again: {fields}."
    if (actions := _untranslatable(after) - _untranslatable(before)) > 0:
        yield f"{counted(actions, 'action')} {verb(actions, 'is', 'are')} back."
    labels = {slider.label for slider in after.sliders}.difference(slider.label for slider in before.sliders)
    yield from (f"The slider {quote(each.label)} is back." for each in earlier.sliders.values() if each.label in labels)


def _fields_back(before: Section, whole: Section, after: Section) -> str:
    names = [name for name, value in whole if getattr(before, name) != value == getattr(after, name)]
    return ", ".join(str(type(whole).model_fields[name].title).lower() for name in names)
