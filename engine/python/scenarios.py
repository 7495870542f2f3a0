"""Scenarios from whatever a notebook has at hand."""

from collections.abc import Mapping
from os import PathLike
from typing import Any, Protocol, runtime_checkable

from ..scenario.checks.validation import from_data
from ..scenario.editing import paths
from ..scenario.model.scenario import Scenario
from ..scenario.storing import files
from .arguments import FilePath, as_dict, as_path, plain_data, wrong_type
from .wording import refusals_in_python

_EXAMPLE = '{"pools[gpu].max": 4}'


@runtime_checkable
class HasScenario(Protocol):
    @property
    def scenario(self) -> Scenario: ...


Source = Scenario | FilePath | Mapping[str, Any] | HasScenario
"""A scenario, a file's path, a preset's name, a dict of a file's fields, or a result that has a scenario."""


@refusals_in_python()
def load_scenario(source: Source, settings: Mapping[str, object] | None = None) -> Scenario:
    """A scenario from a file, a preset's name or a dict, with `settings` (setting path to value) put in.

    Raises `ScenarioError`.
    """
    changes = as_settings(settings)
    if isinstance(source, str | PathLike):
        return files.load_scenario(as_path("source", source), changes)
    if isinstance(source, Mapping):
        data = plain_data(source)
        for path, value in changes.items():
            paths.assign(data, path, value)
        return from_data(data)
    if not isinstance(source, Scenario | HasScenario):
        raise wrong_type("a scenario", "a Scenario, a file's path, a preset's name or a dict", source)
    scenario = source if isinstance(source, Scenario) else source.scenario
    return paths.with_settings(scenario, changes) if changes else scenario


@refusals_in_python()
def parse_scenario(text: str | bytes, settings: Mapping[str, object] | None = None) -> Scenario:
    """Read YAML or JSON, with `settings` (setting path to value) put in first. Raises `ScenarioError`."""
    if not isinstance(text, str | bytes):
        raise TypeError("parse_scenario takes YAML or JSON, as text or bytes. For a path or a dict, use load_scenario.")
    return files.parse_scenario(text, as_settings(settings))


def with_settings(scenario: Source, settings: Mapping[str, object]) -> Scenario:
    """A copy with the value at each path replaced; `None` restores the default. Raises `ScenarioError`."""
    if settings is None:  # A sweep recommends this when nothing meets its target, which must not pass for a change.
        raise wrong_type("settings", f"a dict, such as {_EXAMPLE}", settings)
    return paths.with_settings(load_scenario(scenario), as_settings(settings))


def dump_scenario(scenario: Source) -> str:
    """YAML with defaults left out, which `parse_scenario` reads back to an equal scenario."""
    return files.dump_scenario(load_scenario(scenario))


def as_settings(settings: object) -> dict[str, Any]:
    return as_dict("settings", settings, _EXAMPLE)
