"""How input is refused: each problem names a place, the value found there and what is allowed."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass

Location = tuple[str | int, ...]
"""Keys and list positions that lead to a value in a scenario's plain data."""

LocatedProblem = tuple[Location, str]
"""What a rule reports: where the input is wrong, and a message. Validation turns it into a `Problem`."""


@dataclass(frozen=True)
class Problem:
    """One thing wrong with the input. `path` is a setting path, or empty when the whole file is meant."""

    path: str
    message: str
    location: Location = ()
    line: int | None = None

    def __str__(self) -> str:
        place = ", ".join(part for part in (self.line and f"line {self.line}", self.path) if part)
        return f"{place}: {self.message}" if place else self.message


class ScenarioError(Exception):
    """The input was refused. `problems` lists everything found wrong with it."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__("\n".join(map(str, self.problems)))

    def __reduce__(self) -> tuple[object, ...]:
        """For one that is raised in a pool's process. By default it would be made again from its message."""
        return ScenarioError, (self.problems,)


class BrokenRules(ValueError):
    """Raised inside a model's validator, with locations relative to that model."""

    def __init__(self, problems: Iterable[LocatedProblem]) -> None:
        self.problems = tuple(problems)
        super().__init__("; ".join(message for _, message in self.problems))


def refuse(path: str, message: str, location: Location = ()) -> ScenarioError:
    return ScenarioError([Problem(path, message, location)])


def raise_any(problems: Iterable[LocatedProblem]) -> None:
    if found := list(problems):
        raise BrokenRules(found)


def within(where: Location, problems: Iterable[LocatedProblem]) -> list[LocatedProblem]:
    """For problems whose locations start at `where`."""
    return [((*where, *location), message) for location, message in problems]


def quote(value: object) -> str:
    """A value as a message shows it: short, and spelt as YAML spells it."""
    if isinstance(value, bool):
        return str(value).lower()
    if value is None:
        return "an empty value"
    if isinstance(value, dict | list | tuple):
        return "a mapping" if isinstance(value, dict) else "a list"
    if isinstance(value, str):
        return f'"{value[:57]}..."' if len(value) > 60 else f'"{value}"'
    return "a huge number" if isinstance(value, int) and value.bit_length() > 128 else str(value)


def suggest(wrong: str, known: Iterable[str]) -> str:
    """A remedy for a name that is not known: the nearest one, or else the choices."""
    names = {name.lower(): name for name in known}
    if close := difflib.get_close_matches(wrong.lower(), names, n=1):
        return f"Did you mean {names[close[0]]}?"
    if not names:
        return "There is none yet."
    shown = list(names.values())
    return f"Use one of: {', '.join(shown[:20])}{', ...' if len(shown) > 20 else '.'}"
