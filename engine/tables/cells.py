"""A table with its columns chosen: each cell read as its field needs, or refused by line and header."""

import re
import shlex
import unicodedata
from collections.abc import Callable, Mapping
from decimal import Decimal
from itertools import islice
from typing import TypeVar

from ..formats import Report, Value
from ..formats.values import Source, refuse_file
from ..notation.durations import parse_duration
from ..notation.errors import ScenarioError, quote, suggest
from ..notation.limits import MAX_ENTRIES, TO_RAISE
from ..notation.quantities import parse_quantity
from . import columns as known
from .columns import DATE_ORDERS, MOMENTS, NOT_RESOURCES, SECONDS, Column, size_of, unit_named, units_of, with_unit
from .dates import Dates, seconds_since_1970
from .headers import plain
from .numbers import Numbers
from .sacct import Sacct
from .sacct_columns import is_list, is_sacct
from .table import Row, Table

_T = TypeVar("_T")
_NOTHING = {"", "-", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "unknown", "\\n"}
_CLOCK = re.compile(r"(?:(\d{1,5})(?:-| days?,? ))?(\d{1,7}):([0-5]\d)(?::([0-5]\d(?:[.,]\d{1,9})?))?")
_COMPACT_DATE = re.compile(r"20\d\d[01]\d[0-3]\d[0-2]\d[0-5]\d(?:[0-5]\d)?")
"""As 20250314090500. No count of seconds is that large."""
_LATEST_SECOND = 10**11
_ROWS_FOR_A_SLURM_JOB = 4
"""Most have three steps."""


