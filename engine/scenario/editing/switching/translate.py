"""Switching admission on or off: the settings of queues and jobs are translated for the systems that take over.

What a translation back would not give again is recorded, so the way back loses nothing and keeps later edits.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

from pydantic.fields import FieldInfo

from ....notation.durations import format_duration
from ....notation.errors import ScenarioError
from ....notation.fields import FOR_PEOPLE, Section, read_by
from ....notation.phrases import listed, some_of, uncapitalised
from ....registry import Feature
from ...checks.validation import from_data, to_data
from ...model.actions import Action, SetQueue
from ...model.queues import Queue
from ...model.scenario import Scenario
from ..find_references import Data
from ..handover import Entries, Handover, Place
from ..set_aside import Translation, Untranslated
from ..system_part import Editing

_LISTED = "listed"
"""Stands among a queue's settings for its being listed at all."""


class Translated(NamedTuple):
    data: Data
    record: Translation | None
    changes: list[str]
    gaps: list[str]
    restored: list[str]


def translated(before: Scenario, target: Scenario, data: Data, earlier: Translation | None) -> Translated:
    """`data` is the target, still with the settings of the systems that `before` has chosen."""
    added = earlier.actions if earlier else ()
    back = earlier if earlier and earlier.admission == target.admission.kind else None
    if not back:
        return _translated(before, target, data, added, None)
    # The changes to queues that `data` still has are those that have just been restored.
    without = data | {"actions": [each for each in data.get("actions", ()) if each.get("do") != "set_queue"]}
    # The settings are read as the scheduler for which they were made would read them, even if it has been left since.
    for attempt, kind in product((data, without), dict.fromkeys([back.made_for, before.scheduler_kind])):
        left = before.model_copy(update={"scheduler": before.scheduler.model_copy(update={"kind": kind})})
        with suppress(ScenarioError):
            result = _translated(before if kind == before.scheduler_kind else left, target, attempt, added, back)
            if attempt is without:
                result.changes.append("The earlier changes to queues in mid-run clash with your edits, and are gone.")
            return result
    fresh = _translated(before, target, without, added, None)
    fresh.changes.append("The settings from before the last switch clash with your edits, so they were not restored.")
    return fresh


def _translated(
    before: Scenario, target: Scenario, data: Data, added: Sequence[Action], back: Translation | None
) -> Translated:
    source = from_data(data | {name: data.get(name, {}) | kind for name, kind in _kinds(before).items()})
    entries, handover = _for(source, target, back)
    result = _with_entries(data, entries, target)
    own_actions = [action for _, action in before.queue_changes() if action not in added]
    actions, gaps = _queue_changes(source, target, back, own_actions)
    result["actions"] = [*result.get("actions", ()), *actions]
    scenario = from_data(result)
    lost = list(_differences(_entries(source), _for(scenario, source, None)[0]))
    gaps = [] if back else [*handover.gaps, *gaps]
    record = Translation(
        admission=before.admission.kind,
        scheduler=before.scheduler.kind,
        made_for=target.scheduler_kind,
        entries=tuple(lost),
        actions=scenario.actions[len(scenario.actions) - len(actions) :],
        gaps=tuple(gaps),
    )
    if not back:
        return Translated(result, record, handover.changes, gaps, [])
    restored = f"The queues have their settings for {_title(target)} again, with your edits since then."
    return Translated(result, record if lost or actions else None, [], [], [restored])


def _title(scenario: Scenario) -> str:
    return (scenario.admission.policy if scenario.has(Feature.ADMISSION) else scenario.placement).title


def _kinds(scenario: Scenario) -> dict[str, Data]:
    return {"admission": {"kind": scenario.admission.kind}, "scheduler": {"kind": scenario.scheduler.kind}}


def _sections(scenario: Scenario) -> Iterator[tuple[tuple[Place, str], Section]]:
    yield ("admission", ""), scenario.admission
    yield ("scheduler", ""), scenario.scheduler
    yield from ((("queues", queue.path), queue) for queue in scenario.scheduler.queues)
    yield from ((("jobs", job.name), job) for job in scenario.jobs)


def _entries(scenario: Scenario) -> Entries:
    data = to_data(scenario)
    scheduler = data.get("scheduler", {})
    entries: Entries = {("queues", each.pop("path")): each | {_LISTED: True} for each in scheduler.pop("queues", ())}
    entries |= {("jobs", job.pop("name")): job for job in data.get("jobs", ())}
    sections: Entries = {("admission", ""): data.get("admission", {}), ("scheduler", ""): scheduler}
    for each in sections.values():
        each.pop("kind", None)
    return entries | sections


