"""Changing the autoscaler, its version or mode, or the scheduler in one step.

Each switch first restores what earlier ones set aside, then adapts that to the new choice. So the result does not
depend on the way there, and switching back gives the same scenario.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ....notation.errors import ScenarioError, quote
from ....notation.fields import Section
from ....notation.phrases import counted, some_of
from ...checks.validation import from_data, to_data, validated
from ...imported.stand_ins import marked
from ...model import fingerprints
from ...model.actions import Action
from ...model.cluster import Pool
from ...model.scenario import Scenario, Slider
from ..paths import with_settings
from ..set_aside import AdaptedAutoscaler, AdaptedPool, SetAside, position_among_all, read_set_aside
from ..update_references import make_way_for, renumber, users_by_position
from .adapt_pools import Origin, adapted_autoscaler, adapted_pool
from .adapt_queues import labels_to_queues, queues_to_labels
from .switch_back import restored

SWITCHES = {
    "autoscaler.kind": "kind",
    "autoscaler.version": "version",
    "autoscaler.mode": "mode",
    "scheduler.kind": "scheduler",
}
"""The setting paths that are switches, each with its name for `switched`."""
_MOST_SLIDERS = Scenario.model_fields["sliders"].metadata[0].max_length


@dataclass
class Switch:
    scenario: Scenario
    changes: list[str] = field(default_factory=list)
    """A sentence for each thing that had to change with it."""
    restored: list[str] = field(default_factory=list)
    """A sentence for each thing that an earlier switch changed, and that is as it was again."""


@dataclass
class _Work:
    """A switch that is under way. Its scenario is not checked until the end."""

    scenario: Scenario
    before: Scenario
    """What an earlier switch has already changed in this is not told again."""
    aside: dict[str, Any] = field(default_factory=dict)
    """The fields of the new `SetAside`."""
    changes: list[str] = field(default_factory=list)

    def update(self, **fields: object) -> None:
        self.scenario = self.scenario.model_copy(update=fields)


def switched(scenario: Scenario, setting: str, value: object) -> Switch:
    """`setting` is the autoscaler's kind, version or mode, or scheduler. Raises `ScenarioError` if nothing helps."""
    earlier = _set_aside(scenario)
    whole, origins = restored(scenario, earlier)
    part, name = ("scheduler", "kind") if setting == "scheduler" else ("autoscaler", setting)
    section = getattr(whole, part)
    target = whole.model_copy(update={part: validated(type(section), dict(section) | {name: value})})
    work = _Work(target, scenario)
    _keep_one_pool_for_ray_1_0(work)
    _adapt(work, origins)
    data = to_data(work.scenario.model_copy(update={"sliders": (), "set_aside": {}}))
    data["sliders"] = [slider.model_dump(mode="json") for slider in target.sliders]
    data["untuned"] = earlier.untuned | scenario.untuned
    labels_back = _adapt_queues(work, data, earlier)
    sliders = [Slider.model_validate(each) for each in data.pop("sliders")]
    work.scenario = from_data(data)
    work.aside["untuned"] = {path: mark for path, mark in data["untuned"].items() if path not in work.scenario.untuned}
    _keep_stand_ins(work, earlier.stand_ins | marked(whole, scenario.stand_ins).stand_ins, target)
    _keep_working_sliders(work, sliders, earlier)
    aside = SetAside(**work.aside)
    work.update(set_aside=aside.as_data())
    return Switch(work.scenario, work.changes, [*_told_back(scenario, whole, work.scenario, earlier), *labels_back])


def _set_aside(scenario: Scenario) -> SetAside:
    data = {"set_aside": scenario.set_aside}
    make_way_for(data, [pool.name for pool in scenario.pools])
    return read_set_aside(data["set_aside"])


def _keep_one_pool_for_ray_1_0(work: _Work) -> None:
    scenario = work.scenario
    if "ray:1.0" not in scenario.systems() or not scenario.pools[1:]:
        return
    kept, *gone = (pool.name for pool in scenario.pools)
    actions = {place: action for place, action in enumerate(scenario.actions) if _pool_of(action) in gone}
    work.aside |= {"pools": dict(enumerate(scenario.pools[1:], 1)), "actions": actions}
    work.update(pools=scenario.pools[:1], actions=tuple(a for a in scenario.actions if _pool_of(a) not in gone))
    along = f", with {counted(len(actions), 'action')}" if actions else ""
    if work.before.pools[1:]:
        told = f"Ray 1.0 has one kind of worker, so only pool {kept} is used. Set aside: {some_of(gone)}{along}."
        work.changes.append(told)


def _pool_of(action: Action) -> str:
    return str(getattr(action, "pool", None) or getattr(action, "node", "").rpartition("-")[0])


