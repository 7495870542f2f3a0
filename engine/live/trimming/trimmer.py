"""Trims a cluster's objects as they come.

A label is kept only if the model or a selector reads it, and that selector may come later than the label. So each
object is first cut down to a draft, which has real names and all its labels, and never leaves the watcher's memory.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from ..entries import Document, key_of, key_of_document
from .kinds import Watched, watchings
from .kubernetes_shapes import METADATA
from .names import Anonymiser, Names
from .shapes import Context, keep, plain


class Draft(NamedTuple):
    kind: Watched
    key: str
    text: bytes
    selected: tuple[str, ...]


def anonymiser(secret: bytes) -> Anonymiser:
    systems = watchings()
    return Anonymiser(
        secret,
        words=" ".join(each.words for each in systems),
        domains=[domain for each in systems for domain in each.domains],
        keys={key for each in systems for key in (*each.labels, *each.draining_taints)},
        facts=tuple(fact for each in systems for fact in each.facts),
    )


class Trimmer:
    def __init__(self, names: Names) -> None:
        self._annotations = {key: shape for each in watchings() for key, shape in each.annotations.items()}
        self._kept_labels = {key for each in watchings() for key in each.labels}
        self._final = Context(names, self._annotations, self._kept_labels)
        self._drafts: dict[str, Draft] = {}

    def draft(self, kind: Watched, document: Document) -> Draft:
        """Any thread may call this."""
        context = Context(Names(), self._annotations)
        kept = _trimmed(kind, kind.prepare(document) if kind.prepare else document, context)
        return Draft(kind, key_of_document(kept), msgspec.json.encode(kept), tuple(context.selected))

    def take(self, drafts: Iterable[Draft]) -> Iterator[Document]:
        """The objects to record: these, and any earlier ones with a label that is now selected."""
        changed = {each.key: each for each in drafts}
        self._drafts |= changed
        if new := {key for each in changed.values() for key in each.selected} - self._kept_labels:
            self._kept_labels |= new
            spelt = [msgspec.json.encode(key) + b":" for key in new]
            earlier = (each for key, each in self._drafts.items() if key not in changed)
            changed = {each.key: each for each in earlier if any(map(each.text.__contains__, spelt))} | changed
        return (_trimmed(each.kind, msgspec.json.decode(each.text), self._final) for each in changed.values())

    def recorded_key(self, draft: Draft) -> str:
        kind, namespace, name = draft.key.split("/", 2)
        return key_of(kind, self._final.names.name(namespace), draft.kind.name or self._final.names.name(name))

    def forget(self, key: str) -> None:
        self._drafts.pop(key, None)

    def forget_kind(self, kind: Watched) -> None:
        self._drafts = {key: each for key, each in self._drafts.items() if each.kind is not kind}


def _trimmed(kind: Watched, document: Document, context: Context) -> Document:
    kept: Document = keep(document, {"apiVersion": plain, "metadata": METADATA, **kind.fields}, context)
    if kind.name:
        kept["metadata"]["name"] = kind.name
    return {"kind": kind.kind, **kept}
