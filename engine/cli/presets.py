"""The `presets` command."""

from collections.abc import Sequence
from typing import Annotated

import typer

from ..scenario.storing.files import dump_scenario, load_preset, load_scenario, preset_folder, saved_presets
from ..scenario.storing.gallery import Card, saved_cards, shipped_cards
from .common import printable, refusing


def presets(name: Annotated[str | None, typer.Argument(help="Print this preset as a scenario file.")] = None) -> None:
    """List the presets, including those that you saved, or print one as a starting point for your own scenario."""
    if name is not None:
        with refusing(name):
            path = saved_presets().get(name)
            typer.echo(dump_scenario(load_scenario(path) if path else load_preset(name)), nl=False)
        return
    _list(shipped_cards())
    if saved := saved_cards():
        typer.echo(f"\nSaved in {printable(str(preset_folder()))}:")
        _list(saved)


def _list(cards: Sequence[Card]) -> None:
    width = max(len(card.name) for card in cards)
    for card in cards:
        about = f"Cannot be opened: {card.problem}" if card.problem else card.sentence or card.title
        typer.echo(printable(f"{card.name:<{width}}  {about}"))