class Cells:
    def __init__(self, table: Table, chosen: Mapping[str, Column], report: Report) -> None:
        self.table = table
        self.columns = _complete(table, chosen)
        self._position = {field: self._find(field, column) for field, column in self.columns.items()}
        headers = table.header.cells
        self.columns = {field: Column(headers[at], self.columns[field].unit) for field, at in self._position.items()}
        self.sacct = Sacct(table, self.columns, report) if is_sacct(headers) else None
        most = MAX_ENTRIES * (_ROWS_FOR_A_SLURM_JOB if self.sacct else 1)
        self.rows = list(islice(table.rows(report), most + 1))
        if len(self.rows) > most:
            message = f"The table has over {most:,} rows. Import a part of it. {TO_RAISE}"
            raise refuse_file(table.file, message, self.rows[-1].line)
        if not self.rows:
            raise refuse_file(table.file, "The table has a header but no rows. Check its source.", table.header.line)
        self._refuse_row_of_units(self.rows[0])
        if self.sacct:
            self.rows = self.sacct.jobs(self.rows)
            self._position = {field: at for at, field in enumerate(self.columns, -len(self.columns))}
        figures = [at for field, at in self._position.items() if field not in ("name", "queue")]
        self._numbers = Numbers.of((row.cells[at] for row in self.rows for at in figures), table.separator)
        order = next((column.unit for column in self.columns.values() if column.unit in DATE_ORDERS), "")
        moments = [at for field, at in self._position.items() if field in MOMENTS]
        self._dates = Dates(order) if order else Dates.of(row.cells[at] for row in self.rows for at in moments)
        self._resources = [field for field in self.columns if field not in NOT_RESOURCES]
        self._moment_form = ""
        self.empty_amounts: list[str] = []

    def _refuse_row_of_units(self, row: Row) -> None:
        for field, at in self._position.items():
            if unit_named(field, row.cells[at].strip("()[]")):
                example = f"{self.columns[field].header} ({row.cells[at].strip('()[]')})"
                message = f"This row holds units. Remove it, and write each in its header, as in {quote(example)}."
                raise self.refuse(row, field, message)

    def also_read(self, header: str) -> str:
        """Makes a field of a further column, which is not a resource. Gives the field, or nothing if there is none."""
        position = next((at for at, each in enumerate(self.table.header.cells) if plain(each) == plain(header)), None)
        if position is None or position in self._position.values():
            return ""
        self._position[header], self.columns[header] = position, Column(self.table.header.cells[position])
        return header

    def unread(self) -> list[str]:
        read = self.sacct.headers_read if self.sacct else {column.header for column in self.columns.values()}
        return [each for each in self.table.header.cells if each and each not in read]

    def bare_numbers(self, field: str) -> list[tuple[Row, Decimal]]:
        """Those above 0 that have no unit in their cell."""
        found = ((row, self._read(row, field, self._bare_number)) for row in self.rows)
        return [(row, number) for row, number in found if number is not None and number > 0]

    def origin(self, row: Row) -> Value:
        line = row.line
        return Value(None, Source(self.table.file, lambda _: line))

    def refuse(self, row: Row, field: str, message: str) -> ScenarioError:
        return refuse_file(self.table.file, message, row.line, self.columns[field].header)

    def text(self, row: Row, field: str) -> str:
        cell = row.cells[self._position[field]] if field in self._position else ""
        return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell

    def integer(self, row: Row, field: str, default: int) -> int:
        return default if (number := self._read(row, field, self._integer)) is None else number

    def amount(self, row: Row, field: str) -> float | None:
        return self._read(row, field, self._amount)

    def resources(self, row: Row) -> dict[str, float]:
        amounts = {field: self.amount(row, field) for field in self._resources}
        if None in amounts.values():
            self.empty_amounts.append(f"line {row.line}")
        return {field: amount for field, amount in amounts.items() if amount}

    def duration(self, row: Row, field: str) -> float | str | None:
        return self._read(row, field, self._duration)

    def moment(self, row: Row, field: str) -> float | None:
        """Seconds, since 1970 if it is a date."""
        return self._read(row, field, self._moment)

    def _read(self, row: Row, field: str, parse: Callable[[str, str], _T]) -> _T | None:
        cell = unicodedata.normalize("NFKC", self.text(row, field))
        try:
            return None if cell.lower() in _NOTHING else parse(cell, field)
        except ValueError as error:
            raise self.refuse(row, field, str(error)) from None

    def _bare_number(self, cell: str, field: str) -> Decimal | None:
        if field in MOMENTS and (":" in cell or _COMPACT_DATE.fullmatch(cell)):
            return None
        number, unit = self._numbers.read(cell) or (None, "")
        return None if unit else number

    def _integer(self, cell: str, field: str) -> int:
        number, unit = self._numbers.read(cell) or (None, "")
        if number is None or unit or number != number.to_integral_value():
            raise ValueError(f"{quote(cell)} is not a whole number. Use digits alone, such as 12.")
        return int(number)

    def _amount(self, cell: str, field: str) -> float:
        number, unit = self._numbers.read(cell) or (None, "")
        if number is None or number < 0:
            return parse_quantity(cell, field)
        if unit == "%":
            return parse_quantity(f"{number / 100:f}", field)
        if unit:
            return parse_quantity(f"{number:f}{unit}", field)
        return parse_quantity(f"{number * size_of(self.columns[field].unit):f}", field)

    def _duration(self, cell: str, field: str) -> float | str:
        unit = self.columns[field].unit
        if cell.lower() in ("forever", "inf", "infinity", "unlimited"):
            return "forever"
        if clock := _CLOCK.fullmatch(cell):
            return _clock_seconds(clock, unit)
        number, own_unit = self._numbers.read(cell) or (None, "")
        if number is None or number < 0:
            return parse_duration(cell)
        return parse_duration(f"{number:f}{own_unit}" if own_unit else float(number * SECONDS.get(unit, 1)))

    def _moment(self, cell: str, field: str) -> float:
        unit = self.columns[field].unit
        if not unit and _COMPACT_DATE.fullmatch(cell):
            cell = f"{cell[:8]}T{cell[8:]}"
        number, own_unit = self._numbers.read(cell) or (None, "")
        if number is not None and not own_unit and unit not in DATE_ORDERS:
            self._require_same_form("a number", cell)
            return _numeric_moment(number, unit, cell)
        if clock := _CLOCK.fullmatch(cell):
            self._require_same_form("a number", cell)
            return _clock_seconds(clock, unit or "h")
        if number is not None and own_unit[:1].isalpha() and not re.search(r"\d{4}|:", own_unit):
            self._require_same_form("a number", cell)
            return parse_duration(cell)
        moment = self._dates.read(cell)
        self._require_same_form("a date with a time zone" if moment.tzinfo else "a date without a time zone", cell)
        return seconds_since_1970(moment)

    def _require_same_form(self, form: str, cell: str) -> None:
        self._moment_form = self._moment_form or form
        if form != self._moment_form:
            raise ValueError(f"{quote(cell)} is {form}, but an earlier time is {self._moment_form}. Use one form.")

    def _find(self, field: str, column: Column) -> int:
        table, headers = self.table, self.table.header.cells
        if column.unit not in units_of(field):
            remedy = suggest(column.unit, units_of(field)[1:])
            raise refuse_file(table.file, f"{column.unit} is not a unit for {field}. {remedy}")
        exact = [at for at, header in enumerate(headers) if header == column.header]
        found = exact or [at for at, header in enumerate(headers) if plain(header) == plain(column.header)]
        if len(found) > 1:
            message = f"{len(found)} columns are called {quote(column.header)}. Rename all but one."
            raise refuse_file(table.file, message, table.header.line)
        if not found:
            start, _, unit = column.header.rpartition(":")
            message = f"The table has no column {quote(column.header)}. {suggest(column.header, filter(None, headers))}"
            if start and plain(start) in map(plain, headers):
                message = f"{quote(unit)} is not a unit for {field}. {suggest(unit, units_of(field)[1:])}"
            raise refuse_file(table.file, message, table.header.line)
        return found[0]