def _adapt(work: _Work, origins: Mapping[str, Origin]) -> None:
    target, records, pools = work.scenario, [], []
    in_use = {pool.name for pool in target.pools}
    settings, told = adapted_autoscaler(target)
    if told:
        work.aside["adapted_autoscaler"] = AdaptedAutoscaler(was=target.autoscaler, now=settings)
    if settings.kind != work.before.autoscaler.kind or "adapted_autoscaler" not in work.before.set_aside:
        work.changes += told
    for pool in (*target.pools, *work.aside.get("pools", {}).values()):
        origin, now = origins[pool.name], pool
        if pool.name in in_use:
            now, told = adapted_pool(target, pool, origin)
            if now not in work.before.pools:
                work.changes += told
            pools.append(now)
        if now != pool or _would_come_back_changed(target, pool, origin):
            under = {"under": origin.kind, "mode": origin.mode, "machine_under": origin.machine_kind}
            records.append(AdaptedPool.model_validate({"was": pool, "now": now, **under}))
    work.aside["adapted_pools"] = tuple(records)
    work.update(autoscaler=settings, pools=tuple(pools))


def _would_come_back_changed(target: Scenario, pool: Pool, origin: Origin) -> bool:
    """Then its origin is worth keeping, though the new autoscaler takes it as it is."""
    here = Origin.of(target.autoscaler)
    if here == origin:
        return False
    home = target.autoscaler.model_copy(update={"kind": origin.kind, "mode": origin.mode})
    is_set_aside = pool not in target.pools
    return is_set_aside or adapted_pool(target.model_copy(update={"autoscaler": home}), pool, here)[0] != pool


def _adapt_queues(work: _Work, data: dict[str, Any], earlier: SetAside) -> list[str]:
    """Returns sentences on the labels that are back."""
    if work.scenario.scheduler_kind != "yunikorn":
        return queues_to_labels(earlier, data)
    if work.before.scheduler_kind != "yunikorn":
        earlier, told = labels_to_queues(work.before, data)
        work.changes += told
    work.aside |= {"labels": earlier.labels, "listed_queues": earlier.listed_queues}
    return []


def _keep_stand_ins(work: _Work, marks: Mapping[str, str], target: Scenario) -> None:
    """A made-up value is still made up once it has been adapted."""
    work.scenario = marked(work.scenario, [each.path for each in fingerprints.unchanged(marks, vars(target))])
    work.aside["stand_ins"] = {path: mark for path, mark in marks.items() if path not in work.scenario.stand_ins}


def _keep_working_sliders(work: _Work, sliders: list[Slider], earlier: SetAside) -> None:
    """One that did not work before the switch is somebody's unfinished work, and stays."""
    before = work.before
    in_use = {position_among_all(place, list(earlier.sliders)): each for place, each in enumerate(before.sliders)}
    kept: dict[int, Slider] = {}
    for place in sorted(range(len(sliders)), key=lambda place: place not in in_use):
        slider = _renumbered(sliders[place], list(work.aside.get("actions", ())))
        is_unfinished = place in in_use and not _works(before, in_use[place])
        if slider and (is_unfinished or _works(work.scenario, slider)) and len(kept) < _MOST_SLIDERS:
            kept[place] = slider
        elif place in in_use:
            work.changes.append(f"The slider {quote(sliders[place].label)} was set aside, since it would not work.")
    work.aside["sliders"] = {place: slider for place, slider in enumerate(sliders) if place not in kept}
    work.update(sliders=tuple(kept[place] for place in sorted(kept)))


def _renumbered(slider: Slider, actions_set_aside: list[int]) -> Slider | None:
    """A slider picks an action by its position."""
    data = {"sliders": [slider.model_dump(mode="json")]}
    if any(users_by_position(data, ("actions", place)) for place in actions_set_aside):
        return None
    renumber(data, ("actions",), lambda place: place - sum(gone < place for gone in actions_set_aside))
    return Slider.model_validate(data["sliders"][0])


def _works(scenario: Scenario, slider: Slider) -> bool:
    try:
        for stop in (slider.values[0], slider.values[-1]):
            with_settings(scenario, {slider.path: stop})
    except ScenarioError:
        return False
    return True


def _told_back(before: Scenario, whole: Scenario, after: Scenario, earlier: SetAside) -> Iterator[str]:
    pools = [{pool.name: pool for pool in each.pools} for each in (before, whole, after)]
    if fields := _fields_back(before.autoscaler, whole.autoscaler, after.autoscaler):
        yield f"The autoscaler has its earlier settings again: {fields}."
    for name in pools[2]:
        if name not in pools[0]:
            yield f"Pool {name} is back."
        elif fields := _fields_back(*(each[name] for each in pools)):
            yield f"Pool {name} has its earlier settings again: {fields}."
    if (actions := len(after.actions) - len(before.actions)) > 0:
        yield f"{counted(actions, 'action')} {'is' if actions == 1 else 'are'} back."
    labels = {slider.label for slider in after.sliders}.difference(slider.label for slider in before.sliders)
    yield from (f"The slider {quote(each.label)} is back." for each in earlier.sliders.values() if each.label in labels)


def _fields_back(before: Section, whole: Section, after: Section) -> str:
    names = [name for name, value in whole if getattr(before, name) != value == getattr(after, name)]
    return ", ".join(str(type(whole).model_fields[name].title).lower() for name in names)
