"""Marks on the queues, pools, jobs and values that an import added, and that the user has not tuned.

An import makes up queues for a trace's teams, and keeps what the open scenario had. It marks these, so that an export
can tell them from what the user added. Fingerprints are stored in files and links, so they must never change.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ...notation.fields import FOR_PEOPLE, Section
from ...registry import policies_by_section
from .fingerprints import fingerprint_of

_NOT_A_TUNING = {"name", "path", "labels", "boot_time", "price_per_hour"}
"""A new name tunes nothing, a link drops labels, and no real system's file holds the other two."""


def pool_path(name: str) -> str:
    return f"pools[{name}]"


def job_path(name: str) -> str:
    return f"jobs[{name}]"


def queue_path(path: str) -> str:
    return f"scheduler.queues[{path}]"


def marks_for(paths: Iterable[str], sections: Mapping[str, Any]) -> dict[str, str]:
    """The present fingerprint at each of these setting paths. `sections` are a scenario's fields."""
    return {path: _fingerprint(owner, field) for path, owner, field in _found(paths, sections)}


def unchanged(marks: Mapping[str, str], sections: Mapping[str, Any]) -> list[str]:
    return [path for path, fingerprint in marks_for(marks, sections).items() if fingerprint == marks[path]]


def still_present(marks: Mapping[str, str], sections: Mapping[str, Any]) -> dict[str, str]:
    """A mark goes with its entry, so that a later entry of the same name is the user's own."""
    return {path: marks[path] for path, _, _ in _found(marks, sections)}


def _found(paths: Iterable[str], sections: Mapping[str, Any]) -> Iterator[tuple[str, Section, str]]:
    """Each path that points at something, with its section and its field. The field is empty for a whole entry."""
    if not (paths := list(paths)):
        return
    entries = {pool_path(pool.name): pool for pool in sections.get("pools", ())}
    entries |= {queue_path(queue.path): queue for queue in getattr(sections.get("scheduler"), "queues", ())}
    entries |= {job_path(job.name): job for job in sections.get("jobs", ())}
    lists: dict[tuple[str, str], dict[str, Section]] = {}
    for path in paths:
        name, dot, field = path.partition("]." if path.startswith(("jobs[", "scheduler.queues[")) else ".")
        owner = sections.get(name) if name in policies_by_section() else entries.get(name + dot[:1])
        if path in entries:
            yield path, entries[path], ""
        elif owner is not None and field.endswith("]"):
            field, _, entry = field[:-1].partition("[")
            if (name, field) not in lists:
                lists[name, field] = _by_name(vars(owner).get(field))
            if entry in lists[name, field]:
                yield path, lists[name, field][entry], ""
        elif owner is not None and field.partition(".")[0] in type(owner).model_fields:
            yield path, owner, field


def _by_name(entries: object) -> dict[str, Section]:
    """One of a section's own lists. An entry that has a namespace goes by NAMESPACE/NAME."""
    sections = (each for each in entries if isinstance(each, Section)) if isinstance(entries, tuple) else ()
    return {"/".join(vars(each)[key] for key in ("namespace", "name") if key in vars(each)): each for each in sections}


def _fingerprint(owner: Section, field: str) -> str:
    if field.startswith("resources."):
        return fingerprint_of(dict(owner)["resources"].get(field.partition(".")[2]))
    fields = {field} if field else set(type(owner).model_fields) - _NOT_A_TUNING
    return fingerprint_of(owner.model_dump(mode="json", include=fields, exclude_defaults=True, context=FOR_PEOPLE))
