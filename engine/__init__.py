"""Scalescope's engine. The names in `__all__` are its whole public interface; docs/python.md describes them."""

from .notation.errors import ScenarioError
from .run import Run, simulate
from .scenario.editing.paths import with_settings
from .scenario.model.scenario import Scenario
from .scenario.storing.files import dump_scenario, load_scenario, parse_scenario, preset_names

__all__ = [
    "Run",
    "Scenario",
    "ScenarioError",
    "dump_scenario",
    "load_scenario",
    "parse_scenario",
    "preset_names",
    "simulate",
    "with_settings",
]
