"""Takes in the files that people drop on a page."""

from collections.abc import Callable, Collection
from itertools import count
from pathlib import PurePosixPath
from typing import Any

import streamlit as st

from engine.api.notation import MAX_FILE_BYTES, MAX_IMPORT_BYTES, MAX_UPLOAD_BYTES

from .callbacks import when_edited
from .privacy import is_private


def drop_zone(
    label: str,
    key: str,
    take: Callable[[dict[str, bytes]], None],
    several: bool = True,
    most_bytes: int = MAX_FILE_BYTES,
    **options: Any,
) -> None:
    """`take` is given the files' contents by name. The zone is then empty again, and ready for the same file."""
    counter = f"{key}-drops"
    widget = f"{key}-{st.session_state.get(counter, 0)}"

    def dropped() -> None:
        if uploaded := st.session_state.get(widget):
            st.session_state[counter] = st.session_state.get(counter, 0) + 1
            files: dict[str, bytes] = {}
            for file in uploaded if several else [uploaded]:  # Files from two folders can have one name.
                files[free_name(file.name, files)] = file.getvalue()
            take(files)

    options["max_upload_size"] = max(most_bytes // 2**20, 1)
    st.file_uploader(label, key=widget, on_change=when_edited(dropped), accept_multiple_files=several, **options)


def most_bytes_to_import() -> int:
    return MAX_IMPORT_BYTES if is_private() else MAX_UPLOAD_BYTES


def free_name(name: str, taken: Collection[str]) -> str:
    """`values.yaml`, or else `values-2.yaml`."""
    suffix = PurePosixPath(name).suffix
    numbered = (f"{name.removesuffix(suffix)}-{number}{suffix}" for number in count(2))
    return next(each for each in numbered if each not in taken) if name in taken else name
