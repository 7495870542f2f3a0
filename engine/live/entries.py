"""A recording's lines: a header, and then one JSON entry for each thing that happened."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from ..notation.errors import refuse
from ..notation.limits import MAX_CHANGED_BYTES, MAX_OBJECT_BYTES, MAX_OBJECTS, MAX_OBJECTS_BYTES, TO_RAISE

FORMAT = 1
TORN = b" <- cut short by a crash"
"""A later watch ends a torn last line with this, so that it need not remove anything."""

Document = dict[str, Any]
Time = Annotated[int, Meta(ge=0, le=10**14)]
"""Milliseconds since 1970, by the watcher's clock."""
_Text = Annotated[str, Meta(max_length=2000)]


class Header(Struct, kw_only=True):
    scalescope: Literal["recording"] = "recording"
    format: int = FORMAT
    context: _Text = ""
    namespace: _Text = ""
    """Empty if all are watched."""
    note: _Text = ""
    """What a reader should know, such as that the work is made up."""
    salt: _Text = ""
    cluster: _Text = ""
    """A salted digest of kube-system's UID, if that could be read."""
    server: _Text = ""
    """The first digits of the same of the API server's address."""
    anonymised: _Text = ""
    """If names are replaced: a digest by which the key is recognised."""


class _Entry(Struct, tag_field="is", tag=str.lower):
    t: Time


class Started(_Entry):
    """A watch begins. The objects are out of date until `Synced`."""

    release: _Text = ""
    """Of Scalescope. It tells a later reader which kinds and fields were kept."""


class Synced(_Entry):
    """The objects are up to date."""


class Lost(_Entry):
    """The objects have been out of date since then, and are until `Synced`."""

    since: Time
    why: _Text


class Unseen(_Entry):
    """From now on: the resources that cannot be read, each with the reason."""

    resources: Annotated[dict[_Text, _Text], Meta(max_length=200)]


class Changed(_Entry):
    key: _Text
    patch: Document
    """A JSON merge patch. For a new object, all of it."""


class Deleted(_Entry):
    key: _Text


class Alive(_Entry):
    """Nothing has changed."""


class Stopped(_Entry):
    pass


Entry = Started | Synced | Lost | Unseen | Changed | Deleted | Alive | Stopped


def key_of(kind: str, namespace: str, name: str) -> str:
    return f"{kind}/{namespace}/{name}"


def key_of_document(document: Document) -> str:
    return key_of(document["kind"], document["metadata"].get("namespace", ""), document["metadata"]["name"])


def kind_of(key: str) -> str:
    return key.partition("/")[0]


class Objects:
    """A cluster's objects at one moment. They are kept as JSON, which takes a tenth of the memory."""

    def __init__(self) -> None:
        self._texts: dict[str, bytes] = {}
        self._bytes = 0
        self._allowance = 16 * MAX_OBJECT_BYTES

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __len__(self) -> int:
        return len(self._texts)

    def __getitem__(self, key: str) -> Document:
        """A copy. It is empty if there is no such object."""
        document: Document = msgspec.json.decode(self._texts.get(key, b"{}"))
        return document

    def apply(self, entry: Changed | Deleted) -> Document:
        """Gives the object as it now is. Raises `ScenarioError`."""
        if isinstance(entry, Deleted):
            self._bytes -= len(self._texts.pop(entry.key, b""))
            return {}
        text = msgspec.json.encode(document := _patched(self[entry.key], entry.patch))
        self._bytes += len(text) - len(self._texts.get(entry.key, b""))
        self._texts[entry.key] = text
        if len(text) > MAX_OBJECT_BYTES or len(self._texts) > MAX_OBJECTS or self._bytes > MAX_OBJECTS_BYTES:
            limits = f"{MAX_OBJECTS:,} objects at once, of {MAX_OBJECTS_BYTES / 2**20:,.0f} MiB in all"
            each = f"{MAX_OBJECT_BYTES / 2**20:g} MiB each"
            raise refuse("", f"A recording holds at most {limits} and {each}. Watch one namespace. {TO_RAISE}")
        self._allowance += MAX_CHANGED_BYTES - len(text)
        if self._allowance < 0:
            mean = f"{MAX_CHANGED_BYTES / 2**10:g} KiB on average"
            raise refuse("", f"The objects that change in a recording may have at most {mean}. {TO_RAISE}")
        return document


def _patched(document: Document, patch: Document) -> Document:
    for key, value in patch.items():
        if value is None:
            document.pop(key, None)
        elif isinstance(value, dict):
            document[key] = _patched(old if isinstance(old := document.get(key), dict) else {}, value)
        else:
            document[key] = value
    return document


def patch_between(old: Document, new: Document) -> Document:
    patch: Document = {key: None for key in old if key not in new}
    for key, value in new.items():
        if (before := old.get(key)) != value:
            patch[key] = patch_between(before, value) if isinstance(before, dict) and isinstance(value, dict) else value
    return patch
