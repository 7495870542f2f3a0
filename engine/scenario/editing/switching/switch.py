"""The steps of a switch.

Each switch first restores what earlier ones set aside, then adapts that to the new choice. So the result does not
depend on the switches before it, and switching back gives the same scenario.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ....notation.errors import quote
from ....notation.fields import Section
from ....notation.phrases import counted, some_of, uncapitalised, verb
from ....registry import Feature, parts
from ...checks.node_rules import blind_to_nodes
from ...checks.notes import unread_settings
from ...checks.validation import from_data, to_data, validated
from ...checks.workload_rules import nodes_at_start, running_problems
from ...imported.stand_ins import marked
from ...model import fingerprints
from ...model.actions import Action
from ...model.cluster import Autoscaler, Pool
from ...model.scenario import Scenario, Slider
from ..paths import slider_problem
from ..set_aside import AdaptedAutoscaler, AdaptedPool, RunningPods, SetAside, position_among_all, read_set_aside
from ..system_part import Editing
from ..update_references import free_pool_names, renumber, users_by_position
from .adapt_pools import Origin, adapted_pool, under
from .adapt_queues import labels_to_queues, queues_to_labels
from .switch_back import restored

_MOST_SLIDERS = Scenario.model_fields["sliders"].metadata[0].max_length


@dataclass
class Switch:
    scenario: Scenario
    changes: list[str] = field(default_factory=list)
    """A sentence for each thing that had to change with it."""
    restored: list[str] = field(default_factory=list)
    """A sentence for each thing that an earlier switch changed, and that is as it was again."""
    unread: list[str] = field(default_factory=list)
    """The titles of the settings that are kept, but that no longer have an effect."""


@dataclass
class _Progress:
    """A switch that is under way. Its scenario is not validated until the end."""

    scenario: Scenario
    before: Scenario
    """The scenario before this switch. What an earlier switch changed in it is not reported again."""
    aside: dict[str, Any] = field(default_factory=dict)
    """The fields of the new `SetAside`."""
    changes: list[str] = field(default_factory=list)

    def update(self, **fields: object) -> None:
        self.scenario = self.scenario.model_copy(update=fields)

    def keep_marks(self, name: str, marks: Mapping[str, str]) -> None:
        """Set aside those of an import's marks that the scenario no longer has."""
        self.aside[name] = {path: mark for path, mark in marks.items() if path not in getattr(self.scenario, name)}


def is_switch(path: str) -> bool:
    variants = [f"autoscaler.{name}" for part in parts(Editing) for name in part.variants]
    return path in ("autoscaler.kind", "scheduler.kind", *variants)


def switched(scenario: Scenario, path: str, value: object) -> Switch:
    """`path` is a setting such as `autoscaler.kind`. Raises `ScenarioError` if the scenario cannot be adapted."""
    stored = {"set_aside": scenario.set_aside}
    free_pool_names(stored, [pool.name for pool in scenario.pools])
    earlier = read_set_aside(stored["set_aside"])
    whole, origins = restored(scenario, earlier)  # With all that was set aside put back.
    name, setting = path.split(".")
    section = getattr(whole, name)
    target = whole.model_copy(update={name: validated(type(section), dict(section) | {setting: value})})
    progress = _Progress(target, scenario)
    _keep_one_pool_if_needed(progress)
    _keep_actions_with_targets(progress, target)
    _adapt(progress, origins)
    _keep_running_pods_with_nodes(progress, earlier)
    data = to_data(progress.scenario.model_copy(update={"sliders": (), "set_aside": {}}))
    data["sliders"] = [slider.model_dump(mode="json") for slider in target.sliders]
    data["untuned"] = earlier.untuned | scenario.untuned
    labels_back = _adapt_queues(progress, data, earlier)
    sliders = [Slider.model_validate(each) for each in data.pop("sliders")]
    progress.scenario = from_data(data)
    progress.keep_marks("untuned", data["untuned"])
    _keep_stand_ins(progress, earlier, whole, target)
    _keep_working_sliders(progress, sliders, earlier)
    progress.update(set_aside=SetAside(**progress.aside).as_data())
    back = [*_describe_restored(scenario, whole, progress.scenario, earlier), *labels_back]
    return Switch(progress.scenario, progress.changes, back, _newly_unread(scenario, progress.scenario))


def _newly_unread(before: Scenario, after: Scenario) -> list[str]:
    """The settings of the system that was left go without saying."""
    earlier = {field.title for _, field in unread_settings(before)}
    now = (field.title for path, field in unread_settings(after) if not path.startswith(("autoscaler", "scheduler.")))
    return [uncapitalised(title) for title in now if title and title not in earlier]


def _keep_one_pool_if_needed(progress: _Progress) -> None:
    scenario = progress.scenario
    reason = Editing.of(scenario.node_autoscaler).why_only_one_pool(scenario)
    if not reason or not scenario.pools[1:]:
        return
    kept, *gone = (pool.name for pool in scenario.pools)
    progress.aside["pools"] = dict(enumerate(scenario.pools[1:], 1))
    progress.update(pools=scenario.pools[:1])
    if progress.before.pools[1:]:
        progress.changes.append(f"{reason}, so only pool {kept} is used. These were set aside: {some_of(gone)}.")


