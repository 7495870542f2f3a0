"""The `report` command."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..charts.report import REPORT_BEGINNING, report_html
from .common import AsJson, Assignments, Force, printable, read_settings, refusing
from .compare import Sources, Variants, run_together
from .output import refuse_another_kind, write_file


def report(
    sources: Sources,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.html", help="The file to write.")],
    variants: Variants = None,
    assignments: Assignments = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write a run or a comparison as one HTML file that works offline: settings, charts, findings and figures."""
    if not force:
        with refusing("-o"):
            refuse_another_kind(output, REPORT_BEGINNING, "a Scalescope report")
    html = report_html(run_together(sources, variants or [], read_settings(assignments)))
    with refusing("-o"):
        write_file(output, html)
    typer.echo(json.dumps({"report": str(output)}) if as_json else printable(f"Wrote {output}"))
