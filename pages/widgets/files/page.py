"""Lays out the Files page."""

import streamlit as st

from ..assets import add_styles
from ..navigation import wanted_files_tab
from ..tabs import show_tabs
from .export_tab import export_tab
from .import_tab import import_tab

_TABS = {"Import": import_tab, "Export": export_tab}


def show_files() -> None:
    add_styles("files/page.css")
    if wanted := wanted_files_tab():
        st.session_state["tabs-Files"] = wanted
    with st.container(key="files", gap="xsmall"):
        st.markdown("**Import** your own files, watch your cluster run, tune it, and **export** the result.")
        show_tabs(_TABS, "tabs-Files")
