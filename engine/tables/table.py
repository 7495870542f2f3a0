"""Finding the table in a text file: its separator, its header and its rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from typing import NamedTuple

from ..formats import Report
from ..formats.values import refuse_file
from ..notation.errors import ScenarioError
from .fixed_width import Spans, cells_in, header_cells, spans_under
from .headers import plain
from .sacct_columns import FREE_TEXT, is_sacct

_SEPARATORS = ",;\t|"
_HEAD_LINES = 100
_TITLE_LINES = 10
_HEAD_CHARACTERS = 2**20
_MOST_COLUMNS = 2_000
_YAML_LINE = re.compile(r"\s*(?:-(?:\s|$|--)|[\[\]{}]|[\w\"'./-]+:(?:\s|$))")
_DOCUMENT_START = re.compile(r"\s*(?:\{|\[\s*[\[\]{])|---\s*$")
_FIGURE = re.compile(r"[-+]?\d[\d\s.,:/TZ+-]*")
_JOB_ID = re.compile(r"\d{2,}(?:[_+]\d+)?(?:\.\w+)?")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}[mK]")
_SUM = re.compile(r"(?:grand |sub)?totals?:?|sum:?", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    file: str
    text: str
    separator: str
    header: Row
    spans: Spans = ()
    """Where the columns lie, if they are lined up and not separated."""

    def rows(self, report: Report) -> Iterator[Row]:
        """Those that hold data, each as wide as the header."""
        width, is_ragged = len(self.header.cells), False
        last_line = self.text.count("\n") + 1
        for row, following in pairwise(chain(self._split(), [None])):
            if row is None or row.line <= self.header.line or row.cells == self.header.cells:
                continue
            first, is_alone = next(filter(None, row.cells)), width > 2 and sum(map(bool, row.cells)) == 1
            is_a_job = first in ("sum", "total") and following and all(row.cells[:width])
            if (_SUM.fullmatch(first) and not is_a_job) or not "".join(row.cells).strip("-=+ "):
                report.skipped("Rows that are totals or separator lines are left out.", f"{self.file} line {row.line}")
                continue
            if is_alone and not _FIGURE.fullmatch(first):
                report.skipped("Rows that hold only a remark are left out.", f"{self.file} line {row.line}")
                continue
            if remedy := self._remedy_for_width(row, may_be_cut_off=row.line == last_line and not is_ragged):
                message = f"This row has {len(row.cells)} cells, but the header has {width}. {remedy}"
                raise refuse_file(self.file, message, row.line)
            is_ragged = is_ragged or len(row.cells) < width
            yield Row(row.line, row.cells + [""] * (width - len(row.cells)))

    def _remedy_for_width(self, row: Row, *, may_be_cut_off: bool) -> str:
        width = len(self.header.cells)
        if any(row.cells[width:]) and is_sacct(self.header.cells):
            return "Give sacct a --delimiter that no cell holds, such as a tab, or ask it for fewer columns."
        if any(row.cells[width:]):
            return "Put quotes round cells that hold the separator."
        is_cut_off = may_be_cut_off and len(row.cells) < width
        return "The file seems cut off. Copy it again, or remove the line." if is_cut_off else ""

    def _split(self) -> Iterator[Row]:
        is_quoted = '"' in self.text.split("\n", self.header.line)[self.header.line - 1]
        if not self.spans and (is_quoted or self.separator != "|" or not is_sacct(self.header.cells)):
            return _rows(self.file, self.text, self.separator)
        lines = enumerate(self.text.split("\n"), 1)
        rows = (Row(line, cells_in(text, self.spans) if self.spans else self._unquoted(text)) for line, text in lines)
        return (row for row in rows if any(row.cells))

    def _unquoted(self, line: str) -> list[str]:
        """sacct quotes nothing. Surplus bars belong to the column of free text, if there is only one."""
        cells = line.split("|")
        free = [at for at, header in enumerate(self.header.cells) if plain(header) in FREE_TEXT]
        if len(free) == 1 and (surplus := len(cells) - len(self.header.cells)) > 0:
            whole = slice(free[0], free[0] + surplus + 1)
            cells[whole] = ["|".join(cells[whole])]
        return [cell.strip() for cell in cells]


def table_in(file: str, text: str) -> Table | None:
    """`None` for YAML, JSON and anything else that has no columns."""
    text = _COLOUR_CODE.sub("", text)
    lines = [line for line in text[:_HEAD_CHARACTERS].split("\n") if line.strip()]
    uncommented = list(islice((line for line in lines if not line.lstrip().startswith("#")), _HEAD_LINES))
    if not uncommented or _DOCUMENT_START.match(uncommented[0]):
        return None
    is_keyed = _YAML_LINE.match(uncommented[0])
    if aligned := _fixed_width_table(file, text):
        return aligned
    like_yaml = sum(bool(_YAML_LINE.match(line) or (is_keyed and line[0] == " ")) for line in uncommented)
    if 2 * like_yaml > len(uncommented) or (like_yaml and not any(each in text for each in _SEPARATORS)):
        return None
    head = {each: _head(file, text, each) for each in _SEPARATORS}
    separator = max(_SEPARATORS, key=lambda each: _regularity(head[each]))
    regular, width = _regularity(head[separator])
    if regular < max(2 if is_keyed else 1, len(head[separator]) // 3):
        return None
    header = max(head[separator], key=lambda row: _words(row, width))
    if len(header.cells) > _MOST_COLUMNS:
        raise refuse_file(file, f"The table has over {_MOST_COLUMNS:,} columns. Keep those that matter.", header.line)
    figures = sum(bool(_FIGURE.fullmatch(cell)) for cell in header.cells)
    if 2 * figures >= sum(map(bool, header.cells)) or _JOB_ID.fullmatch(header.cells[0]):
        message = "The table has no header. Add a first row that names the columns, or run sacct without -n."
        raise refuse_file(file, message, head[separator][0].line)
    return Table(file, text, separator, header)


def _fixed_width_table(file: str, text: str) -> Table | None:
    lines = text[:_HEAD_CHARACTERS].split("\n", _TITLE_LINES)[:_TITLE_LINES]
    for number, (line, below) in enumerate(pairwise(lines), 1):
        if 1 < len(spans := spans_under(line, below)) <= _MOST_COLUMNS:
            return Table(file, text, " ", Row(number, header_cells(line, spans)), spans)
    return None


def _head(file: str, text: str, separator: str) -> list[Row]:
    """As far as it can be read with this separator."""
    found: list[Row] = []
    with suppress(ScenarioError):
        found.extend(islice(_rows(file, text[:_HEAD_CHARACTERS], separator), _HEAD_LINES))
    return found


def _regularity(rows: list[Row]) -> tuple[int, int]:
    """How many rows have the most usual number of columns, and that number."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _words(row: Row, usual_width: int) -> int:
    """A header has more cells of words than a title above it, and no fewer than a row below."""
    return len({cell for cell in row.cells[:usual_width] if cell and not _FIGURE.fullmatch(cell)})


def _rows(file: str, text: str, separator: str) -> Iterator[Row]:
    """Without empty ones."""
    reader, line = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), 1
    unclosed = "A quote is never closed. Close it, or remove it."
    try:
        for cells in reader:
            # The reader lets an open quote swallow the rows below it.
            if reader.line_num > line and any(cell.count(separator) > len(cells) for cell in cells if "\n" in cell):
                raise refuse_file(file, unclosed, line)
            if any(stripped := [cell.strip() for cell in cells]):
                yield Row(line, stripped)
            line = reader.line_num + 1
    except csv.Error:
        raise refuse_file(file, unclosed, line) from None
