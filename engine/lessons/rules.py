"""The rules that tie a lesson's parts together, as far as they can be checked without a run."""

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING

from ..notation.durations import format_duration
from ..notation.errors import BrokenRules, LocatedProblem, Location, ScenarioError, quote, suggest
from ..scenario.model.scenario import Scenario
from .goals import Gauge

if TYPE_CHECKING:
    from .model import Goal, Lesson, Scene, Why

_NO_DURATION = "A lesson's scenario needs a duration, so that every variant has the same end. Give one, such as 30m."


def faults(lesson: "Lesson") -> Iterator[LocatedProblem]:
    if lesson.scenario.duration is None:
        yield ("scenario", "duration"), _NO_DURATION
        return
    scenarios: dict[str | None, Scenario] = {None: lesson.scenario}
    for name in lesson.variants:
        try:
            scenario = lesson.scenario_of(name)
        except ScenarioError as error:
            yield ("variants", name, "set"), str(error.problems[0])
        else:
            if scenario.duration is None:
                yield ("variants", name, "set"), _NO_DURATION
            scenarios[name] = scenario
    for number, stop in enumerate(lesson.stops):
        where: Location = ("stops", number)
        yield from _scene(stop, where, lesson.variants, scenarios)
        if stop.predict:
            yield from _scene(stop.predict.reveal, (*where, "predict", "reveal"), lesson.variants, scenarios)
        if stop.change and stop.variant in scenarios:
            for place, goal in enumerate(stop.change.goals):
                yield from _goal(goal, (*where, "change", "goals", place), scenarios[stop.variant])


def _scene(
    scene: "Scene", where: Location, variants: Collection[str], scenarios: Mapping[str | None, Scenario]
) -> Iterator[LocatedProblem]:
    if scene.variant is not None:
        yield from _known("variant", scene.variant, variants, where)
    if scenario := scenarios.get(scene.variant):
        yield from _within(scene.at, scenario, where)
        if scene.why:
            yield from _why(scene.why, (*where, "why"), scenario)


def _why(why: "Why", where: Location, scenario: Scenario) -> Iterator[LocatedProblem]:
    if why.job:
        yield from _known("job", why.job, [job.name for job in scenario.jobs], where)
    if why.queue:
        yield from _known("queue", why.queue, scenario.queue_tree(), where)
    if why.pool:
        yield from _known("pool", why.pool, [pool.name for pool in scenario.pools], where)


def _goal(goal: "Goal", where: Location, scenario: Scenario) -> Iterator[LocatedProblem]:
    yield from _within(goal.at or 0, scenario, where)
    try:
        Gauge(goal, scenario)
    except BrokenRules as error:
        yield from (((*where, *inner), message) for inner, message in error.problems)


def _known(noun: str, name: str, names: Collection[str], where: Location) -> Iterator[LocatedProblem]:
    if name not in names:
        yield (*where, noun), f"There is no {noun} {quote(name)}. {suggest(name, names)}"


def _within(at: float, scenario: Scenario, where: Location) -> Iterator[LocatedProblem]:
    if scenario.duration is not None and at > scenario.duration:
        end = format_duration(scenario.duration)
        yield (*where, "at"), f"{format_duration(at)} is past the end. Use {end} or less, or raise the duration."
