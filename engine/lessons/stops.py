"""A stop is one step of a lesson. It shows a moment of a run, and may have a prediction or an exercise."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, JsonValue, model_validator

from ..notation.errors import BrokenRules, quote, suggest
from ..notation.fields import Duration, Listed, Lower, Name, Period, QueuePath, Section, Text, setting

_LONGEST_LINE = 300
_LONGEST_PROSE = 3_000

Bound = Annotated[Any, AfterValidator(str)]


def _text_up_to(most: int) -> AfterValidator:
    def check(text: str) -> str:
        if not (text := text.strip()):
            raise ValueError("It is blank. Write something here.")
        if len(text) > most:
            raise ValueError(f"It has {len(text):,} characters, too many for a screen. Use {most:,} or fewer.")
        return text

    return AfterValidator(check)


def _no_stray_colon(value: object) -> object:
    if isinstance(value, dict):
        raise ValueError("YAML reads this as a mapping, because of a colon or a brace in it. Put the text in quotes.")
    return value


Line = Annotated[Text, BeforeValidator(_no_stray_colon), _text_up_to(_LONGEST_LINE)]
Prose = Annotated[Text, BeforeValidator(_no_stray_colon), _text_up_to(_LONGEST_PROSE)]


def _has_a_chart(charts: tuple[str, ...]) -> tuple[str, ...]:
    if set(charts) == {"map"}:
        raise ValueError("The map needs a chart to go with it. Add one, such as nodes.")
    return charts


Charts = Annotated[
    tuple[Annotated[Literal["map", "tasks", "pods", "nodes", "use", "pending", "preemptions"], Lower], ...],
    Listed,
    AfterValidator(_has_a_chart),
]


def _one_or_more(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _labelled(values: object) -> object:
    """In a plain list, each value is its own label."""
    if not isinstance(values, list):
        return values
    if any(isinstance(value, dict | list | None) for value in values):
        raise ValueError("Such values need labels. Write them like {Before the fix: [YUNIKORN-2270], After it: []}.")
    return {str(value).lower() if isinstance(value, bool) else str(value): value for value in values}


class Why(Section):
    """The job, queue or pool that Scalescope is asked to explain."""

    job: Name | None = setting("Job", "Explain why its work is pending.", None)
    queue: QueuePath | None = setting("Queue", "Explain why its work is pending.", None)
    pool: Name | None = setting("Pool", "Explain why its nodes are still up. A worker group is CLUSTER/GROUP.", None)
    question: Annotated[Literal["pending", "no_node", "no_preemption", "stopped"], Lower] | None = setting(
        "Question", "For a job or queue: show the answers to this question alone.", None
    )

    @model_validator(mode="after")
    def _has_one_subject(self) -> Self:
        if [self.job, self.queue, self.pool].count(None) != 2:
            raise ValueError("Name one job, queue or pool. Write it like {job: training}.")
        if self.pool and self.question:
            raise BrokenRules([(("question",), "A pool has only one question. Leave this out.")])
        return self


class Scene(Section):
    """A moment of a run, and the words that go with it."""

    at: Period = setting("At", "The run is shown from its start to this time.")
    text: Prose = setting("Text", "A few sentences.")
    variant: Name | None = setting("Variant", "Show this variant. Empty means the scenario as it is.", None)
    charts: Charts = setting("Charts", "Empty means the lesson's charts.", ())
    why: Why | None = setting("Why", "Show Scalescope's own answers for this moment.", None)


class Prediction(Section):
    question: Prose = setting("Question", "What the student predicts.")
    choices: tuple[Line, ...] = setting("Choices", "The answers on offer.", min_length=2, max_length=6)
    answer: Line = setting("Answer", "The right choice, word for word.")
    reveal: Scene = setting("Reveal", "The scene to show once the student has chosen.")

    @model_validator(mode="after")
    def _one_choice_is_right(self) -> Self:
        if twice := next((choice for choice in self.choices if self.choices.count(choice) > 1), None):
            raise BrokenRules([(("choices",), f"{quote(twice)} is given twice. Keep one.")])
        if self.answer not in self.choices:
            remedy = suggest(self.answer, self.choices)
            raise BrokenRules([(("answer",), f"{quote(self.answer)} is not one of the choices. {remedy}")])
        return self


class Control(Section):
    """A setting that the student may change."""

    label: Line = setting("Label", "What the setting is called.")
    path: Annotated[tuple[Text, ...], BeforeValidator(_one_or_more)] = setting(
        "Path", "A setting path, or a list of paths that all take the value.", min_length=1, max_length=50
    )
    values: Annotated[dict[Line, JsonValue], BeforeValidator(_labelled)] = setting(
        "Values", "A list, or a mapping from labels to values. One is the scenario's own.", min_length=2, max_length=8
    )
    solution: Line | None = setting("Solution", "The right value, or its label. Empty means no change.", None)

    def settings(self, label: str) -> dict[str, JsonValue]:
        return dict.fromkeys(self.path, self.values[label])

    @model_validator(mode="after")
    def _solution_is_on_offer(self) -> Self:
        if self.solution is not None and self.solution not in self.values:
            remedy = suggest(self.solution, self.values)
            raise BrokenRules([(("solution",), f"{quote(self.solution)} is not one of the values. {remedy}")])
        return self


class Goal(Section):
    """Something that the student's run must show."""

    text: Line = setting("Text", "The goal in words.")
    figure: Text = setting("Figure", "A figure at the time `at`, such as pools[gpu].ready, or of the whole run.")
    at: Duration | None = setting("At", "The time of the snapshot.", None)
    equals: Bound | None = setting("Equals", "The value that it must have.", None)
    at_least: Bound | None = setting("At least", "The lowest value that will do.", None)
    at_most: Bound | None = setting("At most", "The highest value that will do.", None)

    @model_validator(mode="after")
    def _has_a_bound(self) -> Self:
        if (self.equals is None) == (self.at_least is None and self.at_most is None):
            raise ValueError("Say what the figure must be. Give either equals, or at_least, at_most or both.")
        return self


class Change(Section):
    """An exercise: the student picks settings, and the run shows whether they meet the goals."""

    controls: tuple[Control, ...] = setting("Controls", "What may be changed.", min_length=1, max_length=5)
    goals: tuple[Goal, ...] = setting("Goals", "All must be met.", min_length=1, max_length=6)
    hint: Prose | None = setting("Hint", "Shown on request.", None)
    solved: Prose = setting("Solved", "It replaces the stop's text once the goals are met.")

    @model_validator(mode="after")
    def _has_a_solution(self) -> Self:
        if all(control.solution is None for control in self.controls):
            raise BrokenRules([(("controls",), "No control has a solution. Add solution: to those that must change.")])
        return self


class Stop(Scene):
    title: Line = setting("Title", "The stop's heading.")
    predict: Prediction | None = setting("Predict", "A question to answer before seeing what happens.", None)
    change: Change | None = setting("Change", "Settings to change until the run meets some goals.", None)

    @model_validator(mode="after")
    def _has_one_activity(self) -> Self:
        if self.predict and self.change:
            raise BrokenRules([(("change",), "A stop cannot have both predict and change. Use two stops.")])
        return self
