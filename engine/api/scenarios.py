"""Opening and saving scenarios, as files and as presets."""

import os
from functools import cache
from pathlib import Path

from ..notation.errors import ScenarioError
from ..scenario.editing.edits import with_values
from ..scenario.editing.new_entries import new_scenario
from ..scenario.model.scenario import Scenario
from ..scenario.storing.files import (
    FOLDER_VARIABLE,
    SAVING_VARIABLE,
    dump_scenario,
    load_scenario,
    parse_scenario,
    preset_folder,
)
from ..scenario.storing.gallery import TOPICS, Card, saved_cards, shipped_cards
from ..scenario.storing.saving import download_stem, namesake, save_preset

__all__ = [
    "SAVING_VARIABLE",
    "Card",
    "Scenario",
    "download_stem",
    "dump_scenario",
    "first_scenario",
    "has_changed_on_disk",
    "may_save",
    "may_see_saved",
    "namesake",
    "new_scenario",
    "parse_scenario",
    "preset_folder",
    "presets_by_topic",
    "save_as",
    "saved_cards",
    "shipped_preset_titled",
    "suggested_name",
]

_FIRST_PRESET = "three-teams"


def _shipped_in_order() -> list[Card]:
    return sorted(shipped_cards(), key=lambda card: card.name != _FIRST_PRESET)


@cache
def first_scenario() -> Scenario:
    """What a new visitor sees."""
    return _shipped_in_order()[0].load()


def presets_by_topic() -> dict[str, list[Card]]:
    shipped = _shipped_in_order()
    return {topic: cards for topic in TOPICS if (cards := [card for card in shipped if card.topic == topic])}


def shipped_preset_titled(title: str) -> Card | None:
    return next((card for card in shipped_cards() if card.title == title), None)


def may_save(is_private: bool) -> bool:
    """Whether a visitor may save presets. A server is private if only its own machine can reach it."""
    choice = os.environ.get(SAVING_VARIABLE)
    return choice.lower() in ("on", "true", "yes", "1") if choice else is_private


def may_see_saved(is_private: bool) -> bool:
    """Serving a class does not show it the presets in the teacher's home folder."""
    return is_private or may_save(is_private) or bool(os.environ.get(FOLDER_VARIABLE))


def suggested_name(scenario: Scenario, source: Card | None) -> str:
    """The name to save it under. `source` is the saved preset that it was opened from."""
    if source:
        is_unnamed = scenario.name == Scenario.model_fields["name"].default
        return source.title if is_unnamed and not source.problem else scenario.name
    return f"{scenario.name} (copy)" if shipped_preset_titled(scenario.name) else scenario.name


def save_as(scenario: Scenario, name: str, question: str, file: Path | None, replace: bool) -> tuple[Scenario, Path]:
    """Returns the renamed scenario and its file. Raises `ScenarioError`, or `FileExistsError` unless `replace`."""
    renamed = with_values(scenario, {("name",): name, ("question",): question})
    return renamed, save_preset(renamed, replace, file)


def has_changed_on_disk(file: Path, as_opened: Scenario) -> bool:
    try:
        return load_scenario(file) != as_opened
    except ScenarioError:
        return file.exists()
