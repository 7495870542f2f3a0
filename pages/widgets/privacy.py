"""Whether a visitor is at the server's own machine."""

from urllib.parse import urlsplit

import streamlit as st

from engine.api.links import is_loopback


def is_private() -> bool:
    """A server on loopback is public too when it is reached through a proxy or by a public name."""
    headers = st.context.headers
    proxied = any(name in headers for name in ("Forwarded", "X-Forwarded-For", "X-Real-Ip"))
    addresses = (f"//{headers.get('Host', 'localhost')}", st.context.url or "//localhost")
    hosts = [st.get_option("server.address"), *(urlsplit(address).hostname for address in addresses)]
    return not proxied and all(is_loopback(host or "") for host in hosts)
