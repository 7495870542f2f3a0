"""The `dashboard` command."""

import os
import socket
import sys
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated

import psutil
import typer

from ..live.reader import Reader
from ..live.serving import TO_NETWORK, app_arguments
from ..live.shipped import file_or_shipped
from ..notation.limits import MAX_IMPORT_BYTES, MAX_UPLOAD_BYTES
from ..scenario.storing.files import FOLDER_VARIABLE, SAVING_VARIABLE
from ..scenario.storing.loopback import EVERY_ADDRESS, is_loopback
from .common import refused, refusing

_APP = Path(__file__).resolve().parents[2] / "app.py"
_USUAL_PORT = 8501
LOOPBACK = "127.0.0.1"


Address = Annotated[
    str, typer.Option(help="The address to listen on. 0.0.0.0 serves everybody who can reach this machine.")
]
Port = Annotated[
    int | None, typer.Option(min=1, max=65535, help="Default: 8501, or for this machine alone the next free one.")
]
Browser = Annotated[bool, typer.Option(help="Open the dashboard in a browser.")]
ToNetwork = Annotated[
    bool,
    typer.Option(TO_NETWORK, help="Show the real cluster to visitors from other machines, who need no sign-in."),
]


def dashboard(
    recording: Annotated[
        str | None, typer.Argument(metavar="[RECORDING]", help="A recording to open, which may still be growing.")
    ] = None,
    address: Address = LOOPBACK,
    port: Port = None,
    browser: Browser = True,
    to_network: ToNetwork = False,
    presets: Annotated[
        Path | None,
        typer.Option(
            file_okay=False,
            metavar="FOLDER",
            help=f"The folder of saved presets. Default: ${FOLDER_VARIABLE}, or else ~/.scalescope/presets.",
        ),
    ] = None,
    saving: Annotated[
        bool | None,
        typer.Option("--saving/--no-saving", help="Let people save presets. Default: only on a loopback address."),
    ] = None,
) -> None:
    """Open the dashboard, or serve it to a team or a class."""
    if presets:
        os.environ[FOLDER_VARIABLE] = str(presets)
    if saving is not None:
        os.environ[SAVING_VARIABLE] = "on" if saving else "off"
    arguments = []
    if recording is not None:
        check_address(address, to_network)
        path = file_or_shipped(Path(recording))
        with refusing(recording):
            Reader(path)
        arguments = app_arguments(path, to_network)
    os.execv(sys.executable, server_command(address, port, browser, arguments))


def check_address(address: str, to_network: bool) -> None:
    if not (is_loopback(address) or to_network):
        raise refused(
            f"--address {address} would show the cluster's pods, nodes and costs to anybody who can reach this "
            f"machine, with no sign-in. Add {TO_NETWORK} if you mean that."
        )


def server_command(address: str, port: int | None, browser: bool, arguments: list[str]) -> list[str]:
    """Flags override Streamlit's files and environment variables. `arguments` are for the app."""
    # Streamlit takes its other settings from the .streamlit folder beside the app.
    flags = [f"--server.address={address}", f"--server.headless={not browser}", "--browser.gatherUsageStats=false"]
    largest_upload = MAX_IMPORT_BYTES if is_loopback(address) else MAX_UPLOAD_BYTES
    flags += ["--server.fileWatcherType=none", f"--server.maxUploadSize={max(largest_upload // 2**20, 1)}"]
    # Or glibc gives each visitor's thread a heap of its own, and keeps them after the visitors have left.
    os.environ.setdefault("MALLOC_ARENA_MAX", "1")
    if not is_loopback(address):
        port = port or _USUAL_PORT
        _announce(address, port)
        # To write its own welcome, Streamlit would ask an outside host for this machine's address.
        flags.append("--logger.hideWelcomeMessage=true")
    if port:
        flags.append(f"--server.port={port}")
    # -P keeps files in the current folder from being imported in place of the app's own.
    return [sys.executable, "-P", "-m", "streamlit", "run", str(_APP), *flags, "--", *arguments]


def _announce(address: str, port: int) -> None:
    hosts = _own_addresses(with_ipv6=address == "::") if address in EVERY_ADDRESS else {address: ""}
    typer.echo("Scalescope is starting, with no sign-in. Anybody who can reach this machine can open:\n")
    for host, note in hosts.items():
        typer.echo(f"  http://{f'[{host}]' if ':' in host else host}:{port}  {note}".rstrip())
    typer.echo("\nCtrl+C stops it.")


def _own_addresses(with_ipv6: bool) -> dict[str, str]:
    """Read from the network interfaces that are up, so that nothing is sent anywhere."""
    families = (socket.AF_INET, socket.AF_INET6) if with_ipv6 else (socket.AF_INET,)
    up = {name for name, status in psutil.net_if_stats().items() if status.isup}
    found = {
        each.address: f"({name})"
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in up and each.family in families
        if not is_loopback(each.address) and not ip_address(each.address).is_link_local
    }
    return found or {"localhost": "(this machine is on no network)"}
