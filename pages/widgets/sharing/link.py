"""A link to copy, or the file to send when a link cannot hold it all."""

from collections.abc import Callable, Mapping
from urllib.parse import urlsplit

import streamlit as st

from engine.notation.errors import ScenarioError
from engine.scenario.storing.link_tokens import MAX_LINK_CHARACTERS, pack, unpack
from engine.scenario.storing.loopback import EVERY_ADDRESS, is_loopback

from ..assets import run_script
from ..navigation import page_address
from ..text import escape_markdown


def show_link(
    page: str,
    parameters: Mapping[str, object],
    files: Mapping[str, Callable[[], str | bytes]],
    key: str,
    caption: str,
) -> None:
    """A parameter that is text goes in as it is, and any other is packed, for `links.unpack` to read.

    `files`, by name, are offered in place of a link that would be too large. They are made when they are clicked.
    `caption` is Markdown that says what the link opens.
    """
    address = link_to(page, parameters)
    with st.container(key=f"link-{key}", gap="xsmall"):
        if address is None:
            st.info(f"This is too large for a link. Send the {'files' if len(files) > 1 else 'file'} instead.")
            for name, content in files.items():
                label = f"Download {escape_markdown(name)}"
                st.download_button(label, content, name, key=f"{key}-file-{name}", on_click="ignore", type="primary")
            return
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.code(address, language=None)
            run_script("sharing/copy.js", f"copy-{key}", {"text": address})
        st.caption(caption)
        host = urlsplit(address).hostname or ""
        if is_loopback(host) or host in EVERY_ADDRESS:
            st.warning(
                "This link points to localhost, so it only opens on a machine that runs Scalescope, on the same port.",
                icon=":material/computer:",
            )


def link_to(page: str, parameters: Mapping[str, object]) -> str | None:
    """None if the link would be too large to be opened."""
    tokens = {name: pack(value) for name, value in parameters.items() if not isinstance(value, str)}
    address = page_address(page, {name: tokens.get(name, str(value)) for name, value in parameters.items()})
    if len(address) > MAX_LINK_CHARACTERS:
        return None
    try:
        for token in tokens.values():
            unpack(token)
    except ScenarioError:  # What repeats itself can pack into a short token, and still be past the reader's limit.
        return None
    return address