def _complete(table: Table, chosen: Mapping[str, Column]) -> dict[str, Column]:
    headers = table.header.cells
    if not chosen and known.needs_no_help(headers):
        return known.likely_columns(headers)
    if not chosen:
        likely = known.likely_columns(headers) or {"arrival": Column("HEADER"), "runtime": Column("HEADER", "m")}
        flags = " ".join(f"--column {shlex.quote(f'{field}={column}')}" for field, column in likely.items())
        own = ", ".join(filter(None, headers[:40]))
        message = f"Say which column holds which field, for example: {flags}. The table's columns are {own}."
        raise refuse_file(table.file, message, table.header.line)
    taken = {plain(column.header) for column in chosen.values() if not is_list(column.header)}
    certain = {field: each for field, each in known.certain_columns(headers).items() if plain(each.header) not in taken}
    return {field: with_unit(field, column) for field, column in (certain | dict(chosen)).items() if column.header}


def _clock_seconds(clock: re.Match[str], unit: str) -> float:
    days, first, second, third = clock.groups()
    if third is None and not days and unit not in ("h", "m"):
        raise ValueError(f"{quote(clock[0])} could be hours or minutes. Give the column the unit h or m.")
    parts = ("0", first, second) if third is None and not days and unit == "m" else (first, second, third or "0")
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in parts)
    return parse_duration(((int(days or 0) * 24 + hours) * 60 + minutes) * 60 + seconds)


def _numeric_moment(number: Decimal, unit: str, cell: str) -> float:
    seconds = float(number * SECONDS.get(unit, 1))
    if seconds < 0:
        raise ValueError(f"{quote(cell)} is before 0s. Leave the cell empty if the time is not known.")
    if seconds > _LATEST_SECOND:
        raise ValueError(f"{quote(cell)} is too large for a time in {unit or 's'}. Give the unit: ms, us or ns.")
    return seconds
