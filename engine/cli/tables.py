"""A run or a comparison, printed for people."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, Literal

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ..analysis.comparing import Comparison, Result
from ..analysis.comparing import tables as shared
from ..analysis.findings import Finding
from ..notation.durations import format_clock, format_duration
from ..notation.phrases import counted, uncapitalised
from ..notation.quantities import describe_resources
from ..run import Run
from ..scenario.imported.caveats import caveats
from ..scenario.model.figures import FIGURES, KINDS_OF_UNDONE
from ..scenario.model.pods import ZONE
from .common import printable

_MOST_JOBS = 30
_MOST_ROWS = 120
_STYLES = {"better": "green", "worse": "red", "": ""}
_ALWAYS_SHOWN = ("running", "pending", "completed", "preempted", "ready", "booting", "launched", "terminated")


new_table = partial(Table, box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)


class Printer(Console):
    """Prints users' text as plain text: without markup, emoji or control codes."""

    def __init__(self, width_in_a_file: int = 120) -> None:
        super().__init__(markup=False, emoji=False, highlight=False)
        if not self.is_terminal:
            self.width = max(self.width, width_in_a_file)

    def say(self, *lines: str, style: str = "") -> None:
        for line in lines:
            self.print(printable(line), style=style)

    def paragraphs(self, paragraphs: Iterable[str], style: str = "") -> None:
        for paragraph in paragraphs:
            self.say("", paragraph, style=style)

    def heading(self, text: str) -> None:
        self.paragraphs([text], "bold")


def _nodes_table(nodes: Iterable[dict[str, Any]]) -> Table:
    table = new_table("Node", "Pool", "Zone", "Runs")
    for node in nodes:
        runs = ", ".join(f"{count} of {job}" for job, count in node["jobs"].items())
        table.add_row(*map(printable, (node["name"], node["pool"] or "", node["labels"].get(ZONE, ""), runs)))
    return table


def print_run(run: Run, snapshots: Sequence[dict[str, Any]], events: Iterable[str], *, every_figure: bool) -> None:
    out, result = Printer(), Result.of(run)
    out.say(run.scenario.name, style="bold")
    if run.scenario.question:
        out.say(run.scenario.question)
    if lines := "\n".join(map(printable, events)):
        out.out(f"\n{lines}")
    for snapshot in snapshots:
        out.heading(f"At {format_duration(snapshot['time'])} (cost so far ${snapshot['cost']:,.2f})")
        jobs = dict(islice(snapshot["jobs"].items(), _MOST_JOBS))
        groups = {"Namespace": snapshot["namespaces"]} if "namespaces" in snapshot else {"Queue": snapshot["queues"]}
        for noun, rows in {"Pool": snapshot["pools"], **groups, "Job": jobs}.items():
            if rows:
                out.print(_table(noun, rows))
        if more := len(snapshot["jobs"]) - len(jobs):
            out.say(f"  and {more:,} more jobs, which --json lists")
        if nodes := snapshot.get("nodes"):
            out.print(_nodes_table(nodes))
    if every_figure:
        alone = Comparison([result])
        _print_tables(out, shared.figure_tables(alone, alone.main_resource()))
    else:
        out.heading(f"The whole run ({format_duration(run.duration)})")
        out.print(_summary(result.figures, run.scenario.placement.ask_noun))
    _print_findings(out, "Findings", result.findings)
    out.paragraphs(caveats(run.scenario))


def print_comparison(comparison: Comparison) -> None:
    out, settings = Printer(), shared.settings_table(comparison)
    out.say(*(entry.label for entry in comparison.entries), style="bold")
    if not settings.rows:
        out.say("", "No setting differs.")
    figures = shared.figure_tables(comparison, comparison.main_resource())
    _print_tables(out, [settings, *figures] if settings.rows else figures)
    for entry in comparison.entries:
        _print_findings(out, f"Findings of {entry.letter}", entry.result.findings)
    out.paragraphs([*comparison.notes(), *comparison.caveats()])


def _print_findings(out: Printer, title: str, findings: list[Finding]) -> None:
    out.heading(title if findings else f"{title}: none")
    table = Table.grid(Column(justify="right", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for finding in findings:
        table.add_row(finding.moment, Text.assemble((printable(finding.title), "bold"), ". ", printable(finding.text)))
    if findings:
        out.print(table)


def _print_tables(out: Printer, tables: Iterable[shared.Table]) -> None:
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


def _cell(cell: shared.Cell, *, stacked: bool) -> Text:
    parts = [
        (cell.text, "bold" if cell.differs else ""),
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
    table = new_table(caption=" ")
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


def _hours(by_resource: dict[str, float]) -> str:
    figures = {replace(FIGURES["resource_hours"], resource=name): hours for name, hours in by_resource.items()}
    return ", ".join(f"{figure.spell(hours)} {uncapitalised(figure.title)}" for figure, hours in figures.items())


def _summary(summary: dict[str, Any], ask_noun: str) -> Table:
    outcomes = ("completed", "running", "pending", "preempted", "evicted", "cancelled", "rejected", "restarted")
    table = Table.grid(padding=(0, 2))
    spelt = {name: FIGURES[name].spell(summary[name]) for name in ("cost", "idle_cost", "utilisation")}
    waits = [f"{name} {format_clock(summary[f'wait_{name}'])}" for name in ("mean", "p95", "max")]
    table.add_row("Cost", f"{spelt['cost']}, of which {spelt['idle_cost']} idle; utilisation {spelt['utilisation']}")
    for title, names in {f"{ask_noun.capitalize()}s": outcomes, "Not done": KINDS_OF_UNDONE}.items():
        table.add_row(title, ", ".join(f"{summary[name]:,} {name}" for name in names if summary[name]) or "none")
    table.add_row("Wait", ", ".join(waits))
    table.add_row("Resource-hours", _hours(summary["resource_hours"]) or "none")
    if lost := {name: amount for name, amount in summary["lost_hours"].items() if amount}:
        table.add_row("Of those, lost", _hours(lost))
    if summary["restarts"]:
        table.add_row("Restarts", counted(summary["restarts"], "application"))
    return table
