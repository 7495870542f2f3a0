"""The `import` command."""

import json
import shlex
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ..importing.chosen_columns import with_columns
from ..importing.files import File, Imported
from ..importing.files import import_files as merge_files
from ..live.reader import is_recording
from ..live.shipped import file_or_shipped
from ..notation.errors import Problem, ScenarioError, quote, refuse, suggest
from ..notation.limits import MAX_IMPORT_BYTES
from ..scenario.checks.validation import AGREEMENT
from ..scenario.editing.paths import with_settings
from ..scenario.imported.stand_ins import stand_in_sentence
from ..scenario.storing.files import dump_scenario
from ..tables import Column, UnitQuestion, parse_column, units_of
from ..tables.checkpoints import lacks_checkpoints, parse_interval, with_checkpoints
from .common import AsJson, Assignments, Force, blaming, read_settings, refused, refusing, warn
from .output import read_file, write_file, writing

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
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT.yaml", help="Default: standard output.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Make a scenario from your cluster's files. A report of what was read, assumed and ignored goes to stderr."""
    settings = read_settings(assignments)
    if output and not force:
        with refusing("-o"), writing(output):
            if output.is_file() and output.stat().st_size:  # Even an earlier import may have been tuned since.
                raise refuse("", f"{output} exists. Name another file, or add --force to replace it.")
    try:
        imported = import_sources(paths, columns or (), tolerated or (), checkpoint_every, at)
    except ScenarioError as error:
        raise refused(*map(with_unit_hint, error.problems)) from None
    with refusing("--set"):
        scenario = with_settings(imported.scenario, settings) if settings else imported.scenario
    for line in report_lines(replace(imported, scenario=scenario)):
        warn(line)
    agreement = {AGREEMENT: imported.agreement.to_data()} if imported.agreement else {}
    text = json.dumps(scenario.model_dump(mode="json") | agreement) + "\n" if as_json else dump_scenario(scenario)
    if not output:
        typer.echo(text.encode(), nl=False)  # As bytes, so that it is UTF-8 whatever the terminal's encoding.
        return
    with refusing("-o"):
        write_file(output, text)
    warn(f"Wrote {output}. Next: scalescope run {shlex.quote(str(output))}, or upload it in the dashboard.")


def import_sources(
    sources: Sequence[Path | File],
    columns: Iterable[str],
    tolerated: Collection[str],
    checkpoint_every: str | None,
    at: str | None,
) -> Imported:
    """Raises `ScenarioError`."""
    recording, files = read_sources(sources, columns, "An import")
    if at is not None and not recording:
        raise refuse("--at", "None of the files is a recording. Leave it out.")
    if recording:
        imported = _import_recording(recording, at, files, tolerated)
    else:
        imported = merge_files(files, tolerated=tolerated)
    _check_tolerated(tolerated, imported)
    if checkpoint_every is None:
        return imported
    with blaming("--checkpoint-every"):
        if not lacks_checkpoints(imported.scenario):
            remedy = "Add --column split=HEADER, or leave it out."
            raise refuse("", f"No job spans several nodes without checkpoints. {remedy}")
        return replace(imported, scenario=with_checkpoints(imported.scenario, parse_interval(checkpoint_every)))


def read_sources(sources: Sequence[Path | File], columns: Iterable[str], work: str) -> tuple[Path | None, list[File]]:
    """The recording among them, and the other files with their columns. Raises `ScenarioError`."""
    with blaming("--column"):
        chosen = [parse_column(text) for text in columns]
    found = [file_or_shipped(each) if isinstance(each, Path) else each for each in sources]
    recordings = [each for each in found if isinstance(each, Path) and is_recording(each)]
    if recordings[1:]:
        raise refuse(str(recordings[1]), f"{work} takes one recording. Leave this one out.")
    files = [as_file(each) for each in found if each not in recordings]
    return next(iter(recordings), None), with_columns(files, chosen)


def as_file(source: Path | File) -> File:
    if isinstance(source, File):
        return source
    with blaming(str(source)):
        return File(str(source), read_file(source, MAX_IMPORT_BYTES))


def _import_recording(path: Path, at: str | None, files: list[File], tolerated: Collection[str]) -> Imported:
    from ..live.moments import cluster_at, import_moment  # Other imports need none of this.

    with blaming(str(path)):
        cluster = cluster_at(path, at)
    return import_moment(cluster, files, tolerated)


def with_unit_hint(problem: Problem) -> Problem:
    if not isinstance(problem, UnitQuestion):
        return problem
    example = shlex.quote(f"{problem.field}={Column(problem.path, problem.likely_units[0])}")
    hint = f"Give the unit, as in --column {example}. The units are {', '.join(units_of(problem.field)[1:])}."
    return replace(problem, message=f"{problem.message} {hint}")


def _check_tolerated(names: Iterable[str], imported: Imported) -> None:
    for name in names:
        if name not in imported.tainted_pools:
            remedy = suggest(name, imported.tainted_pools) if imported.tainted_pools else "Leave it out."
            raise refuse(
                "--tolerate", f"{quote(name)} is not a GPU pool whose taints shut out a trace's jobs. {remedy}"
            )


def report_lines(imported: Imported) -> Iterator[str]:
    for heading, lines in imported.report.sections().items():
        yield heading
        yield from (f"  - {line}" for line in lines)
    if stand_ins := stand_in_sentence(imported.scenario):
        yield f"Note: {stand_ins}"
    if agreement := imported.agreement:
        yield agreement.sentence
        for each in agreement.disagreements[:_MOST_PODS]:
            yield f"  - {each.pod}"
            yield f"      Kubernetes: {each.kubernetes}"
            yield f"      Simulation: {each.simulation}"
        if (more := len(agreement.disagreements) - _MOST_PODS) > 0:
            yield f"  - and {more:,} more, which --json lists."
