"""Numbers as spreadsheets of any country write them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from ..notation.errors import quote

_PLAIN = re.compile(r"\d{1,30}")
_NUMBER = re.compile(r"([-+\u2212]?)((?:\d|[.,]\d)[\d.,'\u2019\s]{0,50}?)([eE][-+]?\d{1,2})?\s*([^\d\s.,].*)?")
_SPACING = re.compile(r"(?<=\d)['\u2019\s](?=\d{3}(?!\d))")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_WITH_MARK = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{other}]\d{{2,3}})*[{other}]\d{{3}})(?:[{mark}]\d*)?")
    for mark, other in (".,", ",.")
}


@dataclass(frozen=True)
class Numbers:
    mark: str
    """The decimal mark; empty if nothing in the table shows which it is."""

    @classmethod
    def of(cls, cells: Iterable[str], separator: str) -> "Numbers":
        """The first cell that can be read in only one way decides. If commas separate the cells, it is a point."""
        for cell in cells:
            if not cell.isdecimal() and (match := _NUMBER.fullmatch(cell)):
                digits = _SPACING.sub("", match[2])
                if len(marks := [mark for mark, form in _WITH_MARK.items() if form.fullmatch(digits)]) == 1:
                    return cls(marks[0])
        return cls("." if separator in ",| " else "")

    def read(self, cell: str) -> tuple[Decimal, str] | None:
        """The number and the unit after it, or `None` for other text. Raises `ValueError` if it is ambiguous."""
        if _PLAIN.fullmatch(cell):
            return Decimal(cell), ""
        if not (match := _NUMBER.fullmatch(cell)):
            return None
        sign, digits, exponent, unit = match[1], _SPACING.sub("", match[2]), match[3] or "", match[4] or ""
        if not self.mark and _EITHER.fullmatch(digits):
            raise ValueError(
                f"{quote(cell)} could have a decimal mark or a thousands separator, and no other cell shows which. "
                "Save the table without thousands separators, or with another number of decimals."
            )
        mark = self.mark or "."
        if not _WITH_MARK[mark].fullmatch(digits):
            if any(form.fullmatch(digits) for form in _WITH_MARK.values()):
                raise ValueError(
                    f'{quote(cell)} does not use "{mark}" as its decimal mark, as other cells do. Use one mark.'
                )
            return None
        bare = digits.replace("," if mark == "." else ".", "").replace(mark, ".")
        return Decimal(f"{'' if sign in '+' else '-'}{bare}{exponent}"), unit
