"""Puts the dashboard's own styles and scripts on a page."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from .streamlit_dom import with_selectors

WIDGETS = Path(__file__).parent


@cache
def read_asset(path: str) -> str:
    """The text of a style sheet or script. Its path starts at pages/widgets."""
    return with_selectors((WIDGETS / path).read_text("utf-8"))


def add_styles(*paths: str) -> None:
    st.html(f"<style>{''.join(map(read_asset, paths))}</style>")


def run_script(path: str, key: str, data: Mapping[str, object], **options: Any) -> None:
    """Unless it is given a `width`, it takes no more room than what it draws."""
    # Registered on each use, since a registration does not outlast the runtime, of which tests make many.
    name = f"scalescope_{Path(path).stem}"
    component = st.components.v2.component(name, js=read_asset(path), isolate_styles=False)
    options.setdefault("width", "content")
    component(key=key, data=data, **options)
