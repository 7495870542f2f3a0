"""Recognising YuniKorn's REST replies, alone or gathered in a state dump, and sorting them by kind."""

from typing import Any

from ....formats import Found, Reader, Value

DUMP = "dump"

_KIND_BY_KEY = {
    "queuename": "queues",
    "applicationID": "applications",
    "nodeID": "nodes",
    "nodesInfo": "nodes",
    "nodeSortingPolicy": "partitions",
    "lastStateTransitionTime": "partitions",
    "rules": "rules",
    "parameters": "rules",
}
_SECTIONS = ("queues", "applications", "apps", "nodes", "partitions", "placementrules")


class Replies(dict[str, list[Value]]):
    """By kind. They are read together, since each tells only a part."""


def _kind(document: Any) -> str:
    if not isinstance(document, dict) or "kind" in document:
        return ""
    kind = next((kind for key, kind in _KIND_BY_KEY.items() if key in document), "")
    is_rule = document.get("name") in ("provided", "tag", "fixed", "user", "recovery") or "partition" in document
    return "" if kind == "rules" and not is_rule else kind


def _holds_replies(document: Any, depth: int = 0) -> bool:
    """Before 1.0 a dump's queues are one level further down, in an entry for each partition."""
    if not isinstance(document, dict) or "kind" in document or depth > 1:
        return False
    sections = (value for key, value in document.items() if str(key).lower() in _SECTIONS)
    entries = (entry for value in sections for entry in (value if isinstance(value, list) else [value]))
    return any(_kind(entry) or _holds_replies(entry, depth + 1) for entry in entries)


def _sort(document: Value, found: Found) -> None:
    is_dump = not _kind(document.value) and document.field("queues") and "partitionName" not in document
    if is_dump:
        if DUMP in found.shared(Replies):
            found.report.skipped("There are several state dumps, and only the last is read.")
            found.shared(Replies).clear()
        found.shared(Replies)[DUMP] = [document]
    _gather(document, found)


def _gather(document: Value, found: Found) -> None:
    if kind := _kind(document.value):
        found.shared(Replies).setdefault(kind, []).append(document)
        return
    for entry in (entry for key in _SECTIONS for entry in document.field(key).as_list()):
        if _kind(entry.value) or _holds_replies(entry.value, 1):
            _gather(entry, found)


READER = Reader(
    "YuniKorn REST replies and state dumps", lambda document: bool(_kind(document)) or _holds_replies(document), _sort
)
