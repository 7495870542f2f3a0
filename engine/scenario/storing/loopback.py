"""Which addresses lead only to the machine that uses them."""

from ipaddress import ip_address

EVERY_ADDRESS = ("0.0.0.0", "::")
"""A server on one of these listens on all of its machine's addresses. In a link they mean the reader's own machine."""


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return f".{host.lower()}".endswith(".localhost")
