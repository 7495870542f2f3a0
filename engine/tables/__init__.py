"""Job traces and node lists as CSV, and the output of Slurm's sacct."""

from .columns import FIELDS, Column, parse_column, units_of
from .previews import Preview, preview
from .unit_questions import UnitQuestion

__all__ = ["FIELDS", "Column", "Preview", "UnitQuestion", "parse_column", "preview", "units_of"]
