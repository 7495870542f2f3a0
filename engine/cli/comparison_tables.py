"""A comparison, or every figure of one run, printed for people."""

from collections.abc import Iterable
from typing import Any, Literal

from rich.text import Text

from ..analysis.comparing import Comparison, Result
from ..analysis.comparing import tables as shared
from ..analysis.comparing.split_tables import split_tables
from ..analysis.findings import Finding
from ..run import Run
from .common import printable
from .printer import Printer, new_table, print_findings

_MOST_ROWS = 120
_STYLES = {"better": "green", "worse": "red", "": ""}


def print_comparison(out: Printer, comparison: Comparison) -> None:
    settings = shared.settings_table(comparison)
    out.say(*(entry.label for entry in comparison.entries), style="bold")
    if not settings.rows:
        out.say("", "No setting differs.")
    figures = every_table(comparison)
    print_tables(out, [settings, *figures] if settings.rows else figures)
    for entry in comparison.entries:
        print_findings(out, f"Findings of {entry.letter}", entry.result.findings)
    out.paragraphs([*comparison.notes(), *comparison.caveats(), *comparison.backtests()])


def print_figures(out: Printer, run: Run, figures: dict[str, Any], findings: list[Finding]) -> None:
    print_tables(out, every_table(Comparison([Result.with_figures(run, figures, findings)])))


def every_table(comparison: Comparison) -> list[shared.Table]:
    return [*shared.figure_tables(comparison, comparison.main_resource()), *split_tables(comparison)]


def print_tables(out: Printer, tables: Iterable[shared.Table]) -> None:
    for each in tables:
        out.heading(each.title)
        table = new_table()
        for number, cell in enumerate(each.header):
            justify: Literal["left", "right"] = "right" if number and each.numeric else "left"
            whole_names = each.is_by_group and not number
            table.add_column(printable(cell.letter or cell.text), justify=justify, overflow="fold", no_wrap=whole_names)
        group = ""
        for row in each.rows[:_MOST_ROWS]:
            first, *others = row.cells
            name = first.text if each.numeric else str(first.value)
            if each.is_by_group:
                name = f"{first.letter} {row.group}".strip()
            if row.group != group and (first.text or first.letter):
                table.add_section()
            table.add_row(printable(name), *(_cell(cell, stacked=each.is_by_group) for cell in others))
            group = row.group
        out.print(table)
        if len(each.rows) > _MOST_ROWS:
            out.print(f"  and {len(each.rows) - _MOST_ROWS:,} more rows, which --json lists")
        if each.note:
            out.say(each.note, style="dim")


def _cell(cell: shared.Cell, *, stacked: bool) -> Text:
    parts = [
        (cell.text, "bold" if cell.differs else ""),
        (cell.change, _STYLES[cell.verdict]),
        (cell.remark and f"[{cell.remark}]", "dim"),
    ]
    return Text("\n" if stacked else "  ").join(Text(printable(text), style) for text, style in parts if text)
