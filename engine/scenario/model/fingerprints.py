"""Fingerprints, which tell whether a value is still the one that an import made up.

Fingerprints are stored in files and links, so how they are worked out must never change.
"""

import json
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from ...notation.fields import FOR_PEOPLE, Section
from .child_clusters import SECTION
from .workload import Job

POOL_COUNTS = ("initial", "max")

_PATH = re.compile(r"(pools|jobs|instance_types)\[([^\[\]]+)\](?:\.(\w+)(?:\.(.+))?)?|(autoscaler)\.(\w+)")
_LISTS = ("pools", "jobs", "instance_types")
_NOT_PART_OF_THE_WHOLE = {"name", "queue", "boot_time", "price_per_hour"}
"""Renaming replaces nothing, and a pool's boot time and price have marks of their own."""


class Marked(NamedTuple):
    path: str
    owner: Section
    field: str
    """Empty where a whole pool or job stands in."""
    key: str = ""
    """Where only one value inside the field does, such as the cpu of its resources."""

    def fingerprint(self) -> str:
        fields = {self.field} if self.field else set(type(self.owner).model_fields) - _NOT_PART_OF_THE_WHOLE
        value: Any = self.owner.model_dump(
            mode="json", include=fields, exclude_defaults=not self.key, context=FOR_PEOPLE
        )
        if self.key:
            value = value[self.field].get(self.key) if isinstance(value[self.field], dict) else None
        return fingerprint_of(value)


def fingerprint_of(plain: object) -> str:
    return f"{zlib.crc32(json.dumps(plain, sort_keys=True).encode()):08x}"


def find(paths: Mapping[str, str], sections: Mapping[str, Any]) -> Iterator[Marked]:
    """What the paths point at, among a scenario's sections. Those that point at nothing are passed over."""
    if not paths:
        return
    owners = {(kind, entry.name): entry for kind in _LISTS for entry in sections.get(kind, ())}
    for child in sections.get(SECTION, ()):
        start = f"{SECTION}[{child.name}]."
        own = {path.removeprefix(start): mark for path, mark in paths.items() if path.startswith(f"{start}jobs[")}
        yield from (each._replace(path=start + each.path) for each in find(own, {"jobs": child.jobs}))
    for match in filter(None, map(_PATH.fullmatch, paths)):
        owner = sections.get(match[5]) if match[5] else owners.get((match[1], match[2]))
        field = match[3] or match[6] or ""
        if field == "resources" and match[4] and match[4] not in getattr(owner, field, ()):
            continue
        if owner is not None and (not field or field in type(owner).model_fields):
            yield Marked(match[0], owner, field, match[4] or "")


def unchanged(marks: Mapping[str, str], sections: Mapping[str, Any]) -> list[Marked]:
    return [each for each in find(marks, sections) if each.fingerprint() == marks[each.path]]


def with_figures(marks: Iterable[Marked]) -> Iterator[Marked]:
    """A made-up job or pool has a mark on each of its figures too, so that changing one leaves the others marked."""
    for mark in marks:
        yield mark
        for figure in () if mark.field else _figures(mark.owner):
            field, _, key = figure.partition(".")
            yield Marked(f"{mark.path}.{figure}", mark.owner, field, key)


def _figures(entry: Section) -> tuple[str, ...]:
    amounts = tuple(f"resources.{name}" for name in getattr(entry, "resources", ()))
    if isinstance(entry, Job):
        return (*(("repeat.times", "repeat.every") if entry.repeat else ()), "count", *amounts, "runtime")
    return (*(name for name in POOL_COUNTS if getattr(entry, name, None) is not None), *amounts)