def _with_entries(data: Data, entries: Entries, target: Scenario) -> Data:
    queues = [
        {"path": name} | {field: value for field, value in settings.items() if field != _LISTED}
        for (place, name), settings in entries.items()
        if place == "queues" and settings
    ]
    sections = {"admission": entries["admission", ""], "scheduler": entries["scheduler", ""] | {"queues": queues}}
    jobs = [{"name": name} | settings for (place, name), settings in entries.items() if place == "jobs"]
    return data | {name: sections[name] | kind for name, kind in _kinds(target).items()} | {"jobs": jobs}


def _for(source: Scenario, target: Scenario, back: Translation | None) -> tuple[Entries, Handover]:
    """The source's settings as the target's systems need them."""

    def is_left(field: FieldInfo) -> bool:
        """Unless one system of quotas replaces another, only admission's own settings go. The rest stay, unread."""
        is_translated = source.has(Feature.QUEUE_TREE) and target.has(Feature.QUEUE_TREE)
        return not target.reads(field) and (is_translated or f"admission:{source.admission.kind}" in read_by(field))

    handover = Handover(dict(source.quotas.of_tree(source.queue_tree())))
    for policy in (source.placement, source.admission.policy):
        Editing.of(policy).hand_over_queues(source, handover)
    for policy in (target.admission.policy, target.placement):
        Editing.of(policy).take_over_queues(source, handover)
    entries, lost = _entries(source), dict[str, None]()
    models = {type(section) for _, section in _sections(source)}
    unread = {model: {name for name, each in model.model_fields.items() if is_left(each)} for model in models}
    for key, section in _sections(source):
        for name in [name for name in entries[key] if name in unread[type(section)]]:
            del entries[key][name]
            if name not in handover.carried and source.reads(field := type(section).model_fields[name]):
                lost[uncapitalised(field.title or name)] = None
    for key, settings in handover.settings.items():
        together = entries.get(key, {_LISTED: True}) | settings
        entries[key] = {name: value for name, value in together.items() if value not in (None, {})}
        if settings.get("gang") is True:
            entries[key]["gang"] = {}  # As a file spells it.
    if lost:
        handover.gaps.append(f"These settings have no equivalent under {_title(target)}: {listed(lost, 20)}.")
    for each in back.entries if back else ():
        if (key := (each.place, each.name)) in entries or each.was.get(_LISTED):
            entries[key] = _merged(entries.get(key, {}), each.echo, each.was)
    if back:
        Editing.of(target.admission.policy).reconcile_queues(source, entries)
    return entries, handover


def _merged(new: Mapping[str, Any], echo: Mapping[str, Any], was: Mapping[str, Any]) -> dict[str, Any]:
    """A value that translates as it did right after the switch has not been edited, and is as it was before."""
    merged = dict(new)
    for name in (*was, *echo):
        values = now, echoed, earlier = new.get(name), echo.get(name), was.get(name)
        if now == echoed:
            merged[name] = earlier
        elif now and all(isinstance(each, dict | None) for each in values):
            merged[name] = _merged(now, echoed or {}, earlier or {})
    return {name: value for name, value in merged.items() if value is not None}


def _differences(was: Entries, echo: Entries) -> Iterator[Untranslated]:
    for place, name in was | echo:
        pair = was.get((place, name), {}), echo.get((place, name), {})
        fields = [each for each in pair[0] | pair[1] if pair[0].get(each) != pair[1].get(each)]
        if fields:
            earlier, echoed = ({each: side[each] for each in fields if each in side} for side in pair)
            yield Untranslated(place=place, name=name, was=earlier, echo=echoed)


def _queue_changes(
    source: Scenario, target: Scenario, back: Translation | None, actions: Sequence[SetQueue]
) -> tuple[list[Data], list[str]]:
    """Each change in mid-run becomes the differences between the translations before and after it."""
    if not (actions and source.has(Feature.QUEUE_TREE) and target.has(Feature.QUEUE_TREE)):
        return [], []
    queues = {queue.path: queue for queue in source.scheduler.queues}
    fields = [name for name in SetQueue.model_fields if name in Queue.model_fields]
    previous, made, lost = _for(source, target, back)[0], list[Data](), []
    for action in actions:
        queues[action.queue] = action.applied_to(queues.get(action.queue) or Queue(path=action.queue))
        scheduler = source.scheduler.model_copy(update={"queues": tuple(queues.values())})
        entries, so_far = _for(source.model_copy(update={"scheduler": scheduler}), target, back)[0], len(made)
        for (place, path), now in entries.items():
            old = previous.get((place, path), {})
            changed = [name for name in fields if place == "queues" and now.get(name) != old.get(name)]
            if changed:
                defaults = Queue(path=path).model_dump(mode="json", context=FOR_PEOPLE)
                values = {name: now.get(name, defaults[name]) for name in changed}
                made.append({"at": action.at, "do": "set_queue", "queue": path, **values})
        if len(made) == so_far:
            lost.append(f"{action.queue} at {format_duration(action.at)}")
        previous = entries
    gap = f"These changes in mid-run have no equivalent under {_title(target)}: {some_of(lost)}."
    return made, [gap] if lost else []
