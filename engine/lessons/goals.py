"""Reads a goal's figure from a run, and says whether the goal is met."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

from ..analysis.expectations import is_within
from ..analysis.figures import figures
from ..notation.errors import BrokenRules, quote, refuse, suggest
from ..notation.quantities import resource_name
from ..run import Run
from ..scenario.model.child_clusters import SECTION
from ..scenario.model.figures import Figure, figure
from ..scenario.model.scenario import Scenario
from ..simulation.ledger import Ledger
from .stops import Goal

_SNAPSHOT_PATH = re.compile(rf"(?:{SECTION}\[([^\[\]]+)\]\.)?(pools|queues|jobs)\[([^\[\]]+)\]\.(\w+)(?:\.(.+))?")


@dataclass(frozen=True)
class GoalResult:
    text: str
    met: bool
    value: str
    """The run's figure, formatted for display."""


class GoalCheck:
    """Raises `BrokenRules`, with places inside the goal, if the scenario has no such figure or a bound is invalid."""

    def __init__(self, goal: Goal, scenario: Scenario) -> None:
        self._goal = goal
        self._keys: tuple[str, ...]
        try:
            if goal.at is None:
                self._keys, self._figure = (), _run_figure(goal.figure, scenario)
            else:
                self._keys, self._figure = _snapshot_figure(goal.figure, scenario)
        except ValueError as error:
            raise BrokenRules([(("figure",), str(error))]) from None
        exact = goal.equals is not None
        self._low = self._bound("equals" if exact else "at_least", -math.inf)
        self._high = self._bound("equals" if exact else "at_most", math.inf)
        if self._low > self._high:
            raise BrokenRules([(("at_most",), f"{goal.at_most} is below at_least. Use {goal.at_least} or more.")])

    def read(self, run: Run) -> GoalResult:
        if self._goal.at is None:
            value = self._figure.of(run.kept(figures))
        else:
            taken: Any = run.snapshot(self._goal.at)
            value = reduce(lambda holder, key: holder[key], self._keys, taken)
        met = is_within(value, self._low, self._high)
        return GoalResult(self._goal.text, met, self._figure.spell(value))

    def _bound(self, field: str, unset: float) -> float:
        written = getattr(self._goal, field)
        try:
            return unset if written is None else self._figure.read(written)
        except ValueError as error:
            raise BrokenRules([((field,), str(error))]) from None


def judge(run: Run, goals: Sequence[Goal]) -> list[GoalResult]:
    """Raises `ScenarioError` if the student's settings took away what a goal reads."""
    try:
        return [GoalCheck(goal, run.scenario).read(run) for goal in goals]
    except BrokenRules as error:
        raise refuse("", f"A goal cannot be checked with these settings. {error}") from None


def _run_figure(path: str, scenario: Scenario) -> Figure:
    if path.strip().startswith(("pools[", "jobs[", f"{SECTION}[")):
        raise ValueError(f"{quote(path)} changes over time. Add at: with the time to read it at.")
    found = figure(path)
    scenario.check_figure(found)
    return found


def _snapshot_figure(path: str, scenario: Scenario) -> tuple[tuple[str, ...], Figure]:
    """Returns the keys that lead to the value in a snapshot, and a figure that gives its unit."""
    if path.strip() == "cost":
        return ("cost",), figure("cost")
    if not (match := _SNAPSHOT_PATH.fullmatch(path.strip())):
        forms = "cost, pools[gpu].ready, jobs[training].completed, queues[root.a].allocated.gpu"
        forms += f" or {SECTION}[ray].pools[gpu].ready"
        raise ValueError(f"{quote(path)} cannot be read at a given time. Write it like {forms}, or leave out at.")
    child, section, entry, name, resource = match.groups()
    resource = resource and resource_name(resource)
    keys: tuple[str, ...] = (section, entry.lower() if section == "queues" else entry, name, *filter(None, [resource]))
    holder: Any = {SECTION: {}} | Ledger(scenario).snapshot(0)
    if child and (section != "jobs" or child not in holder[SECTION]):  # Tasks stand among the scenario's jobs.
        keys = (SECTION, child, *keys)
    for within, key in zip(("", *keys), keys, strict=False):
        if not isinstance(holder, dict):
            raise ValueError(f"{within} has no parts. Leave out .{key}.")
        if key not in holder:
            raise ValueError(f"{within} has no {quote(key)}. {suggest(key, holder)}")
        holder = holder[key]
    if isinstance(holder, dict):
        raise ValueError(f"{name} needs a resource. Write it like {path.strip()}.gpu.")
    return keys, Figure(name, name, "amount" if resource else "count", None, "", resource=resource)
