"""The top of a table, for choosing its columns."""

from dataclasses import dataclass
from itertools import islice

from ..formats import Report
from ..formats.file_text import top_of
from .columns import Column, likely_columns, needs_no_help
from .table import table_in
from .type_columns import lists_instance_types

_ROWS = 5


@dataclass(frozen=True)
class Preview:
    headers: list[str]
    rows: list[list[str]]
    columns: dict[str, Column]
    """The likely column of each field that seems to have one."""
    known: bool
    """Whether it can be imported without choosing any."""


def preview(name: str, content: bytes) -> Preview | None:
    """`None` if the file is no trace or node list. Raises `ScenarioError`."""
    if (table := table_in(name, top_of(name, content))) is None:
        return None
    if lists_instance_types(headers := table.header.cells):
        return None
    rows = [row.cells[: len(headers)] for row in islice(table.rows(Report()), _ROWS)]
    return Preview(headers, rows, likely_columns(headers), needs_no_help(headers))
