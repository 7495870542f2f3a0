"""Lays out the Files page."""

from pathlib import Path

import streamlit as st

from ..navigation import wanted_files_tab
from ..tabs import show_tabs
from .export_tab import export_tab
from .import_tab import import_tab

_TABS = {"Import": import_tab, "Export": export_tab}


def show_files() -> None:
    st.html(Path(__file__).with_name("page.css"))
    if wanted := wanted_files_tab():
        st.session_state["tabs-Files"] = wanted
    with st.container(key="files", gap="xsmall"):
        st.markdown("**Import** your own files, watch your cluster run, tune it, and **export** the result.")
        show_tabs(_TABS, "tabs-Files")
