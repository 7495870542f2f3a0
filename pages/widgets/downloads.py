"""The button that downloads a file."""

from collections.abc import Callable
from mimetypes import guess_type
from typing import Any

import streamlit as st


def download_button(label: str, name: str, content: str | bytes | Callable[[], str | bytes], **options: Any) -> None:
    """A function is called only on a click. The click does not redraw the page."""
    options.setdefault("icon", ":material/download:")
    kind = guess_type(name)[0] or "application/octet-stream"
    st.download_button(label, content, name, kind, on_click="ignore", **options)
