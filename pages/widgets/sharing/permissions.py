"""What a visitor may do with the server's folder of presets."""

import os
from urllib.parse import urlsplit

import streamlit as st

from engine.scenario.storing.loopback import is_loopback
from engine.scenario.storing.preset_folder import FOLDER_VARIABLE, SAVING_VARIABLE


def may_save() -> bool:
    if choice := os.environ.get(SAVING_VARIABLE):
        return choice.lower() in ("on", "true", "yes", "1")
    return _is_private()


def may_see_saved() -> bool:
    """Serving a class does not show it the presets in one's home folder."""
    return may_save() or _is_private() or bool(os.environ.get(FOLDER_VARIABLE))


def _is_private() -> bool:
    """A server on loopback is public too when it is reached through a proxy or by a public name."""
    headers = st.context.headers
    proxied = any(name in headers for name in ("Forwarded", "X-Forwarded-For", "X-Real-Ip"))
    addresses = (f"//{headers.get('Host', 'localhost')}", st.context.url or "//localhost")
    hosts = [st.get_option("server.address"), *(urlsplit(address).hostname for address in addresses)]
    return not proxied and all(is_loopback(host or "") for host in hosts)
