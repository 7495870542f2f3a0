"""Scenarios from whatever a notebook has at hand."""

from collections.abc import Mapping
from datetime import timedelta
from os import PathLike, fspath
from typing import Any, Protocol, runtime_checkable

from ..scenario.checks.validation import from_data
from ..scenario.editing import paths
from ..scenario.model.scenario import Scenario
from ..scenario.storing import files

FilePath = str | PathLike[str]


@runtime_checkable
class HasScenario(Protocol):
    @property
    def scenario(self) -> Scenario: ...


Source = Scenario | FilePath | Mapping[str, Any] | HasScenario
"""A scenario, a file's path, a preset's name, a dict of a file's fields, or a result that has a scenario."""


def load_scenario(source: Source, settings: Mapping[str, object] | None = None) -> Scenario:
    """A scenario from a file, a preset's name or a dict, with `settings` (setting path to value) put in.

    Raises `ScenarioError`.
    """
    if isinstance(source, str | PathLike):
        return files.load_scenario(fspath(source), plain_data(settings))
    if isinstance(source, Mapping):
        data = plain_data(source)
        for path, value in (settings or {}).items():
            paths.assign(data, path, plain_data(value))
        return from_data(data)
    if not isinstance(source, Scenario | HasScenario):
        raise TypeError(f"Give a Scenario, a file's path, a preset's name or a dict, not a {type(source).__name__}.")
    scenario = source if isinstance(source, Scenario) else source.scenario
    return paths.with_settings(scenario, plain_data(settings)) if settings else scenario


def with_settings(scenario: Source, settings: Mapping[str, object]) -> Scenario:
    """A copy with the value at each path replaced; `None` restores the default. Raises `ScenarioError`."""
    return paths.with_settings(load_scenario(scenario), plain_data(settings))


def dump_scenario(scenario: Source) -> str:
    """YAML with defaults left out, which `parse_scenario` reads back to an equal scenario."""
    return files.dump_scenario(load_scenario(scenario))


def plain_data(value: object) -> Any:
    """A copy as a file would hold it. NumPy's and pandas' values become Python's, and a timedelta becomes seconds."""
    if isinstance(value, Mapping):
        return {plain_data(key): plain_data(each) for key, each in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain_data(each) for each in value]
    if isinstance(value, timedelta):
        return value.total_seconds()
    if getattr(getattr(value, "dtype", None), "kind", "") == "m" and hasattr(value, "astype"):
        value = value.astype("timedelta64[us]")  # NumPy gives finer ones as bare integers.
    return plain_data(value.tolist()) if hasattr(value, "tolist") else value
