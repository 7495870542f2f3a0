"""The `export` command."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..exporting.files import FORMATS, Export, formats_for, formats_in
from ..exporting.files import export as export_settings
from ..exporting.replacing import loss_by_replacing
from ..notation.errors import Problem, ScenarioError, quote, refuse, suggest
from ..notation.limits import MAX_ORIGINAL_BYTES
from ..run import Run, simulate
from ..scenario.model.scenario import Scenario
from .common import (
    AsJson,
    Assignments,
    Force,
    Source,
    blaming,
    open_scenario,
    read_settings,
    refused,
    refusing,
    warn_of,
)
from .output import read_file, refuse_another_kind, write_file, writing

_TABLES = ("asks", "events", "timelines")
_CHOICES = (*FORMATS, *_TABLES)


def export(
    source: Source,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help=f"One of {', '.join(_CHOICES)}. Default: that of the original, or the first that suits the scenario.",
        ),
    ] = None,
    original: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own file. Only the tuned values change in the result.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="The file to write. Default: standard output.")
    ] = None,
    everything: Annotated[
        bool,
        typer.Option(
            "--all", help="Also write into the original the queues, pools and values that an import made up or kept."
        ),
    ] = False,
    force: Force = False,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Write a scenario's settings for the real system, or its run as CSV."""
    settings = read_settings(assignments)
    if output:
        with refusing(str(output)):
            refuse_own_file(Path(source), output)
    with refusing(source):
        scenario = open_scenario(source, settings)
    try:
        to, result = export_to(scenario, to, original, output, everything=everything, force=force, source=source)
    except ScenarioError as error:
        raise refused(*error.problems) from None
    left_out = [f"{result.left_out_sentence} Add --all to write them."] if result.left_out else []
    notes = [*left_out, *result.notes]
    if as_json:
        lists = {"changes": result.changes, "notes": notes, "left_out": result.left_out}
        typer.echo(json.dumps({"format": to, "text": result.text, **lists}))
    elif not output:
        typer.echo(result.content, nl=False)
    if original:
        warn_of("Changed", result.changes or ["nothing, since no value in it was tuned."])
    warn_of("Note", notes)


def refuse_own_file(source: Path, output: Path) -> None:
    with writing(output):
        if output.exists() and source.exists() and output.samefile(source):
            raise refuse("", "This is the scenario's own file. Name another file.")


def export_to(
    scenario: Scenario,
    to: str | None,
    original: Path | None,
    output: Path | None,
    *,
    everything: bool,
    force: bool,
    source: str = "",
    run: Run | None = None,
) -> tuple[str, Export]:
    """Returns the format too. Raises `ScenarioError`, which names `source` for a problem with the scenario."""
    if to is not None and (to := to.strip().lower()) not in _CHOICES:
        raise refuse("--to", f"{quote(to)} is not a format. {suggest(to, _CHOICES)}")
    if to in _TABLES and original:
        raise refuse("--to", f"The {to} are always written anew. Leave out --original.")
    with blaming(str(original)):
        given = (str(original), read_file(original, MAX_ORIGINAL_BYTES)) if original else None
    try:
        to = to or _default_format(scenario, given)
        if to in _TABLES:
            result = _table(run or simulate(scenario), to)
        else:
            result = export_settings(scenario, to, given, everything=everything)
    except ScenarioError as error:
        named = (
            each if getattr(each, "file", "") or not source else Problem(source, str(each)) for each in error.problems
        )
        raise ScenarioError(named) from None
    if output:
        with blaming("-o"):
            if not force:
                _refuse_loss(output, result, scenario, to, given)
            write_file(output, result.content)
    return to, result


def _refuse_loss(output: Path, result: Export, scenario: Scenario, to: str, original: tuple[str, bytes] | None) -> None:
    if to in _TABLES:
        refuse_another_kind(output, result.text.partition("\n")[0].rstrip(), f"a CSV file of {to}")
        return
    with writing(output):
        if not output.is_file():
            return
    existing = str(output), read_file(output, MAX_ORIGINAL_BYTES)
    if loss := loss_by_replacing(existing, result, scenario, FORMATS[to], original[1] if original else None):
        raise refuse("", f"{output} was not replaced. {loss} To replace it all the same, add --force.")


def _default_format(scenario: Scenario, original: tuple[str, bytes] | None) -> str:
    suitable = formats_for(scenario)
    if original:
        if not (held := formats_in(*original)):
            titles = ", ".join(each.title for each in FORMATS.values() if each.takes_original)
            raise refuse("--original", f"{original[0]} holds none of these: {titles}. Give another file, or none.")
        suitable = [each for each in suitable if each in held] or held
    return suitable[0].key


def _table(run: Run, name: str) -> Export:
    from ..analysis.run_tables import table_csv  # pandas is slow to load.

    text = table_csv(run, name)
    return Export(text, text.encode(), f"{name}.csv", [], [run.stop_notice] if run.stop_notice else [])
