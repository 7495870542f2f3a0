"""From a file's bytes to its YAML or JSON documents."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from ..notation.decoding import decode
from ..notation.errors import Location, Problem, ScenarioError
from ..notation.limits import MAX_FILE_BYTES, MAX_IMPORT_BYTES, TO_RAISE
from ..notation.yaml_text import lines_of, read_yaml
from ..registry import parts
from .importers import Importer
from .report import Report
from .values import Source, Value, refuse_file

_DOCUMENT_START = re.compile(
    r'^(?:(?=---(?:\s|$))|(?=apiVersion: )(?:(?<=  resourceVersion: ""\n)|(?<=  selfLink: ""\n)))', re.MULTILINE
)
"""kubectl puts no dashes between lists that are appended to one file, but it always ends a list in the same way."""
_JSON_START = re.compile(r'\s*(?:\[\s*)*\{\s*"')
_CODE_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_CONTENT = re.compile(r"^(?!---) *[^\s#]", re.MULTILINE)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_DIRECTIVE = re.compile(r"^%YAML .*", re.MULTILINE)
_SPACE = re.compile(r"\s*")


def text_of(file: str, content: bytes) -> str:
    if len(content) > MAX_IMPORT_BYTES:
        raise refuse_file(file, f"The file is over {MAX_IMPORT_BYTES // 2**20} MiB. Import a part of it. {TO_RAISE}")
    if (text := decode(content)) is None:
        raise refuse_file(file, "The file is not text. Unpack it, or save it as YAML, JSON or CSV in UTF-8.")
    text = unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))
    return _CODE_FENCE.sub("", text) if text.lstrip().startswith("```") else text


def is_json(text: str) -> bool:
    return bool(_JSON_START.match(text))


def documents(file: str, text: str, report: Report | None = None) -> list[Value]:
    """Empty documents are left out. Raises `ScenarioError`.

    kubectl and some systems take the last value of a repeated key. Given a report, their files are read likewise.
    """
    if is_json(text):
        return list(_json_documents(file, text))
    if len(text) > MAX_FILE_BYTES:
        remedy = f"Save it as JSON, or import a part. {TO_RAISE}"
        raise refuse_file(file, f"The file has over {MAX_FILE_BYTES // 2**20} MiB of YAML. {remedy}")
    found, lines_before = [], 0
    for piece in _DOCUMENT_START.split(_DIRECTIVE.sub("", text)):
        repeats: list[Problem] = []
        data = _yaml(file, piece, lines_before, repeats)
        for repeat in repeats:
            line = (repeat.line or 0) + lines_before
            marks = ["apiVersion", *(key for each in parts(Importer) for key in each.repeats_keys_beside)]
            if report is None or not isinstance(data, dict) or data.keys().isdisjoint(marks):
                raise refuse_file(file, repeat.message, line)
            report.skipped("A key is given twice, and only its last value is used.", f"{file} line {line}")
        if data is not None:
            found.append(Value(data, Source(file, partial(_line_of, piece, lines_before))))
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
            for item in part["items"]:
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


def _yaml(file: str, text: str, lines_before: int, repeats: list[Problem]) -> object:
    try:
        return read_yaml(text, repeats)
    except ScenarioError as error:
        problem = error.problems[0]
    message = re.sub(r"(?<=from line )\d+", lambda line: str(int(line[0]) + lines_before), problem.message)
    if template := re.search(r"\$\{|\{\{|%\{", text):
        line = lines_before + text.count("\n", 0, template.start()) + 1
        message += f" If it is a template, as line {line} suggests, fill it in first."
    raise refuse_file(file, message, problem.line and problem.line + lines_before)


def _json_documents(file: str, text: str) -> Iterator[Value]:
    """Several may follow each other, as in JSON Lines or replies that were appended to one file."""
    decoder, start, lines_before = json.JSONDecoder(), 0, 0
    while (space := _SPACE.match(text, start)) and space.end() < len(text):
        try:
            data, end = decoder.raw_decode(text, space.end())
            if _SURROGATE.search(text, start, end):
                json.dumps(data, ensure_ascii=False).encode()
        except UnicodeError:
            raise refuse_file(file, "A \\ud escape is only half of a character. Remove that escape.") from None
        except json.JSONDecodeError as error:
            remedy = "Check its commas, quotes and brackets, and that it was not cut off."
            message = f"This is not valid JSON: {error.msg.removesuffix(' at').lower()}. {remedy}"
            raise refuse_file(file, message, error.lineno) from None
        except (RecursionError, ValueError):
            raise refuse_file(file, "The JSON nests too deeply or holds a huge number. Check what wrote it.") from None
        piece = text[start:end]
        yield Value(data, Source(file, partial(_line_of, piece, lines_before)))
        start, lines_before = end, lines_before + piece.count("\n")


def _line_of(text: str, lines_before: int, location: Location) -> int | None:
    try:
        read_yaml(text, [])
    except ScenarioError:  # A little of what is valid JSON is not valid YAML, or is past its limits.
        return None
    content = _CONTENT.search(text)
    return lines_before + (lines_of(text, [location])[0] or text.count("\n", 0, content.start() if content else 0) + 1)
