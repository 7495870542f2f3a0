"""The `presets` command."""

from typing import Annotated

import typer

from ..scenario.files import dump_scenario, load_preset, preset_names
from .common import refusing


def presets(name: Annotated[str | None, typer.Argument(help="Print this preset as a scenario file.")] = None) -> None:
    """List the presets, or print one to start a scenario of your own from."""
    if name is None:
        for each in preset_names():
            typer.echo(f"{each:<16}{load_preset(each).question}")
        return
    with refusing(name):
        typer.echo(dump_scenario(load_preset(name)), nl=False)
