"""The `check` command."""

import json
from dataclasses import asdict
from typing import Annotated, Any

import typer

from ..analysis import expectations
from ..notation.errors import ScenarioError
from .common import CHECK_FAILED, REFUSED, AsJson, Assignments, open_scenario, printable, read_settings, warn_of


def check(
    sources: Annotated[list[str], typer.Argument(metavar="FILE...", help="Scenario files, or names of presets.")],
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Check each scenario's run against its `expect`. Exits with 1 if one differs, and with 2 if one is invalid."""
    settings = read_settings(assignments)
    results: list[dict[str, Any]] = []
    status = 0
    for source in sources:
        try:
            differences = expectations.check(open_scenario(source, settings))
        except ScenarioError as error:
            warn_of(source, error.problems)
            results.append({"file": source, "holds": False, "differences": [], "refused": str(error)})
            status = REFUSED
            continue
        results.append({"file": source, "holds": not differences, "differences": list(map(asdict, differences))})
        if differences:
            status = max(status, CHECK_FAILED)
        for difference in () if as_json else differences:
            typer.echo(printable(f"{source}: {difference}"))
    holding = sum(result["holds"] for result in results)
    typer.echo(json.dumps({"checks": results}) if as_json else f"{holding} of {len(results)} hold")
    raise typer.Exit(status)
