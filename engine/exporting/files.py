"""A scenario's settings as the files that the real systems take."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from ..formats import Value
from ..formats.documents import unpacked
from ..formats.values import Source, refuse_file
from ..formats.writing import DataFormat, Draft, FileSettings, unshared
from ..formats.writing.edited_data import changes
from ..formats.writing.formats import CodeFormat, Format
from ..formats.writing.losses import losses
from ..formats.writing.untuned import IN_NO_FILE, Untuned, keep_unseen_labels
from ..formats.writing.yaml_output import documents_text
from ..kubernetes.manifests.writing import MANIFESTS
from ..notation.errors import Problem, ScenarioError, quote, refuse, suggest
from ..notation.fields import Section
from ..notation.phrases import some_of
from ..registry import Feature, admissions, autoscalers, parts, schedulers
from ..scenario.editing.switching import switched
from ..scenario.imported.stand_ins import standing
from ..scenario.model import untuned_marks
from ..scenario.model.actions import Scale, SetQueue
from ..scenario.model.queues import ROOT, Queue
from ..scenario.model.scenario import Scenario
from .originals import read_original, rewritten

FORMATS = {
    each.key: each for first in (*parts(Format), MANIFESTS) for each in (first, *first.alternatives()) if each.key
}

_MOST_NAMED = 30
_MOST_OBJECTIONS = 5


@dataclass(frozen=True)
class Export:
    text: str
    content: bytes
    """The text as a file, with the original's byte order mark and line endings."""
    file_name: str
    changes: list[str]
    """Plain text, for each value that was changed in the original."""
    notes: list[str]
    """Plain text: what the format cannot hold, and what is left to fill in."""
    left_out: list[str] = field(default_factory=list)
    """The queues, pools and values that were not written into the original, because the person did not tune them."""
    removed: list[str] = field(default_factory=list)
    """The original's queues and pools that the result does not have."""

    @property
    def left_out_sentence(self) -> str:
        """Empty if nothing was left out."""
        names = some_of(self.left_out, _MOST_NAMED)
        return names and f"These were left out, because the import made them up or took them from elsewhere: {names}."


def formats_for(scenario: Scenario) -> list[Format]:
    """Those that suit its scheduler and autoscaler, likeliest first."""
    suitable = (each for each in FORMATS.values() if each.suits(scenario))

    def is_likely(each: Format) -> bool:
        if each.scheduler:
            return bool(scenario.scheduler.queues) and not scenario.has(Feature.ADMISSION)
        return bool(each.autoscaler or each.admission) or not scenario.has(Feature.QUEUE_TREE)

    return sorted(suitable, key=is_likely, reverse=True)


def formats_in(file_name: str, content: bytes) -> list[Format]:
    """Those that a file can be the original of. Raises `ScenarioError`."""
    found = read_original(file_name, content)[1]
    return [each for each in FORMATS.values() if isinstance(each, DataFormat) and _objects(found, each)]


def format_of(file_name: str, content: bytes) -> Format | None:
    try:
        return next(iter(formats_in(file_name, content)), None)
    except ScenarioError:
        return None


def export(
    scenario: Scenario,
    key: str,
    original: tuple[str, bytes] | None = None,
    *,
    everything: bool = False,
    may_switch: bool = False,
) -> Export:
    """With an original, as its name and content, only what was tuned changes in it. Raises `ScenarioError`.

    `everything` also writes into it what the person did not tune. `may_switch` allows another autoscaler's original.
    """
    if (chosen := FORMATS.get(key)) is None:
        raise refuse("", f"{quote(key)} is not a format. {suggest(key, FORMATS)}")
    chosen = chosen.for_scenario(scenario)
    if original:
        if not isinstance(chosen, DataFormat):
            raise refuse_file(original[0], f"The {chosen.title} is always written anew. Leave the original out.")
        text, found = read_original(*original)
        if reason := chosen.why_unchanged(scenario, _objects(found, chosen)):
            return Export(text, original[1], PurePath(original[0]).name, [], [reason])
    notes = [] if original else list(_notes_on_made_up(scenario, chosen))
    if not chosen.suits(scenario):
        scenario = _switched_for(scenario, chosen, notes, may_switch=may_switch or not original)
    changing = (Scale,) if chosen.autoscaler else (SetQueue,) if chosen.scheduler or chosen.admission else ()
    if any(isinstance(action, changing) for action in scenario.actions):
        notes.append("The file has the settings from the start of the run, before any action changes them.")
    scenario = chosen.prepared(scenario)
    if isinstance(chosen, CodeFormat):
        text, more = chosen.write(scenario)
        return Export(text, text.encode(), chosen.file_name, [], notes + more)
    assert isinstance(chosen, DataFormat)
    if original:
        changed = _into_original(scenario, chosen, original, everything=everything)
        return replace(changed, notes=[*notes, *changed.notes, *_notes_on_other_formats(scenario, chosen, found)])
    scenario = chosen.for_new_file(scenario)
    blank = chosen.blank(scenario)
    objects = [Value(each, Source(chosen.file_name, lambda _: None)) for each in blank]
    notes += _tune(draft := Draft(objects, chosen.reader, scenario, is_new=True), chosen)
    text = documents_text([*blank, *draft.added])
    return Export(text, text.encode(), chosen.file_name, [], notes)


def _notes_on_other_formats(scenario: Scenario, chosen: Format, found: list[Value]) -> Iterator[str]:
    for other in formats_for(scenario):
        if other.key != chosen.key and isinstance(other, DataFormat) and _objects(found, other):
            yield f"The file also holds {other.title}, which this leaves alone. Export into it as {other.key} too."


