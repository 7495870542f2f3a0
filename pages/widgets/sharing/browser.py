"""Puts the scripts of this folder on a page."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st


def run_script(name: str, key: str, data: Mapping[str, object], **callbacks: Any) -> None:
    # Registered on each use, since a registration does not outlast the runtime, of which tests make many.
    component = st.components.v2.component(f"scalescope_{name}", js=_source(name), isolate_styles=False)
    component(key=key, data=data, width="content", **callbacks)


@cache
def _source(name: str) -> str:
    return Path(__file__).with_name(f"{name}.js").read_text("utf-8")
