"""Compares a run with its scenario's `expect`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..run import Run, simulate
from ..scenario.errors import ScenarioError, refuse, suggest
from ..scenario.model import Scenario


@dataclass(frozen=True)
class Difference:
    at: float
    figure: str
    problem: str


def check(scenario: Scenario) -> list[Difference]:
    """Raises `ScenarioError` if there is nothing to compare, or a checkpoint lies past the duration."""
    if not scenario.expect:
        raise refuse("expect", "There is nothing to check. Add a checkpoint, like {at: 5m, pools: {gpu: {ready: 2}}}.")
    try:
        return differences(simulate(scenario, max(checkpoint.at for checkpoint in scenario.expect)))
    except ScenarioError as error:
        raise refuse("expect", str(error)) from None


def differences(run: Run) -> list[Difference]:
    checkpoints = run.scenario.expect
    snapshots = run.snapshots(checkpoint.at for checkpoint in checkpoints)
    return [
        Difference(checkpoint.at, figure, problem)
        for checkpoint, snapshot in zip(checkpoints, snapshots, strict=True)
        for figure, problem in _compare(checkpoint.model_dump(exclude={"at"}, exclude_none=True), snapshot, ())
    ]


def _compare(expected: Any, actual: Any, where: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    figure = " ".join(where)
    if isinstance(expected, dict) != isinstance(actual, dict):
        remedy = "Give an amount for each resource, like {gpu: 8}." if isinstance(actual, dict) else "Give one number."
        yield figure, f"this is not its form. {remedy}"
    elif isinstance(expected, dict):
        for key, value in expected.items():
            if key in actual or figure.endswith((" allocated", " reported")):
                yield from _compare(value, actual.get(key, 0), (*where, key))
            else:
                yield f"{figure} {key}", f"the snapshot has no such entry. {suggest(key, actual)}"
    else:
        low, high = expected if isinstance(expected, list) else (expected, expected)
        if not (low <= actual <= high or math.isclose(actual, low) or math.isclose(actual, high)):
            yield figure, f"expected {low if low == high else f'{low} to {high}'}, got {actual}"
