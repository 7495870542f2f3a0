"""The figures of a whole run, as plain data. `scenario.model.figures` gives their titles, units and paths."""

from .measurements import Measurements, figures

__all__ = ["Measurements", "figures"]
