"""A stop's "now change this": the student's settings are applied to its scenario, and the run is judged."""

from collections.abc import Iterator, Sequence

from ..notation.errors import BrokenRules, LocatedProblem, Location, ScenarioError, refuse
from ..run import Run, simulate
from ..scenario.editing.paths import with_settings
from ..scenario.model.scenario import Scenario
from .goals import Gauge, Outcome
from .model import Change, Control, Lesson

Picks = tuple[str, ...]
"""The label of one value for each control."""


class Exercise:
    """Raises `BrokenRules`, with places inside the change, if a control offers no value that is the scenario's own."""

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

    def judge(self, run: Run) -> list[Outcome]:
        """Raises `ScenarioError` if the student's settings took away what a goal reads."""
        try:
            return [Gauge(goal, run.scenario).read(run) for goal in self.change.goals]
        except BrokenRules as error:
            raise refuse("", f"A goal cannot be checked with these settings. {error}") from None

    def _own_value(self, number: int, control: Control) -> str:
        where = ("controls", number, "values")
        try:
            scenarios = {label: with_settings(self._scenario, control.settings(label)) for label in control.values}
        except ScenarioError as error:
            raise BrokenRules([(where, str(error.problems[0]))]) from None
        own = next((label for label, scenario in scenarios.items() if scenario == self._scenario), None)
        if own is None:
            remedy = "Add the value that it has there, or set one of these in the scenario."
            raise BrokenRules([(where, f"None is the scenario's own, from which the student starts. {remedy}")])
        return own


def rehearse(lesson: Lesson) -> Iterator[LocatedProblem]:
    """Run each change as a student would: it must start unsolved, and its solution must solve it."""
    for number, stop in enumerate(lesson.stops):
        if stop.change:
            where: Location = ("stops", number, "change")
            try:
                found = list(_rehearse(Exercise(stop.change, lesson.scenario_of(stop.variant))))
            except BrokenRules as error:
                found = list(error.problems)
            except ScenarioError as error:
                found = [(("controls",), f"The solution cannot be run. {error.problems[0]}")]
            yield from (((*where, *inner), message) for inner, message in found)


def _rehearse(exercise: Exercise) -> Iterator[LocatedProblem]:
    if all(outcome.met for outcome in exercise.judge(simulate(exercise.scenario(exercise.start)))):
        yield ("goals",), "The scenario meets them all before the student changes anything. Make one harder."
    for number, outcome in enumerate(exercise.judge(simulate(exercise.scenario(exercise.solution)))):
        if not outcome.met:
            yield ("goals", number), f"The solution misses this goal: it gives {outcome.value}. Change either."
