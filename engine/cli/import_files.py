"""The `import` command."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..formats.importing import File
from ..formats.importing import import_files as merge_files
from ..formats.parts import refuse_file
from ..formats.report import Report
from ..formats.tables import Column, parse_column, preview
from ..formats.tables.columns import plain
from ..scenario.errors import ScenarioError, refuse
from ..scenario.files import dump_scenario
from ..scenario.limits import MAX_IMPORT_BYTES
from ..scenario.paths import with_settings
from ..scenario.stand_ins import stand_in_sentence
from .common import REFUSED, AsJson, Assignments, printable, read_settings, refusing


def import_files(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The files. Their content tells their kind.")],
    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--column",
            metavar="FIELD=HEADER[:UNIT]",
            help="The column of a table that holds a field: name, arrival, start, end, runtime, queue, count, "
            "priority, split or a resource. For example memory=mem_req:MB.",
        ),
    ] = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Make a scenario from your cluster's files. A report of what was read, assumed and ignored goes to stderr."""
    settings = read_settings(assignments)
    with refusing("--column"):
        chosen = [parse_column(text) for text in columns or ()]
    try:
        imported = merge_files(_with_columns([File(str(path), _content(path)) for path in paths], chosen))
    except ScenarioError as error:
        for problem in error.problems:
            typer.echo(printable(str(problem)), err=True)
        raise typer.Exit(REFUSED) from None
    with refusing("--set"):
        scenario = with_settings(imported.scenario, settings) if settings else imported.scenario
    _print_report(imported.report, stand_in_sentence(scenario))
    # As bytes, so that the file is UTF-8 whatever the terminal's encoding.
    text = json.dumps(scenario.model_dump(mode="json")) + "\n" if as_json else dump_scenario(scenario)
    typer.echo(text.encode(), nl=False)


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_IMPORT_BYTES + 1)
    except OSError as error:
        raise refuse_file(str(path), f"It cannot be read: {error.strerror}. Name a YAML, JSON or CSV file.") from None


def _with_columns(files: list[File], chosen: list[tuple[str, Column]]) -> list[File]:
    """Each column goes to the tables that have its header. If none has, the first table refuses it."""
    tops = {index: preview(file.name, file.content) for index, file in enumerate(files)} if chosen else {}
    headers = {index: set(map(plain, top.headers)) for index, top in tops.items() if top}
    if chosen and not headers:
        merge_files(files)  # An empty or broken file has a better message of its own.
        raise refuse("--column", "None of the files is a table. Leave it out.")
    given: dict[int, dict[str, Column]] = {index: {} for index in range(len(files))}
    for field, column in chosen:
        for index in [index for index in headers if plain(column.header) in headers[index]] or [min(headers)]:
            if given[index].setdefault(field, column) != column:
                raise refuse("--column", f"{field} is given twice for {files[index].name}. Keep one.")
    return [File(file.name, file.content, given[index]) for index, file in enumerate(files)]


def _print_report(report: Report, stand_ins: str) -> None:
    for heading, lines in report.sections().items():
        typer.echo(heading, err=True)
        for line in lines:
            typer.echo(f"  - {printable(line)}", err=True)
    if stand_ins:
        typer.echo(f"Note: {printable(stand_ins)}", err=True)
