"""Writing to files and to standard output, with the true cause of any failure."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..notation.errors import refuse
from ..scenario.storing.whole_files import write_whole

_MAKE_ROOM = "Free some space, or write to another disk."
_CHOOSE_A_FOLDER = "Name a file in a folder that exists."
_CHOOSE_A_WRITABLE_PLACE = "Name a file and a folder that you may write to."
_REMEDIES = {
    errno.ENOSPC: _MAKE_ROOM,
    errno.EDQUOT: _MAKE_ROOM,
    errno.EFBIG: "Raise the limit on a file's size (ulimit -f), or write to another disk.",
    errno.ENOENT: _CHOOSE_A_FOLDER,
    errno.ENOTDIR: _CHOOSE_A_FOLDER,
    errno.EISDIR: "Name a file inside that folder.",
    errno.EACCES: _CHOOSE_A_WRITABLE_PLACE,
    errno.EPERM: _CHOOSE_A_WRITABLE_PLACE,
    errno.EROFS: _CHOOSE_A_WRITABLE_PLACE,
    errno.ENAMETOOLONG: "Use a shorter name.",
}


def _failure(target: object, error: OSError) -> str:
    remedy = _REMEDIES.get(error.errno or 0, "Write to another place.")
    return f"{target} could not be written: {error.strerror}. {remedy}"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a failed write to `path` into a `ScenarioError`."""
    try:
        yield
    except OSError as error:
        raise refuse("", _failure(path, error)) from None


def write_file(path: Path, content: str | bytes) -> None:
    """The file ends up whole, or stays as it was. Raises `ScenarioError`."""
    with writing(path):
        if path.exists() and not path.is_file():  # A pipe or a device, such as /dev/stdout, must not be replaced.
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            return
        if path.exists():
            path.open("ab").close()  # A rename alone would replace a file that is read-only.
        write_whole(Path(os.path.realpath(path)), content)


def read_file(path: Path, limit: int) -> bytes:
    """Up to one byte past the limit, which shows that the file is too large. Raises `ScenarioError`."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except IsADirectoryError:
        raise refuse("", f"This is a folder. Name what you want from it, such as {path / '*.yaml'}.") from None
    except OSError as error:
        raise refuse("", f"The file cannot be read: {error.strerror}. Check its name and permissions.") from None


def refuse_another_kind(path: Path, beginning: str, kind: str) -> None:
    """Raises `ScenarioError` if writing to `path` would destroy a file that does not begin as one of this kind does."""
    with writing(path):
        if not path.is_file():
            return
        with path.open("rb") as file:
            found = file.read(len(beginning.encode()))
    if found and found.lower() != beginning.encode().lower():
        raise refuse("", f"{path} exists and is not {kind}. Name another file, or add --force to replace it.")


class StandardOutputError(Exception):
    """Not an `OSError`, so that it is never taken for a failure of one of the command's files."""


class _StandardOutput(io.FileIO):
    has_failed = False

    def write(self, content: Any, /) -> int:
        if self.has_failed:  # Python flushes again at exit, and would print a traceback.
            return len(content)
        try:
            return super().write(content)
        except BrokenPipeError:  # The reader has seen enough, as `head` does. Typer then exits quietly.
            raise
        except OSError as error:
            self.has_failed = True
            raise StandardOutputError(_failure("Standard output", error)) from None


@contextmanager
def checked_standard_output() -> Iterator[None]:
    """Output that goes to a file or a pipe is UTF-8, and raises `StandardOutputError` if any of it is lost."""
    if sys.stdout is None:
        raise StandardOutputError("Standard output is closed. Send it to a file, or to /dev/null.")
    if not sys.stdout.isatty():
        raw = _StandardOutput(sys.stdout.fileno(), "w", closefd=False)
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(raw), "utf-8", "backslashreplace", line_buffering=True)
    try:
        yield
    finally:
        sys.stdout.flush()
