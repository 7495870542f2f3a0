"""Appends to a recording. It never removes or replaces a byte."""

import os
import sys
from pathlib import Path
from typing import Self

import msgspec

from ..notation.errors import refuse
from ..notation.limits import MAX_RECORDING_BYTES, TO_RAISE
from .entries import TORN, Changed, Deleted, Document, Entry, Header, Objects, key_of_document, patch_between
from .reader import Reader, is_recording

_ROOM_FOR_THE_LAST_ENTRIES = 1000


def header_of(path: Path) -> Header | None:
    """`None` if the file is new or empty. Raises `ScenarioError` if it cannot be appended to."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return None
    if not is_recording(path):
        raise refuse("", f"{path} exists and is not a recording. Name another file.")
    with path.open("rb") as file:
        if file.read(1) == b"\x1f":
            raise refuse("", f"{path} is gzipped, so it cannot be appended to. Unpack it, or name another file.")
    return Reader(path).header


class Writer:
    """Its methods raise `ScenarioError` and `OSError`. Only its owner can read a new file."""

    def __init__(self, path: Path, header: Header) -> None:
        """`header` is for a file that is new."""
        self.objects, self._time = Objects(), 0
        self._file = os.fdopen(os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600), "a+b")
        try:
            self._lock(path)
            if self._file.seek(0, os.SEEK_END):
                self._resume(path)
            else:
                self._file.write(msgspec.json.encode(header) + b"\n")
            self.flush()
        except BaseException:
            self._file.close()
            raise
        self._size = self._file.tell()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def _lock(self, path: Path) -> None:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise refuse("", f"Another watch is writing to {path}. Stop it, or name another file.") from None

    def _resume(self, path: Path) -> None:
        for entry in Reader(path).new_entries():
            self._time = entry.t
            if isinstance(entry, Changed | Deleted):
                self.objects.apply(entry)
        self._file.seek(-1, os.SEEK_END)
        if self._file.read(1) != b"\n":
            self._file.write(TORN + b"\n")

    def write(self, entry: Entry) -> None:
        entry.t = self._time = max(entry.t, self._time)
        line = msgspec.json.encode(entry) + b"\n"
        if self._size + len(line) + _ROOM_FOR_THE_LAST_ENTRIES > MAX_RECORDING_BYTES:
            limit = f"{MAX_RECORDING_BYTES / 2**30:g} GiB"
            raise refuse("", f"The recording has reached its limit of {limit}. Watch into a new file. {TO_RAISE}")
        if isinstance(entry, Changed | Deleted):
            self.objects.apply(entry)
        self._size += self._file.write(line)

    def put(self, time: int, document: Document) -> None:
        """Writes what has changed, if anything has. Another object of the same name replaces the old one."""
        old = self.objects[key := key_of_document(document)]
        if old and old.get("metadata", {}).get("uid") != document["metadata"].get("uid"):
            self.write(Deleted(time, key))
            old = {}
        if patch := patch_between(old, document):
            self.write(Changed(time, key, patch))

    def flush(self) -> None:
        self._file.flush()
