"""Job traces and node lists as CSV, and the output of Slurm's sacct."""

from .columns import FIELDS, Column, parse_column, units_of
from .previews import Preview, preview
from .rows import read_tables
from .table import Table, table_in
from .unit_questions import UnitQuestion

__all__ = [
    "FIELDS",
    "TITLE",
    "Column",
    "Preview",
    "Table",
    "UnitQuestion",
    "parse_column",
    "preview",
    "read_tables",
    "table_in",
    "units_of",
]

TITLE = "job traces and node lists as CSV, or from Slurm's sacct"
