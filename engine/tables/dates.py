"""Dates as people and programs write them, without guessing between day and month."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from dateutil import parser

from ..notation.errors import quote

_DAY_AND_MONTH = re.compile(r"(\d{1,2})([./-]) ?(\d{1,2})\2 ?(?:\d{4}|\d{2})(?!\d)")
_NAMED_OFFSET = re.compile(r"\b(?:UTC|GMT) ?(?=[-+]\d)|(?<=[-+]\d{4}) [A-Z]{3,5}$")
_NO_YEAR = datetime(4, 1, 1)
_LONGEST = 60


@dataclass(frozen=True)
class Dates:
    order: str
    """`dmy` or `mdy`; empty if nothing in the table shows which."""

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Dates":
        """The first date that can be read in only one way decides. Only day-first countries write dots."""
        for match in filter(None, map(_DAY_AND_MONTH.match, cells)):
            if int(match[3]) > 12:
                return cls("mdy")
            if int(match[1]) > 12 or match[2] == ".":
                return cls("dmy")
        return cls("")

    def read(self, cell: str) -> datetime:
        """One without a time zone is given without one. Raises `ValueError`."""
        with suppress(ValueError):
            return datetime.fromisoformat(cell)
        if match := _DAY_AND_MONTH.match(cell):
            first, second = int(match[1]), int(match[3])
            if not self.order and first != second:
                raise ValueError(
                    f"{quote(cell)} could have the day or the month first, and no other cell shows which. "
                    "Give the column the unit dmy or mdy."
                )
            if (second if self.order == "dmy" else first) > 12:
                raise ValueError(f"{quote(cell)} is not in the order {self.order}, as other dates are. Use one order.")
        with suppress(parser.ParserError, ArithmeticError):
            text, is_day_first = _NAMED_OFFSET.sub("", cell[:_LONGEST]), bool(match) and self.order == "dmy"
            moment = parser.parse(text, default=_NO_YEAR, dayfirst=is_day_first, tzinfos=_zone)
            if moment.year != _NO_YEAR.year and len(cell) <= _LONGEST:
                return moment
        raise ValueError(f"{quote(cell)} is not a date or a number of seconds. Write it like 2024-03-01 14:30:00.")


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError(f"The time zone {name} has several meanings. Write it as an offset, such as +01:00.")
    return offset


def seconds_since_1970(moment: datetime) -> float:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
