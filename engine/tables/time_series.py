"""Readings over time, such as a chart's export from Grafana. Their rows are neither jobs nor nodes."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from ..formats import Report
from ..formats.values import refuse_file
from .columns import MOMENTS, Column, certain_columns, likely_columns, needs_no_help
from .dates import Dates, seconds_since_1970
from .headers import plain
from .table import Row, Table

TIME_HEADER = re.compile(
    r"(?:t|ts|time|timestamp|date|datetime|epoch|period|second|minute|hour|day|week|month)(?:\(?(?:utc|m?s)\)?)?"
)
_DATE = re.compile(r"\d{1,4}([./-])\d\d?\1\d{1,4}(?![\d.])|\d\d?:\d\d|[12]\d{9}(?:\d{3})?$")
_NUMBER = re.compile(r"\d{1,20}(?:\.\d{1,9})?")
_TIMES_COMPARED = 200


def refuse_time_series(table: Table, chosen: Mapping[str, Column]) -> None:
    """Raises `ScenarioError` if the rows have a time, but no length and no name of their own."""
    headers = table.header.cells
    likely = likely_columns(headers)
    columns = {field: each for field, each in (likely | dict(chosen)).items() if each.header}
    places = {plain(header): at for at, header in enumerate(headers)}
    if {"runtime", "end"} & columns.keys() or "arrival" in likely:
        return
    rows = list(table.rows(Report()))
    name = places.get(plain(columns["name"].header)) if "name" in columns else None
    if not rows or (name is not None and len({row.cells[name] for row in rows}) == len(rows)):
        return
    is_time_unread = (certain_columns(headers) | dict(chosen)).keys().isdisjoint(MOMENTS)
    is_time_unread = is_time_unread and bool(chosen or needs_no_help(headers))
    others = {plain(column.header) for field, column in columns.items() if field not in MOMENTS}
    for at, header in enumerate(headers):
        if plain(header) in others or not (TIME_HEADER.fullmatch(plain(header)) or _DATE.match(rows[0].cells[at])):
            continue
        if _is_regular(rows, at) or (is_time_unread and len({row.cells[at] for row in rows}) > 1):
            message = (
                "These rows look like readings over time, which do not say what each job asked for. "
                "A job trace has a row for each job, with its arrival and its runtime or end. "
                "If these are jobs, say which columns hold those. If they are nodes, give each its own name."
            )
            raise refuse_file(table.file, message, table.header.line, header)


def _is_regular(rows: Sequence[Row], at: int) -> bool:
    """Whether most of the times follow each other at one interval."""
    cells = list(dict.fromkeys(row.cells[at] for row in rows))[:_TIMES_COMPARED]
    dates = Dates(Dates.of(cells).order or "mdy")
    try:
        times = sorted(_seconds(cell, dates) for cell in cells)
    except ValueError:
        return False
    gaps = Counter(round(later - earlier) for earlier, later in pairwise(times))
    return len(times) > 2 and 2 * max(gaps.values()) > len(times) - 1


def _seconds(cell: str, dates: Dates) -> float:
    if _NUMBER.fullmatch(cell):
        return float(cell)
    return seconds_since_1970(dates.read(f"2000-01-01 {cell}" if ":" in cell[:3] else cell))
