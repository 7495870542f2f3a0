"""The figures of a whole run, as plain data. `scenario.model.figures` gives their titles, units and paths."""

from .reading import Reading, figures

__all__ = ["Reading", "figures"]
