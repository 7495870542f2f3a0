"""Scalescope, for notebooks and scripts. The names in `__all__` are its whole public interface.

    run = simulate("gpu-preemption")
    run.table("asks")
    run.why(queue="root.a", at="2m")

docs/python.md describes it.
"""

from typing import TYPE_CHECKING

from .notation.errors import ScenarioError
from .python import load_function
from .python.run import Run, simulate
from .python.scenarios import dump_scenario, load_scenario, with_settings
from .scenario.model.scenario import Scenario
from .scenario.storing.files import parse_scenario, preset_names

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

if TYPE_CHECKING:
    from .python.backtest import backtest
    from .python.compare import compare
    from .python.export import export
    from .python.import_files import import_files
    from .python.sweep import sweep
else:

    def __getattr__(name: str) -> object:
        """These functions need pandas and Plotly, so each is loaded when it is first used."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return load_function(name)

    def __dir__() -> list[str]:
        return __all__
