"""What a list of presets says of each one."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from ...notation.errors import Problem, ScenarioError
from ...notation.phrases import AUTOSCALER_TITLES, SCHEDULER_TITLES
from ..model.scenario import Scenario
from .files import load_preset, load_scenario, preset_names
from .preset_folder import saved_presets

TOPICS = _QUEUES, _RAY, _NODES, _FAULTS = ("Queues", "Ray", "Kubernetes autoscalers", "Historical faults")


@dataclass(frozen=True)
class Card:
    name: str
    """What the commands call it."""
    title: str
    sentence: str = ""
    systems: str = ""
    topic: str = ""
    problem: Problem | None = None
    """Why it cannot be opened."""
    path: Path | None = None
    """Of a saved preset."""

    def load(self) -> Scenario:
        """Raises `ScenarioError`."""
        return load_scenario(self.path) if self.path else load_preset(self.name)


@cache
def shipped_cards() -> tuple[Card, ...]:
    return tuple(_card(name, load_preset(name)) for name in preset_names())


def saved_cards() -> list[Card]:
    cards = []
    for path in saved_presets().values():
        with suppress(FileNotFoundError):  # It was removed a moment ago.
            status = path.stat()
            cards.append(_saved_card(path, (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)))
    return cards


@lru_cache(maxsize=1024)
def _saved_card(path: Path, _version: object) -> Card:
    try:
        return _card(path.stem, load_scenario(path), path)
    except ScenarioError as error:
        return Card(path.stem, path.name, problem=error.problems[0], path=path)


def _card(name: str, scenario: Scenario, path: Path | None = None) -> Card:
    title = scenario.name if "name" in scenario.model_fields_set else name
    sentence = scenario.question or scenario.description
    return Card(name, title, sentence, _systems(scenario), _topic(scenario), path=path)


def _topic(scenario: Scenario) -> str:
    if scenario.scheduler.bugs:
        return _FAULTS
    if scenario.autoscaler.has_head:
        return _RAY
    has_guarantees = any(queue.guaranteed for queue in scenario.scheduler.queues)
    return _QUEUES if has_guarantees or scenario.autoscaler.kind == "none" else _NODES


def _systems(scenario: Scenario) -> str:
    scheduler, autoscaler = SCHEDULER_TITLES[scenario.scheduler_kind], scenario.autoscaler
    if autoscaler.kind == "ray":
        return f"Ray {autoscaler.version}"
    if autoscaler.kind == "none":
        return scheduler
    return f"{'' if autoscaler.has_head else f'{scheduler} and '}{AUTOSCALER_TITLES[autoscaler.kind]}"
