"""The `report` command."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..analysis.comparing import Comparison, Result
from ..charts.report import REPORT_BEGINNING, report_of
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
        html = _report_of_recording(recording)
    else:
        html = report_of(*run_together(sources, variants or [], read_settings(assignments), switches or []))
    with refusing("-o"):
        write_file(output, html)
    typer.echo(json.dumps({"report": str(output)}) if as_json else printable(f"Wrote {output}"))


def _report_of_recording(recording: str) -> str:
    from ..live.observed import ObservedCluster  # It loads every importer, which a report of scenarios does not need.

    with refusing(recording):
        run = ObservedCluster(file_or_shipped(Path(recording))).run()
    return report_of(Comparison([Result.of(run)]), [run])