def _keep_actions_with_targets(progress: _Progress, whole: Scenario) -> None:
    """Sets aside the actions on pools and named nodes that are set aside."""
    pools = {pool.name for pool in progress.aside.get("pools", {}).values()}
    nodes = {node.name for pool in whole.pools for node in pool.nodes} if blind_to_nodes(whole) else set()

    def has_no_target(action: Action) -> bool:
        if node := getattr(action, "node", None):
            return node in nodes or whole.pool_of_node(node) in pools
        return getattr(action, "pool", None) in pools

    gone = progress.aside["actions"] = {at: each for at, each in enumerate(whole.actions) if has_no_target(each)}
    progress.update(actions=tuple(each for at, each in enumerate(whole.actions) if at not in gone))
    if (more := len(progress.before.actions) - len(progress.scenario.actions)) > 0:
        were = verb(more, "was", "were")
        progress.changes.append(f"{counted(more, 'action')} on pools or nodes that are now gone {were} set aside.")


def _keep_running_pods_with_nodes(progress: _Progress, earlier: SetAside) -> None:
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


def _adapt(progress: _Progress, origins: Mapping[str, Origin]) -> None:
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


def _adapt_queues(progress: _Progress, data: dict[str, Any], earlier: SetAside) -> list[str]:
    """Returns a sentence about the queues that are labels again."""
    if not progress.scenario.has(Feature.QUOTAS):
        return queues_to_labels(earlier, data)
    if not progress.before.has(Feature.QUOTAS):
        earlier, sentences = labels_to_queues(progress.before, progress.scenario, data)
        progress.changes += sentences
    progress.aside |= {"labels": earlier.labels, "listed_queues": earlier.listed_queues}
    return []


def _pool_figures(scenario: Scenario) -> set[str]:
    """The setting path of each count and amount that its pools have."""
    pools = fingerprints.find({f"pools[{pool.name}]": "" for pool in scenario.pools}, vars(scenario))
    return {each.path for each in fingerprints.with_figures(pools)}


def _keep_stand_ins(progress: _Progress, earlier: SetAside, whole: Scenario, target: Scenario) -> None:
    """A made-up value is still made up once it has been adapted or restored."""
    gone = _pool_figures(progress.before) - _pool_figures(whole)  # Such as a max that only the earlier switch gave.
    paths = [path for path in progress.before.stand_ins if path not in gone]
    marks = earlier.stand_ins | marked(whole.model_copy(update={"stand_ins": {}}), paths).stand_ins
    progress.scenario = marked(progress.scenario, [each.path for each in fingerprints.unchanged(marks, vars(target))])
    progress.keep_marks("stand_ins", marks)


def _keep_working_sliders(progress: _Progress, sliders: list[Slider], earlier: SetAside) -> None:
    """Sets aside the sliders that the switch breaks. One that was broken before is unfinished, and stays."""
    before = progress.before
    in_use = {position_among_all(place, list(earlier.sliders)): each for place, each in enumerate(before.sliders)}
    kept: dict[int, Slider] = {}
    for place in sorted(range(len(sliders)), key=lambda place: place not in in_use):
        slider = _renumbered(sliders[place], list(progress.aside.get("actions", ())))
        is_unfinished = place in in_use and slider_problem(before, in_use[place])
        if slider and (is_unfinished or not slider_problem(progress.scenario, slider)) and len(kept) < _MOST_SLIDERS:
            kept[place] = slider
        elif place in in_use:
            label = quote(sliders[place].label)
            progress.changes.append(f"The slider {label} was set aside, because its values would now be refused.")
    progress.aside["sliders"] = {place: slider for place, slider in enumerate(sliders) if place not in kept}
    progress.update(sliders=tuple(kept[place] for place in sorted(kept)))


def _renumbered(slider: Slider, actions_set_aside: list[int]) -> Slider | None:
    """A slider picks an action by its position. `None` if its action is set aside."""
    data = {"sliders": [slider.model_dump(mode="json")]}
    if any(users_by_position(data, ("actions", place)) for place in actions_set_aside):
        return None
    renumber(data, ("actions",), lambda place: place - sum(gone < place for gone in actions_set_aside))
    return Slider.model_validate(data["sliders"][0])


def _describe_restored(before: Scenario, whole: Scenario, after: Scenario, earlier: SetAside) -> Iterator[str]:
    pools = [{pool.name: pool for pool in each.pools} for each in (before, whole, after)]
    if fields := _fields_back(before.autoscaler, whole.autoscaler, after.autoscaler):
        yield f"The autoscaler has its earlier settings again: {fields}."
    for name in pools[2]:
        if name not in pools[0]:
            yield f"Pool {name} is back."
        elif fields := _fields_back(*(each[name] for each in pools)):
            yield f"Pool {name} has its earlier settings again: {fields}."
    if (actions := len(after.actions) - len(before.actions)) > 0:
        yield f"{counted(actions, 'action')} {verb(actions, 'is', 'are')} back."
    labels = {slider.label for slider in after.sliders}.difference(slider.label for slider in before.sliders)
    yield from (f"The slider {quote(each.label)} is back." for each in earlier.sliders.values() if each.label in labels)


def _fields_back(before: Section, whole: Section, after: Section) -> str:
    names = [name for name, value in whole if getattr(before, name) != value == getattr(after, name)]
    return ", ".join(str(type(whole).model_fields[name].title).lower() for name in names)
