"""Host ports, written `8080`, `53/UDP` or `10.0.0.1:443`."""

import re
from typing import NamedTuple

from .errors import quote

_PORT = re.compile(r"(?:\[?(?P<address>[0-9a-f.:]+)\]?:)?(?P<number>[0-9]{1,5})(?:/(?P<protocol>tcp|udp|sctp))?", re.I)


class HostPort(NamedTuple):
    number: int
    protocol: str
    address: str | None
    """None for all of the node's addresses."""

    def clashes_with(self, other: "HostPort") -> bool:
        return self[:2] == other[:2] and (self.address == other.address or None in (self.address, other.address))


def parse_host_port(text: str) -> HostPort:
    match = _PORT.fullmatch(text)
    if not match or not 0 < int(match["number"]) < 2**16:
        raise ValueError(f"{quote(text)} is not a port from 1 to 65535. Write it like 8080, 53/UDP or 10.0.0.1:443.")
    address = None if match["address"] == "0.0.0.0" else match["address"]
    return HostPort(int(match["number"]), (match["protocol"] or "TCP").upper(), address)


def check_host_ports(ports: tuple[str, ...]) -> tuple[str, ...]:
    for port in ports:
        parse_host_port(port)
    return ports
