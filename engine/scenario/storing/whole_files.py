"""Writes a file so that it is never seen, or left, half written."""

import os
import shutil
from pathlib import Path
from uuid import uuid4


def write_whole(path: Path, content: str | bytes) -> None:
    """Write beside `path` and rename, so that a failure leaves the old file as it was. Raises `OSError`.

    Text is written as UTF-8. A symbolic link at `path` is replaced, and never followed.
    """
    unfinished = path.with_name(f".{uuid4().hex}.part")
    try:
        with unfinished.open("xb") as file:
            if path.is_file() and not path.is_symlink():
                shutil.copymode(path, unfinished)
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
