"""Reads JSON that may be as large as a cluster's dump, and finds the line of a value without reading it all again."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import count
from sys import intern
from typing import Any

from msgspec.json import encode

from ..notation.errors import Location
from .values import Source, Value

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"\s*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def json_documents(file: str, text: str) -> Iterator[Value]:
    """Several may follow each other, as in JSON Lines or replies that were appended to one file."""
    reader = _Reader(text, 0)
    try:
        while reader.next:
            data, starts = reader.document()
            yield Value(data, Source(file, partial(_line_of, text, starts)))
        return
    except json.JSONDecodeError as error:
        position, message = error.pos, f"This is not valid JSON: {_syntax_problem(error)}"
    except UnicodeError:
        position, message = reader.at, "A \\ud escape is only half of a character. Remove that escape."
    except (RecursionError, ValueError):
        position, message = reader.at, "The JSON nests too deeply or holds a huge number. Check what wrote it."
    raise Value(None, Source(file, lambda _: _line_at(text, position)), reader.location).refuse(message)


def _syntax_problem(error: json.JSONDecodeError) -> str:
    if error.pos == len(error.doc) or error.msg.startswith("Unterminated"):
        return "it ends in the middle, so it seems cut off. Dump or copy it again."
    remedy = "Check its commas, quotes and brackets, and that it was not cut off."
    return f"{error.msg.removesuffix(' at').lower()}. {remedy}"


class _Cursor:
    """A position in JSON text, which is never on a space."""

    def __init__(self, text: str, position: int) -> None:
        self._text = text
        self._move_to(position)

    def _move_to(self, position: int) -> None:
        space = _SPACE.match(self._text, position)
        self.at = space.end() if space else position
        self.next = self._text[self.at : self.at + 1]

    def value(self) -> Any:
        data, end = _DECODER.raw_decode(self._text, self.at)
        if _SURROGATE.search(self._text, self.at, end):
            json.dumps(data, ensure_ascii=False).encode()
        self._move_to(end)
        return data

    def steps(self) -> Iterator[tuple[str | int, int]]:
        """Each key or index of the mapping or list that begins here, with its position. The caller reads its value."""
        closer = "}" if self.next == "{" else "]"
        self._move_to(self.at + 1)
        for index in count():
            if self.next == closer:
                break
            if index:
                self._pass(",")
            start = self.at
            yield index if closer == "]" else self.key(), start
        self._move_to(self.at + 1)

    def key(self) -> str:
        if self.next != '"':
            raise json.JSONDecodeError("Expecting property name enclosed in double quotes", self._text, self.at)
        key: str = self.value()
        self._pass(":")
        return key

    def _pass(self, delimiter: str) -> None:
        if self.next != delimiter:
            raise json.JSONDecodeError(f"Expecting '{delimiter}' delimiter", self._text, self.at)
        self._move_to(self.at + 1)


class _Reader(_Cursor):
    """It reads a document's lists entry by entry, so that the entries' common parts are never in memory many times."""

    def __init__(self, text: str, position: int) -> None:
        super().__init__(text, position)
        self.location: Location = ()
        """Of the part that is being read."""
        self._latest: dict[Location, Any] = {}

    def document(self) -> tuple[Any, dict[Location, int]]:
        """Its data, and where it, its top-level keys and the entries of their lists begin."""
        starts: dict[Location, int] = {(): self.at}
        return self._read((), starts), starts

    def _read(self, location: Location, starts: dict[Location, int]) -> Any:
        self.location, opener = location, self.next
        if (opener, len(location)) not in (("{", 0), ("[", 0), ("[", 1)):
            family = location[:-1] if location and isinstance(location[-1], int) else location
            self._latest[family] = _sharing(self.value(), self._latest.get(family))
            return self._latest[family]
        parts = {}
        for step, start in self.steps():
            starts[*location, step] = start
            parts[step] = self._read((*location, step), starts)
            self.location = location
        return parts if opener == "{" else list(parts.values())


def _sharing(new: Any, old: Any) -> Any:
    """`new`, made of `old`'s parts wherever they are the same. A dump lists a workload's pods one after the other."""
    if type(new) is not type(old):
        return new
    if new == old and encode(new) == encode(old):  # Python's equality overlooks the order of keys, and true for 1.
        return old
    if isinstance(new, dict):
        return {intern(key): _sharing(value, old.get(key)) for key, value in new.items()}
    return [*map(_sharing, new, old), *new[len(old) :]] if isinstance(new, list) else new


def _line_of(text: str, starts: dict[Location, int], location: Location) -> int:
    """Or that of the nearest enclosing value that the text has."""
    depth = next(depth for depth in range(len(location), -1, -1) if location[:depth] in starts)
    position = starts[location[:depth]]
    cursor = _Cursor(text, position)
    if depth and isinstance(location[depth - 1], str):
        cursor.key()
    for wanted in location[depth:]:
        for step, start in cursor.steps() if cursor.next in ("{", "[") else ():
            if step == wanted:
                position = start
                break
            cursor.value()
        else:
            break
    return _line_at(text, position)


def _line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
