"""The dashboard's pages, and their addresses."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NoReturn
from urllib.parse import urlencode, urlsplit

import streamlit as st

PAGES = {
    "Simulate": "app.py",
    "Cluster": "pages/cluster.py",
    "Queues": "pages/queues.py",
    "Workload": "pages/workload.py",
    "Compare": "pages/compare.py",
    "Live": "pages/live.py",
    "Lessons": "pages/lessons.py",
    "Files": "pages/files.py",
}
EDITORS = ("Cluster", "Queues", "Workload")
_PATHS = {name: PurePosixPath(script).stem for name, script in PAGES.items() if script != "app.py"}
_FILES_TAB = "wanted-files-tab"


def go_to_files(tab: str) -> NoReturn:
    st.session_state[_FILES_TAB] = tab
    st.switch_page(PAGES["Files"])


def wanted_files_tab() -> str | None:
    """Given once, so that the visitor can then choose another."""
    tab: str | None = st.session_state.pop(_FILES_TAB, None)
    return tab


def page_address(page: str, parameters: Mapping[str, str]) -> str:
    """The page's full address as this browser reaches it, which may be through a proxy and under a base path."""
    here = urlsplit(st.context.url or "http://localhost:8501")
    folder, _, last = here.path.rstrip("/").rpartition("/")
    base = folder if last in _PATHS.values() else here.path.rstrip("/")
    return here._replace(path=f"{base}/{_PATHS.get(page, '')}", query=urlencode(parameters)).geturl()
