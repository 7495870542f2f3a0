"""An exercise applies the student's settings to a stop's scenario, whose run is then checked against the goals."""

from collections.abc import Iterator, Sequence

from ..notation.errors import BrokenRules, LocatedProblem, ScenarioError, within
from ..run import simulate
from ..scenario.editing.paths import with_settings
from ..scenario.model.scenario import Scenario
from .goals import judge
from .lesson import Lesson
from .stops import Change, Control

Picks = tuple[str, ...]
"""The label of one value for each control."""


class Exercise:
    """Raises `BrokenRules`, with places inside the change, if a control does not offer the scenario's value."""

    def __init__(self, change: Change, scenario: Scenario) -> None:
        self.change, self._scenario = change, scenario
        self.start: Picks = tuple(self._own_value(number, each) for number, each in enumerate(change.controls))
        self.solution: Picks = tuple(
            control.solution or own for control, own in zip(change.controls, self.start, strict=True)
        )

    def scenario(self, picks: Sequence[str]) -> Scenario:
        """Raises `ScenarioError` for values that do not go together."""
        picked = zip(self.change.controls, picks, self.start, strict=True)
        changed = [control.settings(pick) for control, pick, own in picked if pick != own]
        return with_settings(self._scenario, {path: value for each in changed for path, value in each.items()})

    def _own_value(self, number: int, control: Control) -> str:
        where = ("controls", number, "values")
        try:
            scenarios = {label: with_settings(self._scenario, control.settings(label)) for label in control.values}
        except ScenarioError as error:
            raise BrokenRules([(where, str(error.problems[0]))]) from None
        own = next((label for label, scenario in scenarios.items() if scenario == self._scenario), None)
        if own is None:
            remedy = "Add that value here, or set one of these in the scenario."
            raise BrokenRules([(where, f"The student starts from the scenario's value, which is not listed. {remedy}")])
        return own


def exercise_problems(lesson: Lesson) -> Iterator[LocatedProblem]:
    """Run each exercise as a student would: it must start unsolved, and its solution must solve it."""
    for number, stop in enumerate(lesson.stops):
        if stop.change:
            try:
                found = list(_solution_problems(Exercise(stop.change, lesson.scenario_of(stop.variant))))
            except BrokenRules as error:
                found = list(error.problems)
            except ScenarioError as error:
                found = [(("controls",), f"The solution cannot be run. {error.problems[0]}")]
            yield from within(("stops", number, "change"), found)


def _solution_problems(exercise: Exercise) -> Iterator[LocatedProblem]:
    goals = exercise.change.goals
    if all(result.met for result in judge(simulate(exercise.scenario(exercise.start)), goals)):
        yield ("goals",), "The scenario meets every goal before the student changes anything. Make one harder."
    for number, result in enumerate(judge(simulate(exercise.scenario(exercise.solution)), goals)):
        if not result.met:
            yield ("goals", number), f"The solution misses this goal: it gives {result.value}. Change one of them."
