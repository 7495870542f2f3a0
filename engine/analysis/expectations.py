"""Compares a run with its scenario's `expect`."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from ..notation.durations import format_duration
from ..notation.errors import ScenarioError, refuse, suggest
from ..run import Run, simulate
from ..scenario.model.expectations import Bound
from ..scenario.model.scenario import USUAL_RESOURCES, Scenario
from .figures import figures

_AMOUNTS = [("allocated",), ("reported",), ("admitted",), ("flavors",)]


@dataclass(frozen=True)
class Difference:
    at: float | None
    """None for a bound on the summary."""
    figure: str
    problem: str

    def __str__(self) -> str:
        place = "summary" if self.at is None else f"at {format_duration(self.at)}"
        return f"{place}, {self.figure}: {self.problem}"


def check(scenario: Scenario) -> list[Difference]:
    """Raises `ScenarioError` if there is nothing to compare, or a checkpoint lies past the duration."""
    times = [checkpoint.at for checkpoint in scenario.expect if checkpoint.at is not None]
    bounds = [bound for checkpoint in scenario.expect for bound in checkpoint.bounds()]
    if not (times or bounds):
        examples = "{at: 5m, pools: {gpu: {ready: 2}}} or {summary: {wait_p95: {max: 5m}}}"
        raise refuse("expect", f"There is nothing to check. Add an entry, like {examples}.")
    try:
        run = simulate(scenario, max(times, default=0))
        found = differences(run)
    except ScenarioError as error:
        raise refuse("expect", str(error)) from None
    if bounds and scenario.duration is None and run.duration in times:
        run = simulate(scenario)  # A late checkpoint prolongs the run, and must not add to its cost and waits.
    return found + _broken_bounds(run, bounds) if bounds else found


def differences(run: Run) -> list[Difference]:
    """Compares only the snapshots, and not the bounds on the summary."""
    timed = [(checkpoint.at, checkpoint) for checkpoint in run.scenario.expect if checkpoint.at is not None]
    flavors = run.scenario.quotas.flavors(run.scenario.queue_versions())
    return [
        Difference(at, figure, problem)
        for (at, checkpoint), snapshot in zip(timed, run.snapshots(at for at, _ in timed), strict=True)
        for figure, problem in _compare(
            checkpoint.model_dump(exclude={"at", "summary"}, exclude_defaults=True), snapshot, (), flavors
        )
    ]


def _broken_bounds(run: Run, bounds: list[Bound]) -> list[Difference]:
    if run.stop_notice:
        return [Difference(None, "duration", f"the run did not finish, so it has no summary. {run.stop_notice}")]
    found = figures(run)
    problems = ((bound.figure.path, _breach(bound, run.scenario, found)) for bound in bounds)
    return [Difference(None, path, problem) for path, problem in problems if problem]


def _breach(bound: Bound, scenario: Scenario, found: dict[str, Any]) -> str | None:
    figure, low, high = bound.figure, bound.low, bound.high
    try:
        scenario.check_figure(figure)
    except ValueError as error:
        return str(error)
    if is_within(actual := figure.of(found), low, high):
        return None
    got = figure.spell(actual)
    if got == figure.spell(low if actual < low else high):  # Rounding would hide the difference.
        got = format_duration(actual) if figure.unit == "seconds" else f"{actual:.9g}"
    if low == high:
        return f"expected {figure.spell(low)}, got {got}"
    return f"expected at {f'least {figure.spell(low)}' if actual < low else f'most {figure.spell(high)}'}, got {got}"


def is_within(actual: float, low: float, high: float) -> bool:
    return low <= actual <= high or math.isclose(actual, low) or math.isclose(actual, high)


def _compare(
    expected: Any, actual: Any, where: tuple[str, ...], flavors: Collection[str] = ()
) -> Iterator[tuple[str, str]]:
    figure = " ".join(where)
    if isinstance(expected, dict) != isinstance(actual, dict):
        remedy = "Give an amount for each resource, like {gpu: 8}." if isinstance(actual, dict) else "Give one number."
        yield figure, f"this value has the wrong form. {remedy}"
    elif isinstance(expected, dict):
        for key, value in expected.items():
            if key in actual or (key in USUAL_RESOURCES and where[2:3] in _AMOUNTS):
                yield from _compare(value, actual.get(key, 0), (*where, key), flavors)
            elif where[2:] == ("flavors",) and key in flavors:  # A snapshot has only those that have been used.
                yield from _compare(value, dict.fromkeys(value, 0) if isinstance(value, dict) else {}, (*where, key))
            else:
                yield f"{figure} {key}", f"the snapshot has no such entry. {suggest(key, actual)}"
    else:
        low, high = expected if isinstance(expected, list) else (expected, expected)
        if not is_within(actual, low, high):
            yield figure, f"expected {low if low == high else f'{low} to {high}'}, got {actual}"
