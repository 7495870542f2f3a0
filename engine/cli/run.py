"""The `run` command."""

import json
from typing import Annotated, Any

import typer

from ..analysis.idle_faults import idle_faults
from ..notation.durations import TICKS_PER_SECOND, format_duration
from ..run import Run, moment, simulate
from .common import AsJson, Assignments, Source, open_scenario, read_settings, refusing, warn, warn_of


def run(
    source: Source,
    at: Annotated[
        list[str] | None,
        typer.Option(metavar="TIME", help="Take a snapshot at this time, such as 5m. Default: the end."),
    ] = None,
    assignments: Assignments = None,
    events: Annotated[bool, typer.Option("--events", help="Also list what happened and why.")] = False,
    figures: Annotated[
        bool,
        typer.Option(
            "--figures",
            help="Print every figure, for each queue too, and where the time and the money went. With --json, add the "
            "findings.",
        ),
    ] = False,
    nodes: Annotated[
        bool, typer.Option("--nodes", help="Add the ready nodes to each snapshot, with their labels and jobs.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Run a scenario, and print snapshots, a summary and the findings."""
    settings = read_settings(assignments)
    with refusing(source):
        scenario = open_scenario(source, settings)
    with refusing("--at"):
        times = [moment(time, scenario) / TICKS_PER_SECOND for time in at or ()]
        result = simulate(scenario, max(times, default=0))
        snapshots = result.snapshots(times or [result.duration])
    for snapshot in snapshots if nodes else ():
        snapshot["nodes"] = result.ready_nodes(snapshot["time"])
    if result.stop_notice:
        warn(f"Note: {result.stop_notice}")
    warn_of(f"Note: {source}", idle_faults(result))
    entries = _feed_entries(result) if events else []
    if as_json:
        output = {"snapshots": snapshots} | (_every_figure(result) if figures else {"summary": result.summary()})
        if events:
            output["events"] = entries
        typer.echo(json.dumps(output))
        return
    from .printer import Printer  # Rich is slow to load, and programs do not need it.
    from .tables import print_run

    lines = [f"{format_duration(entry['time']):>12}  {entry['text']}" for entry in entries]
    print_run(Printer(), result, snapshots, lines, every_figure=figures)


def _feed_entries(run: Run) -> list[dict[str, Any]]:
    from ..analysis.feed import feed

    return [{"time": entry.time / TICKS_PER_SECOND, "kind": entry.kind, "text": entry.text} for entry in feed(run)]


def _every_figure(run: Run) -> dict[str, Any]:
    from ..analysis.comparing import Result  # Most programs want the summary alone, and want it fast.

    result = Result.of(run)
    findings = [finding.to_data() for finding in result.findings]
    return {"summary": result.figures, "splits": result.splits.to_data(), "findings": findings}
