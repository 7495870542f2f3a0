"""A whole lesson, with the checks that tie its parts together and need no run."""

from collections.abc import Collection, Iterator, Mapping
from typing import Annotated, Self

from pydantic import AfterValidator, JsonValue, model_validator

from ..analysis.answers.chain import qualified
from ..notation.durations import format_duration
from ..notation.errors import BrokenRules, LocatedProblem, Location, ScenarioError, quote, raise_any, suggest, within
from ..notation.fields import Name, Section, Text, Whole, setting
from ..scenario.editing.paths import with_settings
from ..scenario.model.children import children_of
from ..scenario.model.scenario import Scenario
from .goals import GoalCheck
from .stops import Charts, Goal, Line, Prose, Scene, Stop, Why

FORMAT = 1
_NO_DURATION = "A lesson's scenario needs a duration, so that every variant has the same end. Give one, such as 30m."


def _known_format(number: int) -> int:
    if number != FORMAT:
        remedy = "Upgrade Scalescope to open it." if number > FORMAT else f"Write format: {FORMAT}."
        raise ValueError(f"This release reads lessons of format {FORMAT}, not {number}. {remedy}")
    return number


class Source(Section):
    text: Line = setting("Text", "The report or document.")
    url: Line | None = setting("Address", "Where to read it.", None)


class Variant(Section):
    """The lesson's scenario with some settings changed."""

    label: Line = setting("Label", "What differs. It stands above the run.")
    set: dict[Text, JsonValue] = setting("Settings", "Setting paths and their values.", min_length=1, max_length=50)


class Lesson(Section):
    format: Annotated[Whole, AfterValidator(_known_format)] = setting("Format", "The file format's version.", FORMAT)
    title: Line = setting("Title", "The lesson's name.")
    summary: Line | None = setting("Summary", "A sentence or two for the list of lessons.", None)
    minutes: Whole | None = setting("Minutes", "About how long it takes.", None, ge=1, le=600)
    sources: tuple[Source, ...] = setting("Sources", "The reports and documents that it draws on.", (), max_length=20)
    assumed: Prose | None = setting("Assumed", "The inputs that the sources do not give.", None)
    scenario: Scenario = setting("Scenario", "A whole scenario, with a duration.")
    variants: dict[Name, Variant] = setting("Variants", "Changed scenarios, by name.", {}, max_length=20)
    charts: Charts = setting("Charts", "The charts of a stop that names none.", ("nodes", "pending"), min_length=1)
    stops: tuple[Stop, ...] = setting("Stops", "The steps of the lesson, in order.", min_length=1, max_length=50)
    takeaways: Prose | None = setting("Takeaways", "What to remember, shown after the last stop.", None)

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        raise_any(_problems(self))
        return self

    def scenario_of(self, variant: str | None) -> Scenario:
        return with_settings(self.scenario, self.variants[variant].set) if variant else self.scenario


def _problems(lesson: Lesson) -> Iterator[LocatedProblem]:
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
        yield from within(where, _scene_problems(stop, lesson, scenarios))
        if stop.predict:
            yield from within((*where, "predict", "reveal"), _scene_problems(stop.predict.reveal, lesson, scenarios))
        if stop.change and stop.variant in scenarios:
            for place, goal in enumerate(stop.change.goals):
                yield from within((*where, "change", "goals", place), _goal_problems(goal, scenarios[stop.variant]))


def _scene_problems(scene: Scene, lesson: Lesson, scenarios: Mapping[str | None, Scenario]) -> Iterator[LocatedProblem]:
    yield from _unknown_name("variant", scene.variant, lesson.variants)
    if scenario := scenarios.get(scene.variant):
        yield from _past_the_end(scene.at, scenario)
        if scene.why:
            yield from within(("why",), _why_problems(scene.why, scenario))


def _why_problems(why: Why, scenario: Scenario) -> Iterator[LocatedProblem]:
    children = children_of(scenario).values()
    tasks = [job.name for child in children for job in child.entry.jobs]
    groups = [qualified(child.name, group) for child in children for group in child.pods.workers]
    yield from _unknown_name("job", why.job, [*(job.name for job in scenario.jobs), *tasks])
    yield from _unknown_name("queue", why.queue, scenario.groups().tree)
    yield from _unknown_name("pool", why.pool, [*(pool.name for pool in scenario.pools), *groups])


def _goal_problems(goal: Goal, scenario: Scenario) -> Iterator[LocatedProblem]:
    yield from _past_the_end(goal.at or 0, scenario)
    try:
        GoalCheck(goal, scenario)
    except BrokenRules as error:
        yield from error.problems


def _unknown_name(noun: str, name: str | None, names: Collection[str]) -> Iterator[LocatedProblem]:
    if name is not None and name not in names:
        yield (noun,), f"There is no {noun} {quote(name)}. {suggest(name, names)}"


def _past_the_end(at: float, scenario: Scenario) -> Iterator[LocatedProblem]:
    if scenario.duration is not None and at > scenario.duration:
        end = format_duration(scenario.duration)
        yield ("at",), f"{format_duration(at)} is past the end. Use {end} or less, or raise the duration."
