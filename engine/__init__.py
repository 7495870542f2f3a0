"""Scalescope, for notebooks and scripts. The names in `__all__` are its whole public interface.

    run = simulate("gpu-preemption")
    run.table("asks")
    run.why(queue="root.a", at="2m")

docs/python.md describes it.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Run",
    "Scenario",
    "ScenarioError",
    "backtest",
    "compare",
    "dump_scenario",
    "export",
    "import_files",
    "load_scenario",
    "parse_scenario",
    "preset_names",
    "simulate",
    "sweep",
    "with_settings",
]

_MODULES = {
    "ScenarioError": "notation.errors",
    "Scenario": "scenario.model.scenario",
    **dict.fromkeys(["Run", "simulate"], "python.run"),
    **dict.fromkeys(["dump_scenario", "load_scenario", "parse_scenario", "with_settings"], "python.scenarios"),
    "preset_names": "scenario.storing.files",
}
"""Each of the other names has a module of its own in `python`."""

if TYPE_CHECKING:
    from .notation.errors import ScenarioError
    from .python.backtest import backtest
    from .python.compare import compare
    from .python.export import export
    from .python.import_files import import_files
    from .python.run import Run, simulate
    from .python.scenarios import dump_scenario, load_scenario, parse_scenario, with_settings
    from .python.sweep import sweep
    from .scenario.model.scenario import Scenario
    from .scenario.storing.files import preset_names
else:

    def __getattr__(name: str) -> object:
        """Each is loaded on first use: some need pandas and Plotly, and a command sets its process up first."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_MODULES.get(name, f'python.{name}')}", __name__), name)

    def __dir__() -> list[str]:
        return __all__
