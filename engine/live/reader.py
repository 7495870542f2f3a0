"""Reads a recording, which may still be growing, and may have come from anybody."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import cast

import msgspec

from ..notation.errors import Problem, ScenarioError, refuse
from ..notation.limits import MAX_OBJECT_BYTES, MAX_RECORDING_BYTES, TO_RAISE
from .entries import FORMAT, TORN, Entry, Header

Source = Path | bytes
"""A file, or what one holds. Either may be gzipped."""

_BEGINNING = re.compile(rb'(?:\xef\xbb\xbf)?\{\s*"scalescope":\s*"recording"(?:,\s*"format":\s*(\d{1,9}))?')
_ALTERED = {
    re.compile(rb'(?:\xef\xbb\xbf)?\{"is":"\w+","t":\d'): (
        "The recording lacks its beginning, to which the later lines refer. Copy the whole file again."
    ),
    re.compile(re.escape('{"scalescope":"recording"'.encode("utf-16"))): (
        "The recording has been saved as UTF-16, as PowerShell's > does. Save it as UTF-8, or copy it again."
    ),
}
"""How a recording begins that can no longer be read."""
_LONGEST_LINE = 2 * MAX_OBJECT_BYTES
_MOST_PACKING = 200
"""Real recordings pack to between a tenth and a fiftieth."""
_SPARE_EMPTY_LINES = 1000
_DECODER = msgspec.json.Decoder(Entry)
_MALFORMED = (msgspec.DecodeError, UnicodeError, RecursionError)


@contextmanager
def _opened(source: Source) -> Iterator[io.BufferedIOBase]:
    try:
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
            is_packed = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            yield gzip.GzipFile(fileobj=file) if is_packed else file
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise refuse("", "The file is gzipped, and is damaged or cut off. Copy it again.") from None
    except OSError as error:
        raise refuse("", f"The file cannot be read: {error.strerror}. Check its name and permissions.") from None


def is_recording(source: Source) -> bool:
    """A pipe is never one, because looking would use up its content."""
    with suppress(ScenarioError, OSError, ValueError):
        if isinstance(source, bytes) or source.is_file():
            with _opened(source) as file:
                start = file.read(100)
            return any(each.match(start) for each in (_BEGINNING, *_ALTERED))
    return False


class Reader:
    """Its methods raise `ScenarioError`."""

    def __init__(self, source: Source) -> None:
        with _opened(source) as file:
            first = file.readline(_LONGEST_LINE)
        if not (beginning := _BEGINNING.match(first)):
            causes = (cause for each, cause in _ALTERED.items() if each.match(first))
            raise refuse("", next(causes, "The file is not a recording. Make one with scalescope watch."))
        if (found := int(beginning[1] or 0)) != FORMAT:
            raise refuse("", f"This release reads recordings of format {FORMAT}, not {found}. Upgrade Scalescope.")
        self._source, self._offset, self._line, self._entries = source, len(first), 1, 0
        try:
            self.header = msgspec.json.decode(first.removeprefix(codecs.BOM_UTF8), type=Header)
        except _MALFORMED:
            raise ScenarioError([Problem("", "The recording's header is damaged. Copy it again.", line=1)]) from None
        self.time = 0
        """That of the latest entry. Times never go back, even if the watcher's clock did."""

    def new_entries(self) -> Iterator[Entry]:
        """Those since the last call. A last line without its end is still being written, or was torn by a crash."""
        with _opened(self._source) as file:
            file.seek(self._offset)
            while (line := file.readline(_LONGEST_LINE)).endswith(b"\n"):
                if self._offset + len(line) > MAX_RECORDING_BYTES:
                    raise refuse("", f"The recording is over {MAX_RECORDING_BYTES / 2**30:g} GiB. {TO_RAISE}")
                if isinstance(file, gzip.GzipFile):
                    self._check_packing(file)
                entry = self._decoded(line)
                self._offset += len(line)
                self._line += 1
                if entry:
                    self._entries += 1
                    entry.t = self.time = max(entry.t, self.time)
                    yield entry
            if len(line) == _LONGEST_LINE:
                raise self._damaged()

    def _check_packing(self, file: gzip.GzipFile) -> None:
        """So that a small upload cannot keep a reader busy for hours."""
        packed = cast(io.IOBase, file.fileobj).tell() if self._offset > _LONGEST_LINE else self._offset
        if self._offset > _MOST_PACKING * packed:
            raise refuse("", f"The file unpacks to over {_MOST_PACKING} times its size. Unpack it, and open that.")

    def _decoded(self, line: bytes) -> Entry | None:
        if line.isspace() or line.rstrip().endswith(TORN):
            if self._line > 2 * self._entries + _SPARE_EMPTY_LINES:
                raise self._damaged()
            return None
        try:
            entry: Entry = _DECODER.decode(line)
        except _MALFORMED:
            raise self._damaged(line) from None
        return entry

    def _damaged(self, line: bytes = b"") -> ScenarioError:
        head, number = f"head -n {self._line}", self._line + 1
        message = f"This line of the recording is damaged. Copy the file again, or keep the part before it with {head}."
        if _BEGINNING.match(line):
            message = (
                f"A second recording begins here, and recordings cannot be joined. Split them with {head} and "
                f"tail -n +{number}. To continue a recording, give its file to scalescope watch -o."
            )
        return ScenarioError([Problem("", message, line=number)])
