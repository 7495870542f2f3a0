"""The `import` command."""

import json
import shlex
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import typer

from ..formats import Report
from ..importing.agreement import Agreement
from ..importing.chosen_columns import with_columns
from ..importing.files import File, Imported
from ..importing.files import import_files as merge_files
from ..live.reader import is_recording
from ..live.shipped import file_or_shipped
from ..notation.errors import Problem, ScenarioError, quote, suggest
from ..notation.limits import MAX_IMPORT_BYTES
from ..scenario.checks.validation import AGREEMENT
from ..scenario.editing.paths import with_settings
from ..scenario.imported.stand_ins import stand_in_sentence
from ..scenario.storing.files import dump_scenario
from ..tables import Column, UnitQuestion, parse_column, units_of
from ..tables.checkpoints import lacks_checkpoints, parse_interval, with_checkpoints
from .common import AsJson, Assignments, read_settings, refused, refusing, warn
from .output import read_file

_MOST_PODS = 20

Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="FIELD=HEADER[:UNIT]",
        help="The column of a table that holds a field: name, arrival, start, end, runtime, queue, count, "
        "priority, split, checkpoint or a resource. For example memory=mem_req:MB. FIELD= leaves a field out.",
    ),
]


def import_files(
    paths: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="The files. Each is recognised by its content.")
    ],
    columns: Columns = None,
    tolerated: Annotated[
        list[str] | None,
        typer.Option(
            "--tolerate",
            metavar="POOL",
            help="Give a trace's GPU jobs the tolerations of this GPU pool. It may be repeated.",
        ),
    ] = None,
    checkpoint_every: Annotated[
        str | None,
        typer.Option(metavar="DURATION", help="How often the jobs that span several nodes checkpoint, such as 1h."),
    ] = None,
    at: Annotated[
        str | None,
        typer.Option(
            metavar="TIME",
            help="The moment of a recording to import: the time since it began, such as 10m, or a date and time. "
            "Default: its end.",
        ),
    ] = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Make a scenario from your cluster's files. A report of what was read, assumed and ignored goes to stderr."""
    settings, paths = read_settings(assignments), list(map(file_or_shipped, paths))
    with refusing("--column"):
        chosen = [parse_column(text) for text in columns or ()]
    files, recordings = [], [path for path in paths if is_recording(path)]
    if recordings[1:]:
        raise refused(f"{recordings[1]}: An import takes one recording. Leave this one out.")
    if at is not None and not recordings:
        raise refused("--at: None of the files is a recording. Leave it out.")
    for path in (path for path in paths if path not in recordings):
        with refusing(str(path)):
            files.append(File(str(path), read_file(path, MAX_IMPORT_BYTES)))
    try:
        files = with_columns(files, chosen)
        if recordings:
            imported = _import_recording(recordings[0], at, files, tolerated or ())
        else:
            imported = merge_files(files, tolerated=tolerated or ())
    except ScenarioError as error:
        raise refused(*map(with_unit_hint, error.problems)) from None
    _check_tolerated(tolerated or [], imported)
    scenario = imported.scenario
    if checkpoint_every is not None:
        if not lacks_checkpoints(scenario):
            remedy = "Add --column split=HEADER, or leave it out."
            raise refused(f"--checkpoint-every: No job spans several nodes without checkpoints. {remedy}")
        with refusing("--checkpoint-every"):
            scenario = with_checkpoints(scenario, parse_interval(checkpoint_every))
    with refusing("--set"):
        scenario = with_settings(scenario, settings) if settings else scenario
    _print_report(imported.report, stand_in_sentence(scenario))
    agreement = {AGREEMENT: imported.agreement.to_data()} if imported.agreement else {}
    if imported.agreement:
        _print_agreement(imported.agreement)
    # As bytes, so that the file is UTF-8 whatever the terminal's encoding.
    text = json.dumps(scenario.model_dump(mode="json") | agreement) + "\n" if as_json else dump_scenario(scenario)
    typer.echo(text.encode(), nl=False)


def _import_recording(path: Path, at: str | None, files: list[File], tolerated: Collection[str]) -> Imported:
    from ..live.moments import cluster_at, import_moment  # Other imports need none of this.

    with refusing(str(path)):
        cluster = cluster_at(path, at)
    return import_moment(cluster, files, tolerated)


def with_unit_hint(problem: Problem) -> str:
    if not isinstance(problem, UnitQuestion):
        return str(problem)
    example = shlex.quote(f"{problem.field}={Column(problem.path, problem.likely_units[0])}")
    return f"{problem} Give the unit, as in --column {example}. The units are {', '.join(units_of(problem.field)[1:])}."


def _check_tolerated(names: list[str], imported: Imported) -> None:
    for name in names:
        if name not in imported.tainted_pools:
            remedy = suggest(name, imported.tainted_pools) if imported.tainted_pools else "Leave it out."
            raise refused(f"--tolerate: {quote(name)} is not a GPU pool whose taints shut out a trace's jobs. {remedy}")


def _print_report(report: Report, stand_ins: str) -> None:
    for heading, lines in report.sections().items():
        warn(heading)
        for line in lines:
            warn(f"  - {line}")
    if stand_ins:
        warn(f"Note: {stand_ins}")


def _print_agreement(agreement: Agreement) -> None:
    warn(agreement.sentence)
    for each in agreement.disagreements[:_MOST_PODS]:
        warn(f"  - {each.pod}")
        warn(f"      Kubernetes: {each.kubernetes}")
        warn(f"      Simulation: {each.simulation}")
    if (more := len(agreement.disagreements) - _MOST_PODS) > 0:
        warn(f"  - and {more:,} more, which --json lists.")
