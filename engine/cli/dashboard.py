"""The `dashboard` command."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

_APP = Path(__file__).resolve().parents[2] / "app.py"


def dashboard(
    address: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 8501.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the dashboard in a browser.")] = True,
) -> None:
    """Open the dashboard."""
    # Streamlit takes its other settings from the .streamlit folder beside the app.
    flags = [f"--server.address={address}", f"--server.headless={not browser}", "--browser.gatherUsageStats=false"]
    if port:
        flags.append(f"--server.port={port}")
    # -P keeps files in the current folder from being imported in place of the app's own.
    os.execv(sys.executable, [sys.executable, "-P", "-m", "streamlit", "run", str(_APP), *flags])
