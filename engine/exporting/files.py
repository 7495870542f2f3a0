"""A scenario's settings as the files that the real systems take."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from ruamel.yaml.error import YAMLError

from ..formats.documents import documents, text_of, unpacked
from ..formats.report import Report
from ..formats.values import Source, Value, refuse_file
from ..formats.writing.draft import Draft, Settings, Writer
from ..formats.writing.edited_data import changes, is_same, unshared
from ..formats.writing.losses import losses
from ..formats.writing.untuned import HeldBack, keep_unseen_labels
from ..formats.writing.yaml_output import documents_text
from ..formats.writing.yaml_patch import patched
from ..notation.errors import Problem, ScenarioError, quote, refuse, suggest
from ..notation.fields import Section
from ..notation.limits import MAX_ORIGINAL_BYTES, TO_RAISE
from ..notation.phrases import some_of
from ..registry import autoscalers
from ..scenario.editing.switching import switched
from ..scenario.imported.stand_ins import standing
from ..scenario.model import untuned_marks as untuned
from ..scenario.model.actions import Scale, SetQueue
from ..scenario.model.queues import ROOT, Queue
from ..scenario.model.scenario import Scenario
from ..systems.karpenter.writing.node_pools import NODE_POOL_FILE
from ..systems.kuberay.reading.ray_clusters import HEAD_POOL
from ..systems.kuberay.writing.worker_groups import WORKER_GROUPS
from ..systems.ray.writing.clusters import with_head_pool_as_head
from ..systems.ray.writing.launcher import LAUNCHER_FILE
from ..systems.vertex.writing import vertex_snippet
from ..systems.yunikorn.writing import QUEUES

_MOST_NAMED = 30
_MOST_OBJECTIONS = 5


@dataclass(frozen=True)
class Format:
    key: str
    title: str
    file_name: str
    autoscaler: str | None
    """The kind whose settings it holds. `None`: it holds the scheduler's."""
    writer: Writer | None
    """`None` for code, which is only ever written anew."""

    @property
    def language(self) -> str:
        return "yaml" if self.writer else "python"

    @property
    def takes_original(self) -> bool:
        return self.writer is not None

    def suits(self, scenario: Scenario) -> bool:
        if self.autoscaler is None:
            return scenario.scheduler_kind == "yunikorn"
        is_fixed_ray = scenario.autoscaler.kind == "none" and scenario.scheduler_kind == "ray"
        return scenario.autoscaler.kind == self.autoscaler or (is_fixed_ray and self.writer is WORKER_GROUPS)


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
        if not self.left_out:
            return ""
        more = len(self.left_out) - _MOST_NAMED
        names = ", ".join(self.left_out[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
        return f"These were left out, because the import made them up or took them from elsewhere: {names}."


FORMATS = {
    each.key: each
    for each in (
        Format("yunikorn", "YuniKorn queues.yaml", "queues.yaml", None, QUEUES),
        Format("ray", "Ray launcher YAML", "cluster.yaml", "ray", LAUNCHER_FILE),
        Format("kuberay", "KubeRay worker groups", "raycluster.yaml", "ray", WORKER_GROUPS),
        Format("karpenter", "Karpenter NodePools", "nodepools.yaml", "karpenter", NODE_POOL_FILE),
        Format("vertex", "Vertex AI SDK snippet", "create_cluster.py", "vertex", None),
    )
}


def formats_for(scenario: Scenario) -> list[Format]:
    """Those that suit its scheduler and autoscaler, likeliest first."""
    suitable = (each for each in FORMATS.values() if each.suits(scenario))
    return sorted(suitable, key=lambda each: each.autoscaler is None and not scenario.scheduler.queues)


def formats_in(file_name: str, content: bytes) -> list[Format]:
    """Those that a file can be the original of. Raises `ScenarioError`."""
    parts = _documents(file_name, content)[1]
    return [each for each in FORMATS.values() if each.writer and _objects(parts, each.writer)]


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
    if original and chosen.writer is None:
        raise refuse_file(original[0], f"The {chosen.title} is always written anew. Leave the original out.")
    if original and chosen.writer is WORKER_GROUPS and (unchanged := _imported_as_pods(scenario, *original)):
        return unchanged
    notes = [sentence for sentence in [_made_up(scenario, chosen)] if sentence and not original]
    if not chosen.suits(scenario):
        scenario = _adapted(scenario, chosen, notes, may_switch=may_switch or not original)
    if any(isinstance(action, Scale if chosen.autoscaler else SetQueue) for action in scenario.actions):
        notes.append("These are the settings at the start of the run, before any action changes them.")
    if chosen.autoscaler:
        scenario = with_head_pool_as_head(scenario)
    if chosen.writer is None:
        text, more = vertex_snippet(scenario)
    elif original:
        changed = _into_original(scenario, chosen, chosen.writer, *original, everything=everything)
        return replace(changed, notes=notes + changed.notes)
    else:
        blank = chosen.writer.blank(scenario)
        parts = [Value(each, Source(chosen.file_name, lambda _: None)) for each in blank]
        more = _tuned(Draft(parts, chosen.writer.reader, scenario, is_new=True), chosen, chosen.writer)
        text = documents_text(blank)
    return Export(text, text.encode(), chosen.file_name, [], notes + more)


def _imported_as_pods(scenario: Scenario, file_name: str, content: bytes) -> Export | None:
    """Beside NodePools or queues a Ray cluster becomes jobs, and the scenario's pools are not its worker groups."""
    text, parts = _documents(file_name, content)
    heads = {f"{_name(each)}-head" for each in _objects(parts, WORKER_GROUPS)}
    if scenario.scheduler_kind == "ray" or heads.isdisjoint(job.name for job in scenario.jobs):
        return None
    note = (
        "This Ray cluster was imported as pods, beside queues or NodePools, and changes to jobs are not exported. "
        "To tune its worker groups, import it alone."
    )
    return Export(text, content, PurePath(file_name).name, [], [note])


def _name(document: Value) -> str:
    metadata = document["metadata"]
    return (metadata["name"] or metadata["generateName"]).text("ray").removesuffix("-")


def _made_up(scenario: Scenario, chosen: Format) -> str:
    """A new file has the whole scenario."""
    if not chosen.autoscaler:
        marked = set(untuned.unchanged(scenario.untuned, vars(scenario)))
        paths = some_of(each.path for each in scenario.scheduler.queues if untuned.queue_path(each.path) in marked)
        return paths and f"A new file has every queue, also those that the import made up or kept: {paths}."
    written = [each for each in standing(scenario) if each.path.startswith(("pools", "autoscaler"))]
    sizes = [each.path for each in written if not each.path.endswith(("boot_time", "price_per_hour"))]
    return f"Made up by the import, and written as they stand: {some_of(sizes)}." if sizes else ""


def _adapted(scenario: Scenario, chosen: Format, notes: list[str], *, may_switch: bool) -> Scenario:
    if chosen.autoscaler is None:
        raise refuse("scheduler.kind", "Ray's scheduler has no queue settings. Choose YuniKorn, or another format.")
    title = autoscalers()[chosen.autoscaler].title
    if not may_switch:
        message = f"The scenario does not use {title}, so it has no tuned values for that file. Leave the original out."
        raise refuse("autoscaler.kind", message)
    switch = switched(scenario, "autoscaler.kind", chosen.autoscaler)
    notes += [f"The scenario does not use {title}, so it will not behave as it was simulated.", *switch.changes]
    return switch.scenario


def _documents(file_name: str, content: bytes) -> tuple[str, list[Value]]:
    if len(content) > MAX_ORIGINAL_BYTES:
        remedy = f"Give only the part that holds the settings. {TO_RAISE}"
        raise refuse_file(file_name, f"An original may have up to {MAX_ORIGINAL_BYTES // 2**20} MiB. {remedy}")
    text = text_of(file_name, content)
    return text, _collections(file_name, text)


def _collections(file_name: str, text: str) -> list[Value]:
    """Given a report, a repeated key is taken as the import takes it."""
    return [each for each in documents(file_name, text, Report()) if isinstance(each.value, dict | list)]


def _objects(parts: list[Value], writer: Writer) -> list[Value]:
    return [each for each in unpacked(parts) if isinstance(each.value, dict) and writer.reader.recognises(each.value)]


def _into_original(
    scenario: Scenario, chosen: Format, writer: Writer, file_name: str, content: bytes, *, everything: bool
) -> Export:
    text, parts = _documents(file_name, content)
    edited = [replace(each, value=unshared(each.value)) for each in parts]
    if not (objects := _objects(edited, writer)):
        raise refuse_file(file_name, f"It holds no {chosen.title}. Give the file that was imported, or none.")
    draft = Draft(objects, writer.reader, scenario, is_new=False)
    before = draft.read()
    held = HeldBack(scenario, before)
    if not everything:
        draft.wanted = held.cluster() if chosen.autoscaler else held.queues()
    keep_unseen_labels(draft, before)
    notes = _tuned(draft, chosen, writer)
    after = draft.read()
    kept = {*after.pools, *after.queues, ROOT, HEAD_POOL}
    removed = [name for name in (*before.pools, *before.queues) if name not in kept]
    told = [
        _label(old) * (len(parts) > 1) + line
        for old, new in zip(parts, edited, strict=True)
        for line in changes(old.value, new.value)
    ]
    if told:
        text = _rewritten(file_name, text, parts, edited)
        mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        content = mark + (text.replace("\n", "\r\n") if b"\r" in content else text).encode()
    return Export(text, content, PurePath(file_name).name, told, notes, held.left_out, removed)


def _label(document: Value) -> str:
    name = document["metadata"]["name"].value if "metadata" in document and "name" in document["metadata"] else None
    return f"{name}, " if name else ""


def _rewritten(file_name: str, text: str, parts: list[Value], edited: list[Value]) -> str:
    """The result is read again, since a person will apply it to a cluster."""
    wanted = [each.value for each in edited]
    try:
        result = patched(text, [each.value for each in parts], wanted)
        if is_same([each.value for each in _collections(file_name, result)], wanted):
            return result
    except (YAMLError, ScenarioError):
        pass
    raise refuse_file(file_name, "Its layout is too unusual to be changed in place. Export without the original.")


def _tuned(draft: Draft, chosen: Format, writer: Writer) -> list[str]:
    """What the original already had wrong is not the export's doing, and must not stop it."""
    earlier = set(_objections(draft, draft.read(), writer))
    writer.tune(draft)
    written = draft.read()
    if objections := [each for each in _objections(draft, written, writer) if each not in earlier]:
        remedy = "Change that setting." if draft.is_new else "Change that setting, or that part of your file."
        problems = (Problem("", f"It cannot be exported. {each} {remedy}") for each in objections[:_MOST_OBJECTIONS])
        raise ScenarioError(problems)
    if chosen.autoscaler:
        draft.note(
            "The file has no place for these pools", (p.name for p in draft.pools if p.name not in written.pools)
        )
    return draft.notes + losses(draft.wanted, _pairs(draft, written, chosen))


def _objections(draft: Draft, settings: Settings, writer: Writer) -> list[str]:
    return list(dict.fromkeys([*settings.refusals, *writer.objections(draft, settings)]))


def _pairs(draft: Draft, written: Settings, chosen: Format) -> Iterator[tuple[Section, Section]]:
    if chosen.autoscaler:
        yield draft.wanted.autoscaler, written.autoscaler
        yield from ((pool, written.pools[pool.name]) for pool in draft.pools if pool.name in written.pools)
    else:
        yield draft.wanted.scheduler, written.scheduler
        for queue in draft.wanted.scheduler.queues:
            yield queue, written.queues.get(queue.path, Queue(path=queue.path))
