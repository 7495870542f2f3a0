"""A link to copy, or the file to send when a link cannot hold it all."""

from collections.abc import Callable, Mapping
from urllib.parse import urlsplit

import streamlit as st

from engine.api.links import MAX_LINK_CHARACTERS, means_own_machine, packed_parameters

from ..assets import run_script
from ..downloads import download_button
from ..navigation import page_address
from ..text import escape_markdown


def show_link(
    page: str,
    parameters: Mapping[str, object],
    files: Mapping[str, Callable[[], str | bytes]],
    key: str,
    caption: str,
) -> None:
    """A parameter that is text goes in as it is, and any other is packed.

    `files`, by name, are offered in place of a link that would be too large. They are made when they are clicked.
    `caption` is Markdown that says what the link opens.
    """
    address = link_to(page, parameters)
    with st.container(key=f"link-{key}", gap="xsmall"):
        if address is None:
            st.info(f"This is too large for a link. Send the {'files' if len(files) > 1 else 'file'} instead.")
            for name, content in files.items():
                download_button(f"Download {escape_markdown(name)}", name, content, key=f"{key}-{name}", type="primary")
            return
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.code(address, language=None)
            run_script("sharing/copy.js", f"copy-{key}", {"text": address})
        st.caption(caption)
        if means_own_machine(urlsplit(address).hostname or ""):
            st.warning(
                "This link points to localhost, so it only opens on a machine that runs Scalescope, on the same port.",
                icon=":material/computer:",
            )


def link_to(page: str, parameters: Mapping[str, object]) -> str | None:
    """None if the link would be too large to be opened."""
    packed = packed_parameters(parameters)
    address = None if packed is None else page_address(page, packed)
    return address if address and len(address) <= MAX_LINK_CHARACTERS else None
