"""Takes in the files that people drop on a page."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

_WAITING = "dropped-files"


def drop_zone(
    label: str, key: str, take: Callable[[dict[str, bytes]], None], several: bool = True, **options: Any
) -> None:
    """`take` is given the files' contents by name. The zone is then empty again, and ready for the same file."""
    counter = f"{key}-drops"
    widget = f"{key}-{st.session_state.get(counter, 0)}"

    def dropped() -> None:
        if uploaded := st.session_state[widget]:
            st.session_state[counter] = st.session_state.get(counter, 0) + 1
            files: dict[str, bytes] = {}
            for file in uploaded if several else [uploaded]:  # Files from two folders can have one name.
                name = f"{len(files) + 1}-{file.name}" if file.name in files else file.name
                files[name] = file.getvalue()
            take(files)

    st.file_uploader(label, key=widget, on_change=dropped, accept_multiple_files=several, **options)


def hand_over(files: Mapping[str, bytes]) -> None:
    """Leave files for the Files page to import."""
    st.session_state[_WAITING] = dict(files)


def take_over() -> dict[str, bytes]:
    return dict(st.session_state.pop(_WAITING, {}))
