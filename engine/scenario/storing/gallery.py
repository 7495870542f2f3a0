"""The cards by which the gallery and the `presets` command list presets."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from ...notation.errors import Problem, ScenarioError
from ...registry import Feature, child_system
from ..model.scenario import Scenario
from .files import load_preset, load_scenario, preset_names, saved_presets

TOPICS = ("Queues", "Ray", "Ray inside Kubernetes", "Kubernetes autoscalers", "Historical faults")
_QUEUES, _RAY, _STACK, _NODES, _BUGS = TOPICS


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
    """The file of a saved preset."""

    def load(self) -> Scenario:
        """Raises `ScenarioError`."""
        return load_scenario(self.path) if self.path else load_preset(self.name)


@cache
def shipped_cards() -> tuple[Card, ...]:
    """Without the presets of a system that is not in the registry."""
    cards = []
    for name in preset_names():
        with suppress(ScenarioError):
            cards.append(_card(name, load_preset(name)))
    return tuple(cards)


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
    if scenario.has(Feature.HISTORICAL_BUGS):
        return _BUGS
    if scenario.ray_clusters:
        return _STACK
    if scenario.has(Feature.HEAD_NODE):
        return _RAY
    has_guarantees = scenario.has(Feature.ADMISSION) or any(queue.guaranteed for queue in scenario.scheduler.queues)
    return _QUEUES if has_guarantees or not scenario.has(Feature.AUTOSCALER) else _NODES


def _systems(scenario: Scenario) -> str:
    if scenario.ray_clusters:
        return f"{child_system().title}, {scenario.systems_in_words}"
    if not scenario.has(Feature.AUTOSCALER):
        return (scenario.queue_owner or scenario.placement).title
    comes_with_scheduler = scenario.node_autoscaler.usual_scheduler == scenario.scheduler_kind
    return scenario.autoscaler.title if comes_with_scheduler else scenario.systems_in_words
