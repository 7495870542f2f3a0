"""The `report` command."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..charts.report import report_html
from ..scenario.errors import refuse
from .common import AsJson, Assignments, printable, read_settings, refusing, writing
from .compare import Sources, Variants, run_together


def report(
    sources: Sources,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.html", help="The file to write.")],
    variants: Variants = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Write one HTML file that works offline, for a run or a comparison: settings, charts, findings and figures."""
    with refusing(str(output)):
        if any(output.resolve() == Path(source).resolve() for source in sources if Path(source).exists()):
            raise refuse("", "It is one of the scenario files. Name another, such as report.html.")
    html = report_html(run_together(sources, variants or [], read_settings(assignments)))
    with refusing("-o"), writing(output):
        output.write_text(html, encoding="utf-8")
    typer.echo(json.dumps({"report": str(output)}) if as_json else printable(f"Wrote {output}"))