def _notes_on_made_up(scenario: Scenario, chosen: Format) -> Iterator[str]:
    """A new file has the whole scenario."""
    if chosen.admission:
        return
    if not chosen.scheduler:
        sections = chosen.sections or ("pools", "autoscaler" if chosen.autoscaler else "jobs")
        written = (each.path for each in standing(scenario) if each.path.startswith(sections))
        if paths := some_of(path for path in written if not path.endswith(IN_NO_FILE)):
            yield f"The file includes values that the import made up: {paths}."
        return
    marked = set(untuned_marks.unchanged(scenario.untuned, vars(scenario)))
    queues = (queue.path for queue in scenario.scheduler.queues)
    if paths := some_of(path for path in queues if untuned_marks.queue_path(path) in marked):
        yield f"A new file has every queue, including those that the import made up or kept: {paths}."


def _switched_for(scenario: Scenario, chosen: Format, notes: list[str], *, may_switch: bool) -> Scenario:
    if chosen.scheduler:
        remedy = f"Choose {schedulers()[chosen.scheduler].title}, or another format."
        raise refuse("scheduler.kind", f"{scenario.placement.title} has no queue settings for this file. {remedy}")
    if chosen.admission:
        title = admissions()[chosen.admission].title
        raise refuse("admission.kind", f"The scenario does not use {title}. Switch to it, or choose another format.")
    if not chosen.autoscaler and scenario.ray_clusters:
        raise refuse("jobs", "All the pods belong to Ray clusters, which have a format of their own. Choose kuberay.")
    if not chosen.autoscaler:
        remedy = "Choose a scheduler of pods, or another format."
        raise refuse("scheduler.kind", f"{scenario.placement.title} places no pods to write as manifests. {remedy}")
    title = autoscalers()[chosen.autoscaler].title
    if not may_switch:
        message = f"The scenario does not use {title}, so it has no tuned values for that file. Leave the original out."
        raise refuse("autoscaler.kind", message)
    switch = switched(scenario, "autoscaler.kind", chosen.autoscaler)
    notes += [f"The scenario does not use {title}, so the real cluster will not behave as simulated.", *switch.changes]
    return switch.scenario


def _objects(found: list[Value], chosen: DataFormat) -> list[Value]:
    return [each for each in unpacked(found) if isinstance(each.value, dict) and chosen.reader.recognises(each.value)]


def _into_original(scenario: Scenario, chosen: DataFormat, original: tuple[str, bytes], *, everything: bool) -> Export:
    file_name, content = original
    text, found = read_original(file_name, content)
    edited = [replace(each, value=unshared(each.value)) for each in found]
    if not (objects := _objects(edited, chosen)):
        raise refuse_file(file_name, f"The file holds no {chosen.title}. Give the file that was imported, or none.")
    draft = Draft(objects, chosen.reader, scenario, is_new=False, writes_everything=everything)
    before = draft.read()
    untuned = Untuned(scenario, before)
    if not everything:
        draft.wanted = chosen.without_untuned(untuned)
    keep_unseen_labels(draft, before)
    notes = _tune(draft, chosen)
    after = draft.read()
    kept = {*after.pools, *after.queues, ROOT, *chosen.implied_pools}
    removed = [name for name in (*before.pools, *before.queues) if name not in kept]
    changed = [
        f"{_name_prefix(old)}{line}" if len(found) > 1 else line
        for old, new in zip(found, edited, strict=True)
        for line in changes(old.value, new.value)
    ]
    changed += (f"Added the {each['kind']} {each['metadata']['name']}." for each in draft.added)
    if changed:
        text = rewritten(file_name, text, found, edited, draft.added)
        mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        content = mark + (text.replace("\n", "\r\n") if b"\r" in content else text).encode()
    return Export(text, content, PurePath(file_name).name, changed, notes, untuned.left_out + draft.left_out, removed)


def _name_prefix(document: Value) -> str:
    name = document["metadata"]["name"].value if "metadata" in document and "name" in document["metadata"] else None
    return f"{name}, " if name else ""


def _tune(draft: Draft, chosen: DataFormat) -> list[str]:
    """Gives the notes. What the original already had wrong is not the export's doing, and must not stop it."""
    earlier = set(_objections(draft, draft.read(), chosen))
    chosen.tune(draft)
    written = draft.read()
    if objections := [each for each in _objections(draft, written, chosen) if each not in earlier][:_MOST_OBJECTIONS]:
        remedy = "Change that setting." if draft.is_new else "Change that setting, or that part of your file."
        raise ScenarioError(Problem("", f"The scenario cannot be exported. {each} {remedy}") for each in objections)
    if chosen.autoscaler:
        missing = (pool.name for pool in draft.pools if pool.name not in written.pools)
        draft.note("The file has no place for these pools", missing)
    return draft.notes + losses(draft.wanted, _pairs(draft, written, chosen))


def _objections(draft: Draft, file: FileSettings, chosen: DataFormat) -> list[str]:
    return list(dict.fromkeys([*file.found.report.refusals(), *chosen.objections(draft, file)]))


def _pairs(draft: Draft, written: FileSettings, chosen: Format) -> Iterator[tuple[Section, Section]]:
    if chosen.autoscaler:
        yield draft.wanted.autoscaler, written.autoscaler
        yield from ((pool, written.pools[pool.name]) for pool in draft.pools if pool.name in written.pools)
    elif chosen.scheduler:
        yield draft.wanted.scheduler, written.scheduler
        for queue in draft.wanted.scheduler.queues:
            yield queue, written.queues.get(queue.path, Queue(path=queue.path))
