"""The `backtest` command."""

import json
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from ..analysis.backtested import section_fingerprints
from ..live.backtest import running
from ..live.backtest.wording import error_tables, parting_sentence
from ..notation.durations import TICKS_PER_SECOND, format_duration
from ..notation.errors import ScenarioError, refuse
from ..notation.limits import MAX_IMPORT_BYTES
from ..scenario.storing.files import dump_scenario, parse_scenario
from .common import AsJson, Assignments, Force, read_settings, refused, refusing
from .comparison_tables import print_tables
from .import_files import Columns, as_file, read_sources, with_unit_hint
from .output import read_file, refuse_another_kind, write_file
from .printer import Printer

_SAVED = "# Written by scalescope backtest.\n"


def backtest(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="RECORDING [FILE...]",
            help="A recording, sample-recording, or a job trace with start times. Further files configure the model.",
        ),
    ],
    nodes: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Counts of nodes over time: Grafana's CSV, or Prometheus' query_range JSON."),
    ] = None,
    columns: Columns = None,
    assignments: Assignments = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="OUT.yaml", help="Save the scenario, which remembers this backtest."),
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Run what was submitted to a real cluster through the model, and compare that with what really happened."""
    settings = read_settings(assignments)
    if output and not force:
        with refusing("-o"):
            refuse_another_kind(output, _SAVED, "a scenario that backtest wrote")
            _refuse_if_edited(output)
    try:
        recording, files = read_sources(paths, columns or (), "A backtest")
        done = running.backtest(recording, files, settings, as_file(nodes) if nodes else None)
    except ScenarioError as error:
        raise refused(*map(with_unit_hint, error.problems)) from None
    if output:
        with refusing("-o"):
            write_file(output, _SAVED + dump_scenario(done.scenario))
    if as_json:
        typer.echo(json.dumps(done.result.to_data()))
        return
    print_backtest(out := Printer(), done.result)
    out.paragraphs([f"Wrote {output}" if output else "To keep the scenario and its backtest, add -o FILE."])
    if done.result.parting and output:
        moment = format_duration(done.result.parting.time / TICKS_PER_SECOND)
        out.say(f"To see the model where the two part: scalescope run {shlex.quote(str(output))} --at {moment}")


def _refuse_if_edited(path: Path) -> None:
    """A saved scenario is meant to be tuned by hand, and a second backtest would undo that."""
    if not (path.is_file() and (content := read_file(path, MAX_IMPORT_BYTES))):
        return
    with suppress(ScenarioError):
        old = parse_scenario(content)
        if old.backtest and old.backtest.fingerprints == section_fingerprints(old):
            return
    raise refuse("", f"{path} was edited after its backtest. Name another file, or add --force to replace it.")


def print_backtest(out: Printer, result: running.Result) -> None:
    out.say(result.name, result.sentence, style="bold")
    print_tables(out, error_tables(result))
    out.paragraphs([parting_sentence(result)])
    out.paragraphs(result.notes)
