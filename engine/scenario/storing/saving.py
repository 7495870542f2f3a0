"""Saves a scenario as a preset of one's own."""

import errno
import json
import os
import re
import threading
import unicodedata
from pathlib import Path

from ...notation.errors import refuse
from ..checks.validation import to_data
from ..model.scenario import Scenario
from .files import dump_scenario, preset_folder, preset_names, saved_presets
from .gallery import Card, saved_cards
from .whole_files import write_whole

_LONGEST_STEM = 60
# Two browser sessions that save under one name must not both find it free.
_ONE_AT_A_TIME = threading.Lock()


def download_stem(scenario: Scenario) -> str:
    return file_stem(scenario.name) or "scenario"


def file_stem(name: str) -> str:
    """The name's letters and digits, in any script, joined by dashes. It can hold no part of a path."""
    plain = unicodedata.normalize("NFKC", name).lower()
    kept = "".join(character if unicodedata.category(character)[0] in "LMN" else "-" for character in plain)
    return re.sub("-+", "-", kept).strip("-")[:_LONGEST_STEM].rstrip("-")


def save_preset(scenario: Scenario, replace: bool = False, file: Path | None = None) -> Path:
    """In `file`, which is a saved preset's, or else under the scenario's name.

    Raises `ScenarioError`, or `FileExistsError` with the file as its `filename` if that is there and is to stay.
    """
    if not file_stem(scenario.name):
        raise refuse("", "A name needs a letter or a digit.")
    with _ONE_AT_A_TIME:
        path = file or _file_for(scenario.name)
        if os.path.lexists(path) and not replace:
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), path)
        is_json = path.suffix.lower() == ".json"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, json.dumps(to_data(scenario), indent=2) if is_json else dump_scenario(scenario))
        except OSError as error:
            remedy = "Check that the folder can be written to, or download the scenario."
            raise refuse("", f"{path} could not be saved: {error.strerror}. {remedy}") from None
    return path


def namesake(name: str) -> Card | None:
    """The saved preset that has this title, whatever its file is called."""
    titled = [card for card in saved_cards() if card.title.casefold() == name.casefold()]
    return min(titled, key=lambda card: card.name.lower() != file_stem(name), default=None)


def _file_for(name: str) -> Path:
    stem = file_stem(name)
    if (card := namesake(name)) and card.path:
        return card.path
    if same_stem := [path for known, path in saved_presets().items() if known.lower() == stem]:
        return same_stem[0]
    if stem in preset_names():
        raise refuse("", f"A preset that ships with Scalescope is called {stem}. Choose another name.")
    return preset_folder() / f"{stem}.yaml"
