"""From the files that people have to one scenario that runs, with a report."""

import json
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from ..formats import Found, Importer, Reader, Report, Value
from ..formats.documents import documents, unpacked
from ..formats.file_text import text_to_import, unpacked_size
from ..formats.found import TraceTimes
from ..formats.values import refuse_file
from ..kubernetes import manifests
from ..kubernetes.manifests.jobs import drop_generated_labels
from ..kubernetes.manifests.listed_pods import read_listed_pods
from ..kubernetes.manifests.objects import identity
from ..kubernetes.manifests.pods import Manifests
from ..kubernetes.manifests.requests import report_limit_ranges
from ..notation.limits import MAX_IMPORT_BYTES, TO_RAISE
from ..registry import parts
from ..scenario.checks.notes import memory_notes
from ..scenario.model.scenario import IMPORTED, Scenario
from ..tables import Column
from ..tables.instance_types import read_instance_types
from ..tables.rows import read_node_lists, read_traces
from ..tables.table import Table, table_in
from ..tables.type_columns import lists_instance_types
from . import scenario_files
from .agreement import Agreement, agreement_with
from .ignored_lines import with_ignored_lines
from .kubectl import without_messages
from .merging import merge_open_scenario
from .node_groups import group_nodes
from .own_types import settle_clouds
from .scheduler_choice import choose_scheduler
from .stand_ins import with_stand_ins
from .untuned import with_job_marks

_READERS = (*(reader for system in parts(Importer) for reader in system.readers), *manifests.READERS)
"""The first that recognises a document reads it."""
_KIND = re.compile(r"[A-Z][A-Za-z0-9]{0,62}")
_NO_BEARING = re.compile(
    r"ServiceAccount|Secret|ConfigMap|(Cluster)?Role(Binding)?|Ingress(Class)?|NetworkPolicy|Endpoint(s|Slice)|Event"
    r"|CustomResourceDefinition|(Service|Pod)Monitor|PrometheusRule|\w+WebhookConfiguration|Lease|ControllerRevision"
)
"""Kinds that neither take room nor decide where pods go."""


Tell = Callable[[float, str], None]
"""It is given the share of the work that is done, and the step that begins."""


def tell_nobody(share: float, step: str) -> None:
    pass


@dataclass(frozen=True)
class File:
    name: str
    content: bytes
    columns: Mapping[str, Column] = field(default_factory=dict)
    """For a table: the column that holds each field."""


@dataclass(frozen=True)
class Imported:
    scenario: Scenario
    report: Report
    tainted_pools: tuple[str, ...] = ()
    """The GPU pools whose tolerations a trace's GPU jobs can be given."""
    agreement: Agreement | None = None
    """For a dump that has both nodes and pods."""
    trace: TraceTimes = field(default_factory=TraceTimes)
    jobs_of_pods: Mapping[str, str] = field(default_factory=dict)
    """For a dump: the job that each NAMESPACE/NAME is in."""


@dataclass
class _Contents:
    documents: list[tuple[Reader, Value]] = field(default_factory=list)
    scenarios: list[Value] = field(default_factory=list)
    tables: list[tuple[Table, Mapping[str, Column]]] = field(default_factory=list)
    type_lists: list[Table] = field(default_factory=list)

    @property
    def has_tables(self) -> bool:
        return bool(self.tables or self.type_lists)


def import_guide() -> list[tuple[str, str]]:
    """Each system's row for the Files page's table of what can be imported."""
    return [system.guide for system in parts(Importer) if system.guide]


def import_files(
    files: Sequence[File], into: Scenario | None = None, tolerated: Collection[str] = (), tell: Tell = tell_nobody
) -> Imported:
    """Merge the files into a new scenario, or into a copy of `into`. Raises `ScenarioError`.

    GPU jobs that name no tolerations get those of the `tolerated` pools.
    """
    report = Report()
    tell(0.05, "Reading the files")
    contents = _recognised(files, report)
    for document in contents.scenarios:
        into = scenario_files.read(document, into, report)
    if into and not (contents.documents or contents.has_tables):
        return Imported(into, report)
    found = Found(into, report)
    tell(0.3, "Reading the nodes, queues and work")
    _read(contents, found)
    tell(0.6, "Making the scenario")
    if into is None:
        found.other_fields.setdefault("name", IMPORTED)
    merge_open_scenario(found)
    scenario, tainted_pools = with_stand_ins(found, tolerated)
    for system in parts(Importer):
        system.check_scenario(scenario, found)
    for note in memory_notes(scenario):
        report.warning(str(note))
    scenario = with_job_marks(scenario, found)
    tell(0.75, "Checking the scenario against the files")
    agreement = _agreement(scenario, found)
    jobs_of_pods = {pod.name: pod.job for pod in found.shared(Manifests).dumped_pods}
    scenario = with_ignored_lines(scenario, found)
    return Imported(scenario, report, tainted_pools, agreement, found.shared(TraceTimes), jobs_of_pods)


def file_of(name: str, objects: Sequence[object]) -> File:
    """Kubernetes objects, as kubectl would dump them."""
    return File(name, json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}).encode())


