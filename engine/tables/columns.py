"""Which column of a table holds which field, and in what unit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from ..notation.errors import quote, refuse
from ..notation.quantities import resource_name
from .headers import plain
from .sacct_columns import SOURCES, is_sacct, sources

FIELDS = {
    "name": "The job's or node's name.",
    "arrival": "When the job was submitted: a date, or a number with its unit.",
    "start": "When it started. A row with an arrival but no start never ran.",
    "end": "When it ended. If the cell is empty, the job runs for ever.",
    "runtime": "How long it ran. Without this column, it is the time from start to end.",
    "queue": "Its queue, team or account.",
    "count": "How many pods, tasks or nodes of this size the row stands for.",
    "priority": "A whole number. The higher priority goes first.",
    "cpu": "The number of CPU cores.",
    "memory": "The amount of memory. Give the unit unless the cells have one.",
    "gpu": "The number of GPUs.",
    "split": "How many nodes the job spans. Its resources are shared out over them, and it starts and stops as one.",
    "checkpoint": "The time between the job's checkpoints. If it is stopped, only the work since the last is lost.",
}
"""Any other field is a resource of that name."""

MOMENTS = ("arrival", "start", "end")
TIMES = (*MOMENTS, "runtime", "checkpoint")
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
    "runtime": "duration elapsed elapsedtime walltime seconds minutes hours",
    "queue": "queuename team account namespace partition",
    "count": "replicas pods",
    "cpu": "cpus cores vcpu vcpus vcore ncpus numcpu reqcpus alloccpus processors processorsreq",
    "memory": "mem ram reqmem memreq",
    "gpu": "gpus numgpu numgpus gpunum ngpus gpusreq",
    "split": "nodes nnodes numnodes nodecount nodesreq reqnodes allocnodes",
    "checkpoint": "checkpointevery checkpointinterval",
}
_OPENB_PODS = {"name": "name", "cpu": "cpu_milli", "memory": "memory_mib", "gpu": "num_gpu"}
_OPENB_TIMES = {"arrival": "creation_time", "start": "scheduled_time", "end": "deletion_time"}
_OPENB_NODES = {"name": "sn", "cpu": "cpu_milli", "memory": "memory_mib", "gpu": "gpu"}
_BETWEEN_WORDS = re.compile(r"[\s_.,/#()\[\]-]+|(?<=[a-z])(?=[A-Z])(?!B(?![a-z]))")
_UNITS_ONLY_AT_THE_END = {"min", "us", "mi", "core", "cores", *"smhdbkgt"}
"""Elsewhere they are other words, as in `min_runtime`."""


@dataclass(frozen=True)
class Column:
    header: str
    """Empty: the field is left out, even if a column is called after it."""
    unit: str = ""
    """Empty: the one that the header or the cells name."""

    def __str__(self) -> str:
        return f"{self.header}:{self.unit}" if self.unit else self.header


def units_of(field: str) -> tuple[str, ...]:
    if field in TIMES:
        return ("", *SECONDS, *(DATE_ORDERS if field in MOMENTS else ()))
    return ("",) if field in NOT_RESOURCES else ("", *(_BYTES if field == "memory" else _SHARES))


def size_of(unit: str) -> Decimal | int:
    """Of a resource's unit."""
    return (_BYTES | _SHARES).get(unit, 1)


@lru_cache(maxsize=4096)
def unit_named(field: str, word: str) -> str | None:
    kind = "time" if field in TIMES else "memory" if field == "memory" else "other"
    spellings = _SPELLINGS[kind] | {unit.lower(): unit for unit in units_of(field)}
    unit = spellings.get(word.strip().lower())
    return unit if unit in units_of(field) else None


