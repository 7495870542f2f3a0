"""Numbers without a unit. It is taken from the table where that shows it, and is otherwise asked for."""

from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from ..formats import Report
from ..formats.values import FileProblem
from ..notation.errors import ScenarioError, quote
from .cells import Cells
from .columns import MOMENTS, SECONDS, TIMES, Column, has_own_headers, likely_columns
from .dates import Dates, seconds_since_1970
from .headers import plain
from .table import Row

_UNIX_SECONDS = (9 * 10**8, 4 * 10**9)
"""From 1998 to 2096."""
_SPREADSHEET_DAYS = (36_526, 54_789)
"""The years 2000 to 2049, as a spreadsheet counts them."""
_FEWEST_BYTES = 10 * 2**20
_ROWS_COMPARED = 200


@dataclass(frozen=True)
class UnitQuestion(FileProblem):
    """The command and the page each add how the unit of `field` is given."""

    field: str = ""
    likely_units: tuple[str, ...] = ()


def settle_units(cells: Cells, report: Report) -> None:
    """Raises `ScenarioError` with a `UnitQuestion` for each column that needs a unit."""
    questions = []
    for field in (*TIMES, "memory"):
        column = cells.columns.get(field)
        if column is None or column.unit or not (bare := cells.bare_numbers(field)):
            continue
        if unit := _shown_unit(cells, field, bare):
            cells.columns[field] = Column(column.header, unit)
        elif _is_as_in_a_scenario(cells, field, [number for _, number in bare]):
            sentence = f"Numbers without a unit are {'bytes' if field == 'memory' else 'seconds'}, as in a scenario."
            report.assumed(sentence, column.header)
        else:
            questions.append(_question(cells, field, bare))
    if questions:
        raise ScenarioError(questions)


def _shown_unit(cells: Cells, field: str, bare: list[tuple[Row, Decimal]]) -> str:
    low, high = _UNIX_SECONDS
    if field in MOMENTS and all(low <= number < high for _, number in bare):
        return "s"
    return _unit_that_fits_the_dates(cells, bare[:_ROWS_COMPARED]) if field == "runtime" else ""


def _unit_that_fits_the_dates(cells: Cells, runtimes: list[tuple[Row, Decimal]]) -> str:
    """The one in which runtimes are the time from start to end, whether or not those columns were chosen."""
    headers = cells.table.header.cells
    columns = likely_columns(headers) | cells.columns
    if not {"start", "end"} <= columns.keys():
        return ""
    places = [headers.index(columns[field].header) for field in ("start", "end")]
    dates = Dates.of(row.cells[at] for row in cells.rows for at in places)
    pairs = []
    for row, runtime in runtimes:
        with suppress(ValueError):
            start, end = (seconds_since_1970(dates.read(row.cells[at])) for at in places)
            pairs.append((float(runtime), end - start))
    for unit, size in SECONDS.items():
        fitting = sum(abs(runtime * float(size) - span) < span / 20 for runtime, span in pairs)
        if 2 * fitting > len(pairs):
            return unit
    return ""


def _is_as_in_a_scenario(cells: Cells, field: str, numbers: list[Decimal]) -> bool:
    """A column that is called after its field has that field's unit, unless its numbers speak against it."""
    header = cells.columns[field].header
    if header != field and not (plain(header) == field and has_own_headers(cells.table.header.cells)):
        return False
    return min(numbers) >= _FEWEST_BYTES if field == "memory" else not _could_be_days(field, numbers)


def _could_be_days(field: str, numbers: list[Decimal]) -> bool:
    low, high = _SPREADSHEET_DAYS
    return field in MOMENTS and any(number % 1 for number in numbers) and all(low <= each < high for each in numbers)


def _question(cells: Cells, field: str, bare: list[tuple[Row, Decimal]]) -> UnitQuestion:
    units: tuple[str, ...]
    if field == "memory":
        row = min(bare, key=lambda each: each[1])[0]
        choices, units = "bytes, MB, MiB, GB or GiB", ("GiB", "GB", "MiB", "MB", "KiB", "B")
    elif _could_be_days(field, [number for _, number in bare]):
        row, choices, units = bare[0][0], "seconds, or dates as a spreadsheet counts them, which are days", ("d", "s")
    else:
        row, choices, units = bare[0][0], "seconds, minutes or hours", ("s", "m", "h", "ms")
    message = f"{quote(cells.text(row, field))} has no unit, and the header names none. It could be {choices}."
    header, file = cells.columns[field].header, cells.table.file
    return UnitQuestion(header, message, line=row.line, file=file, field=field, likely_units=units)
