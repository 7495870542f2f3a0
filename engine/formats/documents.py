"""From a file's text to its YAML or JSON documents."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from ..notation.errors import Location, Problem, ScenarioError
from ..notation.limits import MAX_FILE_BYTES, TO_RAISE
from ..notation.yaml_text import lines_of, read_yaml
from ..registry import parts
from .importers import Importer
from .json_text import json_documents
from .report import Report
from .values import Source, Value, refuse_file

_DOCUMENT_START = re.compile(
    r'^(?:(?=---(?:\s|$))|(?=apiVersion: )(?:(?<=  resourceVersion: ""\n)|(?<=  selfLink: ""\n)))', re.MULTILINE
)
"""kubectl puts no dashes between lists that are appended to one file, but it always ends a list in the same way."""
_JSON_START = re.compile(r'\s*(?:\[\s*)*\{\s*"')
_CONTENT = re.compile(r"^(?!---) *[^\s#]", re.MULTILINE)
_DIRECTIVE = re.compile(r"^%YAML .*", re.MULTILINE)
_ITEMS = re.compile(r"\s*apiVersion: v1\nitems:\n(?=- )")
_AFTER_ITEMS = re.compile(r"\n(?=[^\s#-])")
_ANCHOR = re.compile(r"&(?<=[\s\[{,]&)[\w-]")
_BATCH_CHARACTERS = 2**16


def is_json(text: str) -> bool:
    return bool(_JSON_START.match(text))


def documents(file: str, text: str, report: Report | None = None) -> list[Value]:
    """Empty documents are left out. Raises `ScenarioError`.

    kubectl and some systems take the last value of a repeated key. Given a report, their files are read likewise.
    """
    if is_json(text):
        return list(json_documents(file, text))
    if len(text) > MAX_FILE_BYTES:
        remedy = f"Dump a cluster with -o json, which may be far larger, or import a part. {TO_RAISE}"
        raise refuse_file(file, f"The file has over {MAX_FILE_BYTES // 2**20} MiB of YAML. {remedy}")
    found, lines_before = [], 0
    for piece in _DOCUMENT_START.split(_DIRECTIVE.sub("", text)):
        repeats: list[Problem] = []
        document = _long_list(file, piece, lines_before, repeats) or _yaml(file, piece, lines_before, repeats)
        data = document.value
        for repeat in repeats:
            marks = ["apiVersion", *(key for each in parts(Importer) for key in each.repeats_keys_beside)]
            if report is None or not isinstance(data, dict) or data.keys().isdisjoint(marks):
                raise refuse_file(file, repeat.message, repeat.line)
            report.skipped("A key is given twice, and only its last value is used.", f"{file} line {repeat.line}")
        if data is not None:
            found.append(document)
        lines_before += piece.count("\n")
    return found


def unpacked(found: Iterable[Value]) -> Iterator[Value]:
    """Each list is replaced by its entries. The API server sends those of a `PodList` without their kind."""
    for part in found:
        kind = str(part["kind"].value) if "kind" in part else ""
        if isinstance(part.value, list):
            yield from filter(None, part)
        elif kind.endswith("List") and "items" in part:
            implied = {"kind": kind.removesuffix("List"), "apiVersion": part["apiVersion"].value}
            for item in replace(part, source=replace(part.source, items=part["items"].value))["items"]:
                is_whole = "kind" in item and "apiVersion" in item  # An export edits it in place, so it is not copied.
                yield (
                    replace(item, value=implied | item.value) if isinstance(item.value, dict) and not is_whole else item
                )
        else:
            yield part


def embedded(part: Value) -> Value:
    """The YAML or JSON inside a string, as in a ConfigMap or an annotation. Any other value is returned as it is."""
    if not isinstance(part.value, str):
        return part
    try:
        found = documents(part.source.file, part.value)
    except ScenarioError as error:
        line = _inner_line(part, error.problems[0].line)
        raise refuse_file(part.source.file, error.problems[0].message, line, part.path) from None
    if len(found) > 1:
        raise part.refuse(f"This text holds {len(found)} YAML documents. Keep one.")
    if not found:
        return Value(None, part.source, part.location)
    inner, depth = found[0], len(part.location)
    source = Source(part.source.file, lambda location: _inner_line(part, inner.source.line_of(location[depth:])))
    return Value(inner.value, source, part.location)


def _inner_line(holder: Value, line: int | None) -> int | None:
    """A block of text begins on the line after its key."""
    start = holder.line
    return start and start + (line if line and "\n" in holder.value else 0)


def _long_list(file: str, text: str, lines_before: int, repeats: list[Problem]) -> Value | None:
    """A list as kubectl prints it is read a few items at a time, since YAML's parser needs fifty times their size."""
    if len(text) <= _BATCH_CHARACTERS or not (opening := _ITEMS.match(text)) or _ANCHOR.search(text):
        return None
    start, end = opening.end(), closing.end() if (closing := _AFTER_ITEMS.search(text, opening.end())) else len(text)
    if text.find("\nitems:", end - 1) >= 0:  # Another list was appended, and the last value of a key counts.
        return None
    frame = _yaml(file, text[:start] + "\n" * text.count("\n", start, end) + text[end:], lines_before, repeats)
    items, batches, lines_before = list[object](), dict[int, Source](), lines_before + text.count("\n", 0, start)
    while start < end:
        batch = text[start : text.find("\n- ", start + _BATCH_CHARACTERS, end) + 1 or end]
        read = _yaml(file, batch, lines_before, repeats)
        batches[len(items)] = read.source
        items += read.value
        start, lines_before = start + len(batch), lines_before + batch.count("\n")

    def line_of(location: Location) -> int | None:
        match location:
            case ("items", int(index), *inside):
                first = max(first for first in batches if first <= index)
                return batches[first].line_of((index - first, *inside))
        return frame.source.line_of(location)

    return Value(frame.value | {"items": items}, Source(file, line_of))


def _yaml(file: str, text: str, lines_before: int, repeats: list[Problem]) -> Value:
    own: list[Problem] = []
    try:
        data = read_yaml(text, own)
    except ScenarioError as error:
        problem = error.problems[0]
    else:
        repeats += (replace(each, line=(each.line or 0) + lines_before) for each in own)
        return Value(data, Source(file, partial(_line_of, text, lines_before)))
    message = re.sub(r"(?<=from line )\d+", lambda line: str(int(line[0]) + lines_before), problem.message)
    if template := re.search(r"\$\{|\{\{|%\{", text):
        line = lines_before + text.count("\n", 0, template.start()) + 1
        message += f" If it is a template, as line {line} suggests, fill it in first."
    raise refuse_file(file, message, problem.line and problem.line + lines_before)


def _line_of(text: str, lines_before: int, location: Location) -> int:
    content = _CONTENT.search(text)
    return lines_before + (lines_of(text, [location])[0] or text.count("\n", 0, content.start() if content else 0) + 1)
