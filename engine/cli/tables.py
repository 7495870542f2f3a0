"""A run, printed for people."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from rich.table import Table

from ..analysis.figures import Measurements
from ..analysis.findings import findings_in
from ..notation.durations import format_clock, format_duration
from ..notation.phrases import counted, uncapitalised
from ..notation.quantities import describe_resources
from ..run import Run
from ..scenario.imported.caveats import caveats
from ..scenario.model.figures import FIGURES, KINDS_OF_UNDONE
from ..scenario.model.pods import ZONE
from .common import printable
from .printer import Printer, new_table, print_findings

_MOST_JOBS = 30
_ALWAYS_SHOWN = ("running", "pending", "completed", "preempted", "ready", "booting", "launched", "terminated")


def _nodes_table(nodes: Iterable[dict[str, Any]]) -> Table:
    table = new_table("Node", "Pool", "Zone", "Runs")
    for node in nodes:
        runs = ", ".join(f"{count} of {job}" for job, count in node["jobs"].items())
        table.add_row(*map(printable, (node["name"], node["pool"] or "", node["labels"].get(ZONE, ""), runs)))
    return table


def print_run(run: Run, snapshots: Sequence[dict[str, Any]], events: Iterable[str], *, every_figure: bool) -> None:
    out, measured = Printer(), Measurements(run)
    figures, findings = measured.figures(), findings_in(measured)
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
        from .comparison_tables import print_figures  # Comparisons are slow to load, and a summary needs none.

        print_figures(out, run, figures, findings)
    else:
        out.heading(f"The whole run ({format_duration(run.duration)})")
        out.print(_summary(figures, run.scenario.placement.ask_noun))
    print_findings(out, "Findings", findings)
    out.paragraphs(caveats(run.scenario))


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