def parse_column(text: str) -> tuple[str, Column]:
    """`FIELD=HEADER[:UNIT]`, or `FIELD=` to leave the field out. Raises `ScenarioError`.

    What follows a colon is part of the header unless it is a unit.
    """
    field, equals, header = (part.strip() for part in text.partition("="))
    if not (field and equals):
        raise refuse("", f"{quote(text)} is not FIELD=HEADER[:UNIT]. Write it like memory=mem_req:MB.")
    field = field.lower() if field.lower() in FIELDS else resource_name(field)
    start, _, end = header.rpartition(":")
    unit = unit_named(field, end) if start else None
    return field, Column(header) if unit is None else Column(start.strip(), unit)


def with_unit(field: str, column: Column) -> Column:
    """A header such as `memory_mib`, `Runtime (min)` or `Minutes` names its unit."""
    return Column(column.header, column.unit or _stem_and_unit(field, column.header)[1])


def is_openb_pods(headers: Sequence[str]) -> bool:
    return {"cpumilli", "memorymib", "numgpu", "gpumilli"} <= set(map(plain, headers))


def certain_columns(headers: Sequence[str]) -> dict[str, Column]:
    """Those of sacct and of Alibaba's openb files, and those that are called after their field."""
    if is_sacct(headers):
        best = {field: with_unit(field, Column(found[0])) for field in SOURCES if (found := sources(field, headers))}
        return best | _matching(headers, {field: "" for field in FIELDS if field != "priority"})
    spelt = {plain(header): header for header in headers}
    for layout in (_OPENB_PODS | _OPENB_TIMES, _OPENB_PODS, _OPENB_NODES):
        there = {field: spelt[plain(header)] for field, header in layout.items() if plain(header) in spelt}
        if layout.keys() <= {*there, "name"}:
            return {
                field: with_unit(field, Column(header, "s" if field in TIMES else ""))
                for field, header in there.items()
            }
    return _matching(headers, dict.fromkeys(FIELDS, ""))


def likely_columns(headers: Sequence[str]) -> dict[str, Column]:
    """For a person to confirm."""
    found = _matching(headers, _USUAL_HEADERS) | certain_columns(headers)
    if "split" in found and found.keys().isdisjoint(TIMES) and not is_sacct(headers):
        found.setdefault("count", found.pop("split"))  # In a list of nodes it says how many there are.
    return {field: found[field] for field in FIELDS if field in found}


def needs_no_help(headers: Sequence[str]) -> bool:
    """Whether it gives a resource, and no column that looks like a field would go unread."""
    certain = certain_columns(headers)
    has_resource = is_sacct(headers) or any(field not in NOT_RESOURCES for field in certain)
    return has_resource and likely_columns(headers).keys() <= {*certain, "name"}


def has_own_headers(headers: Sequence[str]) -> bool:
    """Whether every column that looks like a field is called after it."""
    return all(_stem_and_unit(field, each.header)[0] == field for field, each in likely_columns(headers).items())


def _matching(headers: Sequence[str], names: Mapping[str, str]) -> dict[str, Column]:
    found = {}
    for field, others in names.items():
        stems = {_stem_and_unit(field, header)[0]: header for header in reversed(headers)}
        if header := next((stems[name] for name in (field, *others.split()) if name in stems), None):
            found[field] = with_unit(field, Column(header))
    return found


def _stem_and_unit(field: str, header: str) -> tuple[str, str]:
    """The header without the words that name a unit, and that unit. One that names two units names none."""
    if field in TIMES and plain(header) == "elapsedraw":
        return "elapsed", "s"
    words = [word for word in _BETWEEN_WORDS.split(header[:80]) if word]
    units = {
        at: unit
        for at, word in enumerate(words)
        if (at == len(words) - 1 or word.lower() not in _UNITS_ONLY_AT_THE_END)
        and (unit := unit_named(field, word)) is not None
    }
    if len(set(units.values())) != 1:
        return plain(header), ""
    stem = "".join(word for at, word in enumerate(words) if at not in units and word.lower() != "in")
    return plain(stem or header), units.popitem()[1]
