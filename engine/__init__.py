"""Scalescope's engine. The names in `__all__` are its whole public interface; docs/python.md describes them."""

from .run import Run, simulate
from .scenario.errors import ScenarioError
from .scenario.files import dump_scenario, load_scenario, parse_scenario, preset_names
from .scenario.model import Scenario
from .scenario.paths import with_settings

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
