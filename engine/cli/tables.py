"""A run, printed for people."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from ..analysis.wording import counted
from ..run import Run
from ..scenario.durations import format_clock, format_duration
from ..scenario.quantities import describe_amount, describe_resources
from .common import printable

_MOST_JOBS = 30
_ALWAYS_SHOWN = ("running", "pending", "completed", "preempted", "ready", "booting", "launched", "terminated")


def print_run(run: Run, snapshots: Sequence[dict[str, Any]], events: Iterable[str]) -> None:
    # With markup and emoji off, users' names stay text.
    console = Console(markup=False, emoji=False, highlight=False)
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
    console.print(f"\nThe whole run ({format_duration(run.duration)})", style="bold")
    console.print(_summary(run.summary()))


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
    table.add_row("Cost", f"${summary['cost']:,.2f}")
    table.add_row("Asks", ", ".join(f"{summary[name]:,} {name}" for name in outcomes if summary[name]) or "none")
    table.add_row("Wait", f"mean {format_clock(summary['wait_mean'])}, p95 {format_clock(summary['wait_p95'])}")
    table.add_row("Resource-hours", ", ".join(hours) or "none")
    if lost := {name: round(amount, 2) for name, amount in summary["lost_hours"].items() if amount}:
        table.add_row("Of those, lost", describe_resources(lost))
    if summary["restarts"]:
        table.add_row("Restarts", counted(summary["restarts"], "application"))
    return table
