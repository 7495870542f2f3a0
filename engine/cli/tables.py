"""A run, printed for people."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from rich.table import Table

from ..analysis.figures import Measurements
from ..analysis.findings import findings_in
from ..analysis.splits import COST_WORDS, WAIT_WORDS, Splits
from ..notation.durations import format_clock, format_duration
from ..notation.phrases import counted, uncapitalised
from ..notation.quantities import describe_resources
from ..run import Run
from ..scenario.imported.caveats import caveats
from ..scenario.model.child_clusters import SECTION
from ..scenario.model.children import children_of
from ..scenario.model.figures import FIGURES, KINDS_OF_UNDONE
from ..scenario.model.pods import ZONE
from ..scenario.model.scenario import Scenario
from ..simulation.ledger import Ledger
from .common import printable
from .printer import Printer, new_table, print_findings

_MOST_JOBS = 30
_MOST_EVENTS_TO_SPLIT = 20_000
"""Past this, reading the log twice more would be a noticeable delay."""
_OUTCOMES = ("completed", "running", "pending", "preempted", "evicted", "cancelled", "rejected", "restarted")
_ALWAYS_SHOWN = ("running", "pending", "completed", "preempted", "ready", "booting", "launched", "terminated")


def _nodes_table(nodes: Iterable[dict[str, Any]]) -> Table:
    table = new_table("Node", "Pool", "Zone", "Runs")
    for node in nodes:
        runs = ", ".join(f"{count} of {job}" for job, count in node["jobs"].items())
        table.add_row(*map(printable, (node["name"], node["pool"] or "", node["labels"].get(ZONE, ""), runs)))
    return table


def print_run(
    out: Printer, run: Run, snapshots: Sequence[dict[str, Any]], events: Iterable[str], *, every_figure: bool
) -> None:
    measured = Measurements(run)
    figures, findings = measured.figures(), findings_in(measured)
    out.say(run.scenario.name, style="bold")
    if run.scenario.question:
        out.say(run.scenario.question)
    if lines := "\n".join(map(printable, events)):
        out.out(f"\n{lines}")
    for snapshot in snapshots:
        out.heading(f"At {format_duration(snapshot['time'])} (cost so far ${snapshot['cost']:,.2f})")
        groups = {"Namespace": snapshot["namespaces"]} if "namespaces" in snapshot else {"Queue": snapshot["queues"]}
        for noun, rows in {"Pool": snapshot["pools"], "Worker group": _worker_groups(snapshot), **groups}.items():
            if rows:
                out.print(_table(noun, rows))
        for noun, jobs in _jobs_by_kind(run.scenario, snapshot["jobs"]).items():
            if jobs:
                out.print(_table(noun, dict(islice(jobs.items(), _MOST_JOBS))))
            if len(jobs) > _MOST_JOBS:
                out.say(f"  and {len(jobs) - _MOST_JOBS:,} more jobs, which --json lists")
        if nodes := snapshot.get("nodes"):
            out.print(_nodes_table(nodes))
    if every_figure:
        from .comparison_tables import print_figures  # Comparisons are slow to load, and a summary needs none.

        print_figures(out, run, figures, findings)
    else:
        out.heading(f"The whole run ({format_duration(run.duration)})")
        out.print(_summary(figures, measured))
    print_findings(out, "Findings", findings)
    out.paragraphs(caveats(run.scenario))


def _worker_groups(snapshot: dict[str, Any]) -> dict[str, dict[str, Any]]:
    clusters = snapshot.get(SECTION, {}).items()
    return {f"{name}/{group}": figures for name, each in clusters for group, figures in each["pools"].items()}


def _jobs_by_kind(scenario: Scenario, jobs: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """By the heading of their table."""
    if not (children := children_of(scenario)):
        return {"Job": jobs}
    tasks = {f"{job.name} in {name}": jobs[job.name] for name, each in children.items() for job in each.scenario.jobs}
    return {"Pods of job": {job.name: jobs[job.name] for job in scenario.jobs}, "Tasks of job": tasks}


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


def _counts(figures: Mapping[str, int], names: Iterable[str]) -> str:
    return ", ".join(f"{figures[name]:,} {name}" for name in names if figures[name]) or "none"


def _outcomes(*ledgers: Ledger) -> str:
    counts = Counter[str]()
    for job in (job for ledger in ledgers for job in ledger.jobs.values()):
        counts.update(job.figures())
    return _counts(counts, _OUTCOMES)


def _parts(amounts: Mapping[str, float], figure: str) -> str:
    spell = FIGURES[figure].spell
    named = {title if title.startswith("Ray") else uncapitalised(title): amount for title, amount in amounts.items()}
    return printable(", ".join(f"{title} {spell(each)}" for title, each in named.items() if spell(each) != spell(0)))


def _summary(summary: dict[str, Any], measured: Measurements) -> Table:
    ledger, run = measured.ledger, measured.run
    table = Table.grid(padding=(0, 2))
    spelt = {name: FIGURES[name].spell(summary[name]) for name in ("cost", "idle_cost", "utilisation")}
    waits = [f"{name} {format_clock(summary[f'wait_{name}'])}" for name in ("mean", "p95", "max")]
    table.add_row("Cost", f"{spelt['cost']}, of which {spelt['idle_cost']} idle; utilisation {spelt['utilisation']}")
    splits = Splits.of(run) if len(run.events) <= _MOST_EVENTS_TO_SPLIT else None
    if splits and splits.cost.total:
        table.add_row(
            "  its parts", _parts({COST_WORDS[part][0]: each for part, each in splits.cost.parts.items()}, "cost")
        )
        if shares := splits.shares():
            table.add_row("  its shares", _parts({title: each.total for title, each in shares.items()}, "cost"))
    table.add_row(f"{run.scenario.placement.ask_noun.capitalize()}s", _outcomes(ledger))
    if ledger.children:
        table.add_row("Tasks", _outcomes(*ledger.children.values()))
    table.add_row("Not done", _counts(summary, KINDS_OF_UNDONE))
    table.add_row("Wait", ", ".join(waits))
    if not splits:
        table.add_row("", "Add --figures to see where the time and the money went.")
    elif splits.wait.total:
        parts = {WAIT_WORDS[part][0]: each for part, each in splits.wait.parts.items()}
        table.add_row("  the mean's parts", _parts(parts, "wait_mean"))
    table.add_row("Resource-hours", _hours(summary["resource_hours"]) or "none")
    if lost := {name: amount for name, amount in summary["lost_hours"].items() if amount}:
        table.add_row("Of those, lost", _hours(lost))
    if summary["restarts"]:
        table.add_row("Restarts", counted(summary["restarts"], "application"))
    return table
