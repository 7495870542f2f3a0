"""The `compare` command, and the runs that it shares with `report`."""

import json
import re
from typing import Annotated

import typer

from ..analysis.comparing import MOST_RUNS, Comparison, Result, on_one_workload
from ..notation.errors import quote, refuse, suggest
from ..registry import policies_by_section
from ..run import Run, simulate
from ..scenario.checks.notes import notes
from ..scenario.editing.paths import parse_assignment
from ..scenario.model.scenario import Scenario
from .common import AsJson, Assignments, open_scenario, read_settings, refused, refusing, warn_of

Sources = Annotated[
    list[str], typer.Argument(metavar="FILE...", help="Scenario files, or names of presets. The first is the baseline.")
]
Variants = Annotated[
    list[str] | None,
    typer.Option(
        "--with",
        metavar="PATH=VALUE[;...]",
        help="Add a run of the first file with these changes, such as 'pools[gpu].max=12; autoscaler.idle_timeout=1m'.",
    ),
]

Switches = Annotated[
    list[str] | None,
    typer.Option(
        "--switch",
        metavar="SYSTEM",
        help="Add a run of the first file under another system, named by its kind, with its settings translated.",
    ),
]

_BETWEEN_CHANGES = re.compile(r";\s*(?:$|(?=[^;=]+=))")


def compare(
    sources: Sources,
    variants: Variants = None,
    switches: Switches = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
) -> None:
    """Compare up to four runs: the settings that differ from the first, and the change in every figure.

    --set changes every run. Each --with and --switch adds a run.
    """
    if len(sources) + len(variants or ()) + len(switches or ()) < 2:
        raise refused("compare: There is only one run to compare. Name a second file, or add --with PATH=VALUE.")
    comparison, _ = run_together(sources, variants or [], read_settings(assignments), switches or [])
    if as_json:
        typer.echo(json.dumps(comparison.to_data()))
        return
    from .comparison_tables import print_comparison  # Rich is slow to load, and programs do not need it.
    from .printer import Printer

    print_comparison(Printer(), comparison)


def run_together(
    sources: list[str], variants: list[str], settings: dict[str, object], switches: list[str]
) -> tuple[Comparison, list[Run]]:
    """Every input is checked before the first run starts."""
    if (count := len(sources) + len(variants) + len(switches)) > MOST_RUNS:
        remedy = "For more, use the sweep command."
        raise refused(f"FILE and --with: They make {count} runs, and the limit is {MOST_RUNS}. {remedy}")
    scenarios = []
    for source in sources:
        with refusing(source):
            scenarios.append(open_scenario(source, settings))
    for variant in variants:
        with refusing(f"--with {variant}"):
            changes = dict(
                parse_assignment(each.strip()) for each in _BETWEEN_CHANGES.split(variant) if each or not variant
            )
            scenarios.append(open_scenario(sources[0], settings | changes))
    for kind in switches:
        with refusing(f"--switch {kind}"):
            scenarios.append(under_system(scenarios[0], kind))
    runs, seeds = [simulate(each) for each in on_one_workload(scenarios)], [each.seed for each in scenarios]
    return Comparison([Result.of(run) for run in runs], sources if sources[1:] else (), seeds), runs


def under_system(scenario: Scenario, kind: str, option: str = "--switch ") -> Scenario:
    """It warns of what the switch changed. Raises `ScenarioError`."""
    from ..scenario.editing.switching import switched  # Other commands start sooner without it.

    switch = switched(scenario, *_choice(kind))
    warn_of(f"Note: {option}{kind}", [*switch.changes, *switch.restored, *notes(switch.scenario)])
    return switch.scenario


def _choice(typed: str) -> tuple[str, str]:
    """A system that plays several roles is named with its setting, as in `scheduler.kind=ray`."""
    choices = [(f"{section}.kind", kind) for section, policies in policies_by_section().items() for kind in policies]
    found = [each for each in choices if typed.strip().lower() in (each[1], "=".join(each))]
    if not found:
        raise refuse(
            "", f"{quote(typed)} is not a system. {suggest(typed, dict.fromkeys(kind for _, kind in choices))}"
        )
    if found[1:]:
        raise refuse("", f"It can play several roles. Write {' or '.join(map('='.join, found))}.")
    return found[0]