def _agreement(scenario: Scenario, found: Found) -> Agreement | None:
    if not ((pods := found.shared(Manifests).dumped_pods) and found.named_nodes()):
        return None
    agreement = agreement_with(pods, scenario)
    for each in agreement.disagreements:
        found.report.caveat("When it was imported, the simulation disagreed with the dump about some pods.", each.job)
    return agreement


def _read(contents: _Contents, found: Found) -> None:
    documents = _latest_of_each(contents.documents, found)
    for table in contents.type_lists:
        read_instance_types(table, found)
    for reader, document in documents:
        if not reader.is_workload:
            reader.read(document, found)
    settle_clouds(found)
    traces = read_node_lists(contents.tables, found)
    found.workloads = [document for reader, document in documents if reader.is_workload]
    for system in parts(Importer):
        system.before_workloads(found)
    read_listed_pods(found)
    for reader, document in documents:
        if reader.is_workload:
            reader.read(document, found)
    drop_generated_labels(found)
    read_traces(traces, found)
    choose_scheduler(found)
    for system in parts(Importer):
        system.after_workloads(found)
    report_limit_ranges(found)
    group_nodes(found)


def _latest_of_each(documents: list[tuple[Reader, Value]], found: Found) -> list[tuple[Reader, Value]]:
    """Dumps can overlap. As with kubectl apply, one of Kubernetes' own objects replaces an earlier one of its name."""
    objects = found.shared(Manifests).objects
    named = [(identity(document) if "kind" in document else None, reader, document) for reader, document in documents]
    objects.update((key, document) for key, _, document in named if key)
    latest = []
    for key, reader, document in named:
        if key and key.name and reader in manifests.READERS and objects[key] is not document:
            found.report.skipped("An object is given twice, and only the last is used.", _title(document))
        else:
            latest.append((reader, document))
    return latest


def _recognised(files: Sequence[File], report: Report) -> _Contents:
    if not files:
        raise refuse_file("", "There is no file to import. Choose one or more.")
    sizes = [unpacked_size(file.name, file.content) for file in files]
    if sum(sizes) > MAX_IMPORT_BYTES:
        largest = files[sizes.index(max(sizes))]
        remedy = f"Import a part. {TO_RAISE}"
        raise refuse_file(largest.name, f"An import takes at most {MAX_IMPORT_BYTES // 2**20} MiB, unpacked. {remedy}")
    contents, seen, unread = _Contents(), set(), []
    for file in files:
        if file.content in seen:
            report.skipped("A file that was given twice is read once.", file.name)
            continue
        seen.add(file.content)
        text = text_to_import(file.name, file.content)
        if printed := next(filter(None, (system.document_in(file.name, text) for system in parts(Importer))), None):
            _sort_documents(file.name, [printed], contents)
            continue
        text = without_messages(file.name, text, report)
        table = table_in(file.name, text)
        if table and not file.columns and lists_instance_types(table.header.cells):
            contents.type_lists.append(table)
        elif table:
            contents.tables.append((table, file.columns))
        else:
            unread += _sort_documents(file.name, documents(file.name, text, report), contents)
    if not (any(reader.stands_alone for reader, _ in contents.documents) or contents.scenarios or contents.has_tables):
        first = unread[0] if unread else contents.documents[0][1]
        raise first.refuse(f"The file holds {_title(first)}, which is not modelled. {_choices()}")
    for document in unread:
        _report_unread(document, report)
    return contents


def _report_unread(document: Value, report: Report) -> None:
    kind = document["kind"].text() if "kind" in document else ""
    if _KIND.fullmatch(kind) and not _NO_BEARING.fullmatch(kind):
        report.ignored(f"Objects of the kind {kind} are not modelled.", _title(document))
    else:
        report.skipped("Some documents have no bearing on scheduling, and are not read.", _title(document))


def _sort_documents(file: str, found: list[Value], contents: _Contents) -> list[Value]:
    """Gives the documents that no reader takes."""
    listed, unread = list(unpacked(found)), []
    if not listed:
        raise refuse_file(file, "The file is empty, or holds only comments or an empty list. Check what wrote it.")
    for document in listed:
        mapping = document.value if isinstance(document.value, dict) else {}
        if reader := next((reader for reader in _READERS if reader.recognises(mapping)), None):
            contents.documents.append((reader, document))
        elif scenario_files.recognises(mapping):
            contents.scenarios.append(document)
        else:
            unread.append(document)
    if len(unread) == len(listed) and not any("kind" in document for document in unread):
        raise refuse_file(file, f"This kind of file is not recognised. {_choices()}", line=unread[0].line or 1)
    return unread


def _title(document: Value) -> str:
    if "kind" not in document:
        return f"a part of {document.source.file}"
    name = document["metadata"]["name"].value if "name" in document["metadata"] else None
    return f"{document['kind'].text()} {name if isinstance(name, str) else ''}".strip()


def _choices() -> str:
    titles = "; ".join(dict.fromkeys(reader.title for reader in _READERS))
    tables = "job traces, node lists and instance types as CSV; the output of Slurm's sacct"
    return f"Import one of these: {titles}; {tables}; scenarios."
