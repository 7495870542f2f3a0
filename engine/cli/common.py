"""What the commands share: their options, their exit statuses and how they refuse input."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from ..notation.errors import Problem, ScenarioError
from ..scenario.checks.notes import notes
from ..scenario.editing.paths import parse_assignment
from ..scenario.model.scenario import Scenario
from ..scenario.storing.files import load_scenario

CHECK_FAILED = 1
REFUSED = 2
INTERRUPTED = 130

_MOST_PROBLEMS = 20

Source = Annotated[str, typer.Argument(metavar="FILE", help="A scenario file, or the name of a preset.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="PATH=VALUE", help="Change a setting, such as 'pools[gpu].max=12'. The value is YAML."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object, in cores, bytes and seconds.")]
Force = Annotated[bool, typer.Option("--force", help="Replace an existing file even if its content would be lost.")]


def warn(text: str) -> None:
    """Write a line to standard error, which leaves standard output to the result."""
    typer.echo(printable(text), err=True)


def warn_of(source: str, problems: Iterable[Problem | str]) -> None:
    listed = list(problems)
    for problem in listed[:_MOST_PROBLEMS]:
        warn(f"{source}: {problem}")
    if len(listed) > _MOST_PROBLEMS:
        warn(f"{source}: and {len(listed) - _MOST_PROBLEMS:,} more.")


def refused(*lines: Problem | str) -> typer.Exit:
    """Print why the input is refused. Returns the exit to raise."""
    for line in lines:
        warn(str(line))
    return typer.Exit(REFUSED)


def printable(text: str) -> str:
    """Text from a file must not send control codes to the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


@contextmanager
def refusing(source: str) -> Iterator[None]:
    try:
        yield
    except ScenarioError as error:
        warn_of(source, error.problems)
        raise typer.Exit(REFUSED) from None


@contextmanager
def blaming(source: str) -> Iterator[None]:
    """For work that Python shares with a command: it names the source in the error, and prints nothing."""
    try:
        yield
    except ScenarioError as error:
        raise ScenarioError(Problem(source, str(each)) for each in error.problems) from None


def read_settings(assignments: list[str] | None) -> dict[str, object]:
    with refusing("--set"):
        return dict(map(parse_assignment, assignments or ()))


def open_scenario(source: str, settings: dict[str, object]) -> Scenario:
    """Raises `ScenarioError`."""
    scenario = load_scenario(source, settings)
    warn_of(f"Note: {source}", notes(scenario))
    return scenario
