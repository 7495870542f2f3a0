"""A table's rows as jobs, or as nodes."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..formats import Data, Found, Importer, Node, Report
from ..formats.found import GPU_MODEL_LABEL, POOL_LABEL, TraceTimes, usable_name
from ..formats.queue_tree import queue_path
from ..machines.aws import INSTANCE_TYPE
from ..notation.durations import format_duration
from ..notation.limits import MAX_NODES, MAX_SECONDS
from ..notation.phrases import counted, numbered
from ..notation.quantities import units, whole
from ..registry import Feature
from ..scenario.model.queues import DEFAULT_QUEUE
from ..scenario.model.workload import TORCHRUN_TIMEOUT
from .cells import Cells
from .columns import MOMENTS, NOT_RESOURCES, TIMES, Column, is_openb_pods, likely_columns
from .table import Row, Table
from .time_series import refuse_time_series
from .total_rows import without_totals
from .unit_questions import settle_units

_JOB_WORDS = re.compile(r"job|pod|task", re.IGNORECASE)
_DISTRIBUTED = {
    "gang": True,
    "placement_group": "PACK",
    "stops_as_a_whole": True,
    "rendezvous_timeout": TORCHRUN_TIMEOUT,
}
_STOPS_AS_A_WHOLE = (
    "A job on several nodes stops if it loses one. It then starts over, unless it is given a checkpoint interval. "
    f"If it is left half started for {TORCHRUN_TIMEOUT}, it is submitted again."
)
_NODE_LABELS = {
    "model": GPU_MODEL_LABEL,
    "gpu_model": GPU_MODEL_LABEL,
    "pool": POOL_LABEL,
    "instance_type": INSTANCE_TYPE,
}
_NODE_WORD = re.compile(r"node|host|machine", re.IGNORECASE)
_LOST_IF_UNREAD = {
    "arrival": "arrivals",
    "queue": "queues",
    "cpu": "CPUs",
    "memory": "memory",
    "gpu": "GPUs",
    "split": "the number of nodes that each job spans",
}


class _Times(NamedTuple):
    arrival: float | None
    start: float | None
    end: float | None


def read_node_lists(tables: Sequence[tuple[Table, Mapping[str, Column]]], found: Found) -> list[Cells]:
    """Gives the other tables, which are traces."""
    sheets = [_cells(table, columns, found.report) for table, columns in tables]
    for cells in (each for each in sheets if not _is_trace(each)):
        _read_nodes(cells, found)
        _report_columns(cells, found)
    return list(filter(_is_trace, sheets))


def read_traces(traces: Sequence[Cells], found: Found) -> None:
    """Traces with dates share one clock, which starts at the earliest of them."""
    times = {cells: _times(cells) for cells in traces}
    earliest = {
        cells: min((t for row in rows for t in row if t is not None), default=0) for cells, rows in times.items()
    }
    calendar_start = min((time for time in earliest.values() if time > MAX_SECONDS), default=0)
    found.shared(TraceTimes).began_at = calendar_start or None
    for cells in traces:
        if earliest[cells] > MAX_SECONDS:
            _read_jobs(cells, times[cells], calendar_start, found)
            found.report.assumed("The run starts at the earliest time in the traces.")
        else:
            _read_jobs(cells, times[cells], 0, found)
        _report_columns(cells, found)


def _cells(table: Table, chosen: Mapping[str, Column], report: Report) -> Cells:
    refuse_time_series(table, chosen)
    cells = Cells(table, chosen, report)
    cells.rows = without_totals(cells, report)
    settle_units(cells, report)
    return cells


def _is_trace(cells: Cells) -> bool:
    if cells.sacct or not cells.columns.keys().isdisjoint((*TIMES, "queue", "priority", "split")):
        return True
    named = cells.columns.get("name", Column(""))
    return is_openb_pods(cells.table.header.cells) or bool(_JOB_WORDS.search(named.header))


def _times(cells: Cells) -> list[_Times]:
    return [_Times(*(cells.moment(row, field) for field in MOMENTS)) for row in cells.rows]


def _read_jobs(cells: Cells, times: list[_Times], zero: float, found: Found) -> None:
    never_ran = 0
    is_openb = is_openb_pods(cells.table.header.cells)
    share, models = (cells.also_read(header) if is_openb else "" for header in ("gpu_milli", "gpu_spec"))
    has_resources = any(field not in (*NOT_RESOURCES, share, models) for field in cells.columns)
    queues, respelt, routes = {"": DEFAULT_QUEUE}, set[str](), dict[str, Data]()
    admission = found.admission_policy
    for number, (row, moments) in enumerate(zip(cells.rows, times, strict=True), 1):
        if moments.arrival is not None and moments.start is None and "start" in cells.columns:
            never_ran += 1
            continue
        if (label := unicodedata.normalize("NFKC", cells.text(row, "queue")).lower().strip(".")) not in routes:
            if Feature.QUEUE_TREE in admission.has:
                routes[label] = Importer.of(admission).queue_of_trace(label, cells.origin(row), found)
            else:
                queues[label] = queues.get(label) or _queue_for(label, queues, respelt, found)
                routes[label] = {"queue": queues[label]}
        job: Data = {"name": cells.text(row, "name") or f"job-{number}", **routes[label]}
        job |= _timing(cells, row, moments, zero) | {"priority": cells.integer(row, "priority", 0)}
        if job["runtime"] == "forever":
            found.report.assumed("A row with no end or runtime runs for ever.", job["name"])
        resources = cells.resources(row) if has_resources else {"cpu": 1.0}
        if "gpu" in resources and (thousandths := cells.amount(row, share)):
            resources["gpu"] = whole(units(resources["gpu"]) * int(thousandths) // 1000)
        if wanted := cells.text(row, models):
            job["label_selector"] = {GPU_MODEL_LABEL: f"in({','.join(dict.fromkeys(wanted.split('|')))})"}
        job |= _size(cells, row, resources)
        if cells.sacct and (whole_job := cells.sacct.heterogeneous_job(row)):
            job |= _DISTRIBUTED | {"application": usable_name(f"{whole_job} in {job['queue']}")}
        if job.get("stops_as_a_whole"):
            found.report.assumed(_STOPS_AS_A_WHOLE, job["name"])
        name = found.add_job(cells.origin(row), job)
        if moments.arrival is not None and moments.start is not None:
            found.shared(TraceTimes).starts[name] = max(moments.start, moments.arrival) - zero
    file = cells.table.file
    found.report.read(f"A trace has {counted(len(times) - never_ran, 'job')}.", file)
    if never_ran:
        found.report.ignored(f"Jobs with an arrival but no start are left out: {counted(never_ran, 'row')}.", file)
    if not has_resources:
        found.report.assumed("No column holds a resource, so each row requests 1 CPU.", file)


def _queue_for(label: str, queues: Mapping[str, str], respelt: set[str], found: Found) -> str:
    """A label that is not a valid queue name is respelt, and must not then merge with another."""
    path = queue_path(label)
    if path in (label, f"root.{label}") and path not in respelt:
        return found.queue_tree.by_label(label)
    path = numbered(path[:60], queues.values(), 2) if path in queues.values() else path
    respelt.add(path)
    found.report.assumed("Some labels are not valid queue names, so they are respelt.", f"{label} as {path}")
    return found.queue_tree.by_label(path.removeprefix("root."))


def _timing(cells: Cells, row: Row, times: _Times, zero: float) -> Data:
    arrival = next(time for time in (times.arrival, times.start, zero) if time is not None)
    start = arrival if times.start is None else times.start
    runtime = cells.duration(row, "runtime")
    if runtime is None and times.end is not None:
        if times.end < start:
            early = format_duration(start - times.end)
            raise cells.refuse(row, "end", f"The job ends {early} before it starts. Correct the row, or remove it.")
        runtime = times.end - start
    is_always_there = times == (None, None, None) and not cells.sacct
    if runtime is None and ({"end", "runtime"} & cells.columns.keys() or is_always_there):
        runtime = "forever"
    checkpoint = cells.duration(row, "checkpoint")
    checkpoint = None if checkpoint in (0, "forever") else checkpoint
    return {"at": arrival - zero, "runtime": runtime, "checkpoint_every": checkpoint}


def _size(cells: Cells, row: Row, resources: dict[str, float]) -> Data:
    count, parts = cells.integer(row, "count", 1), max(cells.integer(row, "split", 1), 1)
    if parts == 1:
        spans_nodes = count > 1 and _NODE_WORD.search(cells.columns["count"].header)
        return {"count": count, "resources": resources} | (_DISTRIBUTED if spans_nodes else {})
    shares = {
        name: amount // parts if name == "memory" else whole(units(amount) // parts)
        for name, amount in resources.items()
    }
    return {"count": count * parts, "resources": shares} | _DISTRIBUTED


def _read_nodes(cells: Cells, found: Found) -> None:
    labels = {label: header for header, label in _NODE_LABELS.items() if cells.also_read(header)}
    for row in cells.rows:
        resources, count = cells.resources(row), cells.integer(row, "count", 1)
        if not 0 <= count <= MAX_NODES:
            raise cells.refuse(row, "count", f"A row cannot stand for {count:,} nodes. Use 0 to {MAX_NODES:,}.")
        if not resources:
            raise cells.origin(row).refuse("This node has no resources. Fill them in, or say which column holds them.")
        own = {label: text for label, header in labels.items() if (text := cells.text(row, header))}
        if "count" in cells.columns and cells.text(row, "name"):
            own.setdefault(POOL_LABEL, cells.text(row, "name"))
        found.add_node(Node(cells.origin(row), resources, own, count=count))
    found.report.read("A table is read as nodes, because it has no time, queue or priority.", cells.table.file)


def _report_columns(cells: Cells, found: Found) -> None:
    file = cells.table.file
    used = (
        f"{field}={column}" if field != column.header or column.unit else field
        for field, column in cells.columns.items()
    )
    found.report.read(f"These columns of {file} were read: {', '.join(used)}.")
    likely = {column.header: field for field, column in likely_columns(cells.table.header.cells).items()}
    for header in cells.unread():
        if header in likely and likely[header] in _LOST_IF_UNREAD and likely[header] not in cells.columns:
            found.report.ignored(f"A column that seems to hold {_LOST_IF_UNREAD[likely[header]]} was not read.", header)
        else:
            found.report.skipped(f"Some columns of {file} were not read.", header)
    for place in cells.empty_amounts:
        found.report.assumed(f"An empty cell for a resource counts as 0 in {file}.", place)
