"""Puts a script that draws little or nothing on a page."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st


def run_script(script: Path, key: str, data: Mapping[str, object], **callbacks: Any) -> None:
    # Registered on each use, since a registration does not outlast the runtime, of which tests make many.
    component = st.components.v2.component(f"scalescope_{script.stem}", js=_source(script), isolate_styles=False)
    component(key=key, data=data, width="content", **callbacks)


@cache
def _source(script: Path) -> str:
    return script.read_text("utf-8")
