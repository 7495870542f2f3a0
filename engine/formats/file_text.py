"""From a file's bytes to its text. One to import may be gzipped, and may be hundreds of megabytes of JSON."""

import codecs
import gzip
import io
import json
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from ..notation.decoding import decode
from ..notation.limits import MAX_IMPORT_BYTES, MAX_JSON_BYTES, MAX_TEXT_BYTES, TO_RAISE
from .values import refuse_file

_LARGE_BYTES = 4 * 2**20
_PIECE_BYTES = 2**17
"""A large file is decoded in pieces that fit in a processor's cache, which halves the time."""
_GZIP = b"\x1f\x8b\x08"
_CODE_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_BEFORE_JSON = re.compile(r'(?:\s*|(?:(?![ #-])[^\n]*\n){1,50}?)(?=(?:\[\s*)?\{\s*")')
"""Nothing, or a prompt and some of kubectl's messages."""
_WIDE = re.compile("[\u0100-\U0010ffff]+")


def text_of(file: str, content: bytes) -> str:
    """As it is written. Raises `ScenarioError`."""
    if len(content) > MAX_TEXT_BYTES:
        raise refuse_file(file, f"The file is over {MAX_TEXT_BYTES // 2**20} MiB. Use a part of it. {TO_RAISE}")
    return _without_fences(_decoded(file, content))


def text_to_import(file: str, content: bytes) -> str:
    """Large JSON is given in a shorter spelling, with every value still on its line. Raises `ScenarioError`."""
    is_large = unpacked_size(file, content, _LARGE_BYTES) > _LARGE_BYTES
    pieces, size, is_json = list[str](), 0, False
    for piece in _pieces(file, content, _PIECE_BYTES if is_large else _LARGE_BYTES):
        if is_large and not pieces and (start := _BEFORE_JSON.match(piece)):
            is_json, piece = True, start[0] + _shortened(piece[start.end() :])
        elif is_json:
            piece = _shortened(piece)
        pieces.append(piece)
        if (size := size + len(piece)) > (MAX_JSON_BYTES if is_json else MAX_TEXT_BYTES):
            raise refuse_file(file, f"{_too_large(is_json=is_json)} {TO_RAISE}")
    return _without_fences("".join(pieces))


def top_of(file: str, content: bytes) -> str:
    """The first few megabytes of a file to import. Raises `ScenarioError`."""
    return _without_fences(next(_pieces(file, content, _LARGE_BYTES, longest_line=_LARGE_BYTES), ""))


def unpacked_size(file: str, content: bytes, most: int = MAX_IMPORT_BYTES) -> int:
    """A gzipped file is counted no further than one byte past `most`. Raises `ScenarioError`."""
    if not content.startswith(_GZIP):
        return len(content)
    with _opened(file, content) as stream:
        return stream.seek(most + 1)


def _too_large(*, is_json: bool) -> str:
    if is_json:
        remedy = "Dump fewer namespaces, or leave finished pods out with --field-selector status.phase!=Succeeded."
        return f"The file has over {MAX_JSON_BYTES // 2**20} MiB of JSON, not counting indentation. {remedy}"
    remedy = "Dump a cluster with -o json, or import a part of a table."
    return f"The file has over {MAX_TEXT_BYTES // 2**20} MiB of text, and only JSON may be that large. {remedy}"


def _shortened(piece: str) -> str:
    """Indentation is two thirds of what kubectl prints, and one emoji would make Python's text four times as large."""
    first, *lines = piece.split("\n")
    piece = "\n".join([first, *map(str.lstrip, lines)])
    return piece if piece.isascii() else _WIDE.sub(lambda wide: json.dumps(wide[0])[1:-1], piece)


def _pieces(file: str, content: bytes, size: int, longest_line: int = 2 * MAX_JSON_BYTES) -> Iterator[str]:
    """Each ends with the byte of a newline, or in UTF-16 with that byte's character, so that none is cut in two."""
    with _opened(file, content) as stream:
        mark = stream.read(2)
        if mark not in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            mark = b""
            stream.seek(0)
        while piece := stream.read(size) + stream.readline(longest_line):
            yield _decoded(file, mark + piece + stream.read(len(piece) % 2 if mark else 0))


@contextmanager
def _opened(file: str, content: bytes) -> Iterator[io.BufferedIOBase]:
    try:
        yield gzip.GzipFile(fileobj=io.BytesIO(content)) if content.startswith(_GZIP) else io.BytesIO(content)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise refuse_file(file, "The file is gzipped, and is damaged or cut off. Copy it again.") from None


def _decoded(file: str, content: bytes) -> str:
    if (text := decode(content)) is None:
        raise refuse_file(file, "The file is not text. Unpack it, or save it as YAML, JSON or CSV in UTF-8.")
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text)


def _without_fences(text: str) -> str:
    return _CODE_FENCE.sub("", text) if re.match(r"\s*```", text) else text
