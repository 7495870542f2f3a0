"""The `report` command."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..analysis.comparing import Comparison, Result
from ..charts.report import REPORT_BEGINNING, report_html
from ..live.reader import is_recording
from ..live.shipped import file_or_shipped
from .common import AsJson, Assignments, Force, printable, read_settings, refused, refusing
from .compare import Sources, Switches, Variants, run_together
from .output import refuse_another_kind, write_file


def report(
    sources: Sources,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.html", help="The file to write.")],
    variants: Variants = None,
    switches: Switches = None,
    assignments: Assignments = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write a run or a comparison as one HTML file that works offline: settings, charts, findings and figures.

    FILE may also be one recording of a real cluster.
    """
    if not force:
        with refusing("-o"):
            refuse_another_kind(output, REPORT_BEGINNING, "a Scalescope report")
    if recording := next((each for each in sources if is_recording(file_or_shipped(Path(each)))), None):
        if sources[1:] or variants or switches or assignments:
            remedy = "To change or compare it, make a scenario of it with scalescope import."
            raise refused(f"{recording}: A recording is reported alone, and as it happened. {remedy}")
        html = report_html(_observed(recording))
    else:
        html = report_html(run_together(sources, variants or [], read_settings(assignments), switches or []))
    with refusing("-o"):
        write_file(output, html)
    typer.echo(json.dumps({"report": str(output)}) if as_json else printable(f"Wrote {output}"))


def _observed(recording: str) -> Comparison:
    from ..live.observed import ObservedCluster  # It loads every importer, which a report of scenarios does not need.

    with refusing(recording):
        return Comparison([Result.of(ObservedCluster(file_or_shipped(Path(recording))).run())])
