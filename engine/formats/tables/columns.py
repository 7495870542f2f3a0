"""Which column of a table holds which field, and in what unit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from ...scenario.errors import quote, refuse
from ...scenario.quantities import resource_name

FIELDS = {
    "name": "The job's or node's name.",
    "arrival": "When the job was submitted: a date, or a number of seconds.",
    "start": "When it started. A row with an arrival but no start never ran.",
    "end": "When it ended. Empty: it runs for ever.",
    "runtime": "How long it ran. Without it, the end less the start.",
    "queue": "Its queue, team or account.",
    "count": "How many asks, or nodes, of this size the row stands for.",
    "priority": "A whole number; higher goes first.",
    "cpu": "Cores.",
    "memory": "Memory. Give the unit unless the cells have one.",
    "gpu": "GPUs.",
    "split": "For a job that spans nodes: its resources are shared out over this many asks, which start together.",
}
"""Any other field is a resource of that name."""

MOMENTS = ("arrival", "start", "end")
TIMES = (*MOMENTS, "runtime")
NOT_RESOURCES = (*TIMES, "name", "queue", "count", "priority", "split")

SECONDS = {
    unit: Decimal(size)
    for unit, size in {"s": "1", "ms": "1e-3", "us": "1e-6", "ns": "1e-9", "m": "60", "h": "3600", "d": "86400"}.items()
}
DATE_ORDERS = ("dmy", "mdy")
_BYTES = {"B": 1} | {
    f"{letter}{suffix}": base**power
    for suffix, base in (("iB", 1024), ("B", 1000))
    for power, letter in enumerate("KMGT", 1)
}
_SHARES = {"m": Decimal("0.001"), "%": Decimal("0.01")}
_TIME_WORDS = {"s": "sec second", "ms": "msec milli millisecond", "us": "micro microsecond", "ns": "nano nanosecond"}
_TIME_WORDS |= {"m": "min minute", "h": "hr hour", "d": "day"}
_SPELLINGS = {
    "time": {
        spelt: unit for unit, words in _TIME_WORDS.items() for word in words.split() for spelt in (word, f"{word}s")
    },
    "memory": {"bytes": "B"} | {unit.lower().removesuffix("b"): unit for unit in _BYTES if unit != "B"},
    "other": {"milli": "m", "millis": "m", "millicores": "m", "percent": "%", "cores": "", "core": ""},
}
_USUAL_HEADERS = {
    "name": "jobname podname nodename hostname jobid job pod task node host id",
    "arrival": "arrivaltime submit submittime submitted submittedat submissiontime creationtime created",
    "start": "starttime started startedat scheduledtime",
    "end": "endtime ended finish finishtime finished finishedat deletiontime",
    "runtime": "duration elapsed elapsedraw",
    "queue": "queuename team account namespace partition",
    "count": "replicas pods",
    "cpu": "cpus cores vcpu vcpus vcore ncpus numcpu reqcpus alloccpus processors processorsreq",
    "memory": "mem ram reqmem memreq",
    "gpu": "gpus numgpu numgpus gpunum ngpus gpusreq",
}
_OPENB_PODS = {"name": "name", "cpu": "cpu_milli", "memory": "memory_mib", "gpu": "num_gpu"}
_OPENB_TIMES = {"arrival": "creation_time", "start": "scheduled_time", "end": "deletion_time"}
_OPENB_NODES = {"name": "sn", "cpu": "cpu_milli", "memory": "memory_mib", "gpu": "gpu"}
_UNIT_AT_THE_END = re.compile(r"(.+?)[\s_(\[-]+([A-Za-z%]+)[)\]]?")


@dataclass(frozen=True)
class Column:
    header: str
    """Empty: the field is left out, even if a column is called after it."""
    unit: str = ""
    """Empty: the one that the header or the cells name, or else seconds, cores or bytes."""

    def __str__(self) -> str:
        return f"{self.header}:{self.unit}" if self.unit else self.header


def units_of(field: str) -> tuple[str, ...]:
    if field in TIMES:
        return ("", *SECONDS, *(DATE_ORDERS if field in MOMENTS else ()))
    return ("",) if field in NOT_RESOURCES else ("", *(_BYTES if field == "memory" else _SHARES))


def size_of(unit: str) -> Decimal | int:
    """Of a resource's unit."""
    return (_BYTES | _SHARES).get(unit, 1)


def _unit(field: str, word: str) -> str | None:
    kind = "time" if field in TIMES else "memory" if field == "memory" else "other"
    spellings = _SPELLINGS[kind] | {unit.lower(): unit for unit in units_of(field)}
    unit = spellings.get(word.strip().lower())
    return unit if unit in units_of(field) else None


def parse_column(text: str) -> tuple[str, Column]:
    """`FIELD=HEADER[:UNIT]`. What follows a colon is part of the header unless it is a unit. Raises `ScenarioError`."""
    field, _, header = (part.strip() for part in text.partition("="))
    if not (field and header):
        raise refuse("", f"{quote(text)} is not FIELD=HEADER[:UNIT]. Write it like memory=mem_req:MB.")
    field = field.lower() if field.lower() in FIELDS else resource_name(field)
    start, _, end = header.rpartition(":")
    unit = _unit(field, end) if start else None
    return field, Column(header) if unit is None else Column(start.strip(), unit)


def plain(header: str) -> str:
    """Headers match whatever their case, spaces and underscores."""
    return re.sub(r"[\s_.#-]", "", header.casefold())


def with_unit(field: str, column: Column) -> Column:
    """A header such as `memory_mib` or `Runtime (min)` names its unit."""
    named = _UNIT_AT_THE_END.fullmatch(column.header[-80:])
    return Column(column.header, column.unit or (named and _unit(field, named[2])) or "")


def is_openb_pods(headers: Sequence[str]) -> bool:
    return {"cpumilli", "memorymib", "numgpu", "gpumilli"} <= set(map(plain, headers))


def certain_columns(headers: Sequence[str]) -> dict[str, Column]:
    """Those of Alibaba's openb files, and those that are called after their field."""
    spelt = {plain(header): header for header in headers}
    for layout in (_OPENB_PODS | _OPENB_TIMES, _OPENB_PODS, _OPENB_NODES):
        there = {field: spelt[plain(header)] for field, header in layout.items() if plain(header) in spelt}
        if layout.keys() <= {*there, "name"}:
            return {field: with_unit(field, Column(header)) for field, header in there.items()}
    return _matching(headers, dict.fromkeys(FIELDS, ""))


def likely_columns(headers: Sequence[str]) -> dict[str, Column]:
    """For a person to confirm."""
    found = _matching(headers, _USUAL_HEADERS) | certain_columns(headers)
    return {field: found[field] for field in FIELDS if field in found}


def needs_no_help(headers: Sequence[str]) -> bool:
    """Whether it gives a resource, and no column that looks like a field would go unread."""
    certain = certain_columns(headers)
    has_resource = any(field not in NOT_RESOURCES for field in certain)
    return has_resource and likely_columns(headers).keys() <= {*certain, "name"}


def _matching(headers: Sequence[str], names: Mapping[str, str]) -> dict[str, Column]:
    found = {}
    for field, others in names.items():
        stems = {_stem(field, header): header for header in reversed(headers)}
        if header := next((stems[name] for name in (field, *others.split()) if name in stems), None):
            found[field] = with_unit(field, Column(header))
    return found


def _stem(field: str, header: str) -> str:
    named = _UNIT_AT_THE_END.fullmatch(header[:80])
    return plain(named[1] if named and _unit(field, named[2]) is not None else header)
