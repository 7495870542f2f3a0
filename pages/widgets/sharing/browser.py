"""Puts the scripts of this folder on a page."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st


def run_script(name: str, key: str, data: dict[str, object], **callbacks: Any) -> Any:
    # Registered on each use, since a registration does not outlast the runtime, of which tests make many.
    component = st.components.v2.component(f"scalescope_{name}", js=_source(name), isolate_styles=False)
    return component(key=key, data=data, width="content", **callbacks)


@cache
def _source(name: str) -> str:
    return Path(__file__).with_name(f"{name}.js").read_text("utf-8")
