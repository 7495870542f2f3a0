"""A run or a comparison, printed for people."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..analysis.comparing import Comparison, Result
from ..analysis.comparing import tables as shared
from ..analysis.findings import Finding
from ..notation.durations import format_clock, format_duration
from ..notation.phrases import counted
from ..notation.quantities import describe_amount, describe_resources
from ..run import Run
from ..scenario.imported.caveats import caveats
from ..scenario.model.figures import FIGURES
from .common import printable

_MOST_JOBS = 30
_MOST_ROWS = 120
_WIDTH_IN_A_FILE = 120
_STYLES = {"better": "green", "worse": "red", "": ""}
_ALWAYS_SHOWN = ("running", "pending", "completed", "preempted", "ready", "booting", "launched", "terminated")


def _console() -> Console:
    """With markup and emoji off, users' names stay text."""
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = max(console.width, _WIDTH_IN_A_FILE)
    return console


def print_run(run: Run, snapshots: Sequence[dict[str, Any]], events: Iterable[str], *, every_figure: bool) -> None:
    console, result = _console(), Result.of(run)
    console.print(printable(run.scenario.name), style="bold")
    if run.scenario.question:
        console.print(printable(run.scenario.question))
    if lines := "\n".join(map(printable, events)):
        console.out(f"\n{lines}")
    for snapshot in snapshots:
        console.print(f"\nAt {format_duration(snapshot['time'])} (cost so far ${snapshot['cost']:,.2f})", style="bold")
        jobs = list(snapshot["jobs"].items())
        for noun, rows in (
            ("Pool", snapshot["pools"]),
            ("Queue", snapshot["queues"]),
            ("Job", dict(jobs[:_MOST_JOBS])),
        ):
            if rows:
                console.print(_table(noun, rows))
        if len(jobs) > _MOST_JOBS:
            console.print(f"  and {len(jobs) - _MOST_JOBS:,} more jobs, which --json lists")
    if every_figure:
        alone = Comparison([result])
        _print_tables(console, shared.figure_tables(alone, alone.main_resource()))
    else:
        console.print(f"\nThe whole run ({format_duration(run.duration)})", style="bold")
        console.print(_summary(result.figures))
    _print_findings(console, "Findings", result.findings)
    for sentence in caveats(run.scenario):
        console.print(f"\n{printable(sentence)}")


def print_comparison(comparison: Comparison) -> None:
    console, settings = _console(), shared.settings_table(comparison)
    for entry in comparison.entries:
        console.print(printable(entry.label), style="bold")
    if not settings.rows:
        console.print("\nNo setting differs.")
    figures = shared.figure_tables(comparison, comparison.main_resource())
    _print_tables(console, [settings, *figures] if settings.rows else figures)
    for entry in comparison.entries:
        _print_findings(console, f"Findings of {entry.letter}", entry.result.findings)
    for sentence in [*comparison.notes(), *comparison.caveats()]:
        console.print(f"\n{printable(sentence)}")


def _print_findings(console: Console, title: str, findings: list[Finding]) -> None:
    console.print(f"\n{title}" if findings else f"\n{title}: none", style="bold")
    table = Table.grid(padding=(0, 2))
    table.add_column(justify="right", no_wrap=True)
    table.add_column(overflow="fold")
    for finding in findings:
        table.add_row(finding.moment, Text.assemble((printable(finding.title), "bold"), ". ", printable(finding.text)))
    if findings:
        console.print(table)


def _print_tables(console: Console, tables: Iterable[shared.Table]) -> None:
    for each in tables:
        console.print(f"\n{each.title}", style="bold")
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)
        for number, cell in enumerate(each.header):
            justify: Literal["left", "right"] = "right" if number and each.numeric else "left"
            whole_names = each.grouped_by == "queue" and not number
            table.add_column(printable(cell.letter or cell.text), justify=justify, overflow="fold", no_wrap=whole_names)
        group = ""
        for row in each.rows[:_MOST_ROWS]:
            first, *rest = row.cells
            name = first.text if each.numeric else str(first.value)
            if each.grouped_by == "queue":
                name = f"{first.letter} {row.group}".strip()
            if row.group != group and (first.text or first.letter):
                table.add_section()
            table.add_row(printable(name), *(_cell(cell, stacked=each.grouped_by == "queue") for cell in rest))
            group = row.group
        console.print(table)
        if len(each.rows) > _MOST_ROWS:
            console.print(f"  and {len(each.rows) - _MOST_ROWS:,} more rows, which --json lists")


def _cell(cell: shared.Cell, *, stacked: bool) -> Text:
    parts = [
        (cell.text, "bold" * cell.differs),
        (cell.change, _STYLES[cell.verdict]),
        (cell.remark and f"[{cell.remark}]", "dim"),
    ]
    return Text("\n" if stacked else "  ").join(Text(printable(text), style) for text, style in parts if text)


def _table(noun: str, rows: dict[str, dict[str, Any]]) -> Table:
    first = next(iter(rows.values()))
    counts = [
        figure
        for figure, value in first.items()
        if isinstance(value, int) and (figure in _ALWAYS_SHOWN or any(row[figure] for row in rows.values()))
    ]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True, caption=" ")
    table.add_column(noun, overflow="fold")
    for figure in counts:
        table.add_column(figure.capitalize(), justify="right", no_wrap=True)
    if "allocated" in first:
        table.add_column("Allocated", overflow="fold")
    for name, row in rows.items():
        cells = [name, *(f"{row[figure]:,}" for figure in counts)]
        if "allocated" in row:
            held = {resource: amount for resource, amount in row["allocated"].items() if amount}
            cells.append(describe_resources(held) if held else "")
            if row["reported"] != row["allocated"]:
                reported = {resource: amount for resource, amount in row["reported"].items() if amount}
                cells[-1] = f"{cells[-1] or 'nothing'}, but it reports {describe_resources(reported)}"
        table.add_row(*cells)
    return table


def _summary(summary: dict[str, Any]) -> Table:
    outcomes = ("completed", "running", "pending", "preempted", "evicted", "cancelled", "rejected", "restarted")
    hours = [describe_amount(round(amount, 2), name) for name, amount in summary["resource_hours"].items()]
    table = Table.grid(padding=(0, 2))
    spelt = {name: FIGURES[name].spell(summary[name]) for name in ("cost", "idle_cost", "utilisation")}
    undone = [f"{summary[name]:,} {name}" for name in ("rejected", "dropped", "unfinished") if summary[name]]
    waits = [f"{name} {format_clock(summary[f'wait_{name}'])}" for name in ("mean", "p95", "max")]
    table.add_row("Cost", f"{spelt['cost']}, of which {spelt['idle_cost']} idle; utilisation {spelt['utilisation']}")
    table.add_row("Asks", ", ".join(f"{summary[name]:,} {name}" for name in outcomes if summary[name]) or "none")
    table.add_row("Not done", ", ".join(undone) or "none")
    table.add_row("Wait", ", ".join(waits))
    table.add_row("Resource-hours", ", ".join(hours) or "none")
    if lost := {name: round(amount, 2) for name, amount in summary["lost_hours"].items() if amount}:
        table.add_row("Of those, lost", describe_resources(lost))
    if summary["restarts"]:
        table.add_row("Restarts", counted(summary["restarts"], "application"))
    return table
