"""Rows of totals, as at the foot of a spreadsheet. They are recognised by their figures, in any language."""

import math
import re
from contextlib import suppress
from itertools import accumulate

from ..formats import Report
from ..notation.errors import ScenarioError
from .cells import Cells
from .columns import MOMENTS, NOT_RESOURCES
from .table import Row

_LABEL = re.compile(
    r"(?:^|\s)(?:(?:sub-?)?tota+l[es]*|sums?|summe|somme|suma|gesamt\w*|ergebnis|合計|合计|总计|итого"
    r"|average|avg|mean|median)(?:[\s:]|$)|^all (?:jobs|nodes)",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")


def without_totals(cells: Cells, report: Report) -> list[Row]:
    """Raises `ScenarioError` for a last row that may be one."""
    rows = cells.rows
    moments = [field for field in MOMENTS if field in cells.columns]
    timeless = _if_unusual([not any(_DIGIT.search(cells.text(row, field)) for field in moments) for row in rows])
    is_named = "name" in cells.columns
    nameless = _if_unusual([not (cells.text(row, "name") if is_named else row.cells[0]) for row in rows])
    nameless = nameless if is_named or cells.table.header.cells[0] in cells.unread() else set()
    labelled = _if_unusual([bool(_LABEL.search(_label(cells, row))) for row in rows])
    if not (suspects := timeless | nameless | labelled):
        return rows
    figures, sums = _Figures(cells, suspects), set()
    for at in sorted(suspects):
        matches = figures.matches(at)
        has_no_identity = at in nameless or at in labelled
        if (at in timeless or not moments) and has_no_identity:
            is_sum = any(matches) or (at in labelled and at in timeless)
        else:  # It could be a job or a node, so one figure that happens to fit is not enough.
            is_sum = len(matches) > 1 and all(matches)
        if is_sum:
            sums.add(at)
            report.skipped("Rows of totals are left out.", f"{cells.table.file} line {rows[at].line}")
        elif at == len(rows) - 1 and at in timeless and at in nameless:
            message = "The last row has no name and no time, like a total. Remove it, or name it if it is a job."
            raise cells.origin(rows[at]).refuse(message)
    return [row for at, row in enumerate(rows) if at not in sums]


def _label(cells: Cells, row: Row) -> str:
    return f"{next(filter(None, row.cells), '')} {cells.text(row, 'name')} {cells.text(row, 'queue')}"


def _if_unusual(flags: list[bool]) -> set[int]:
    """What is true of most rows sets none of them apart."""
    found = {at for at, flag in enumerate(flags) if flag}
    return found if 2 * len(found) <= len(flags) else set()


class _Figures:
    def __init__(self, cells: Cells, suspects: set[int]) -> None:
        fields = [field for field in cells.columns if field in ("runtime", "count") or field not in NOT_RESOURCES]
        self._columns = [[_figure(cells, row, field) for row in cells.rows] for field in fields]
        self._before = [
            [0.0, *accumulate(0 if at in suspects else figure for at, figure in enumerate(column))]
            for column in self._columns
        ]
        self._totals = [math.fsum(column) for column in self._columns]
        ordered = sorted(suspects)
        self._group_start = dict(zip(ordered, [0, *(at + 1 for at in ordered)], strict=False))

    def matches(self, at: int) -> list[bool]:
        """For each figure of the row, whether it is the sum of the group above it or of the whole table."""
        start, found = self._group_start[at], []
        for column, before, total in zip(self._columns, self._before, self._totals, strict=True):
            sums = [before[at] - before[start]] if at - start > 1 else []
            if len(column) > 2:
                sums += [before[-1], total - column[at]]
            if column[at]:
                found.append(any(math.isclose(column[at], each, rel_tol=1e-3) for each in sums))
        return found


def _figure(cells: Cells, row: Row, field: str) -> float:
    """A cell that is not a figure is refused later, if its row stays."""
    with suppress(ScenarioError):
        value = cells.duration(row, field) if field == "runtime" else cells.amount(row, field)
        return value if isinstance(value, int | float) else 0
    return 0
