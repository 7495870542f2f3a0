"""Tables as CSV that is safe to open in a spreadsheet. Every CSV that the product gives is written here."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

# A spreadsheet may skip leading blanks, and one set to split at semicolons or tabs starts a cell after each of them.
_FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")


class Sheet(NamedTuple):
    """A table of plain values."""

    header: Sequence[object]
    rows: Iterable[Sequence[object]]


def csv_text(header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    """Text that could be read as a formula gets an apostrophe in front. None and NaN are empty cells."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def csv_file(text: str) -> bytes:
    """Excel reads a CSV as UTF-8 only if it starts with a byte order mark."""
    return text.encode("utf-8-sig")


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return None if math.isnan(value) else int(value) if value.is_integer() else float(value)
    if value is None or isinstance(value, int):
        return value
    text = str(value)
    return text if _NUMBER.fullmatch(text) else _FORMULA_START.sub(r"\1'", text)
