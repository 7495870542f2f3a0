"""Loading lessons, and judging a student's work on them."""

from collections.abc import Callable
from contextlib import suppress
from itertools import groupby

from ..analysis.answers.answer import TITLES
from ..lessons.exercises import Exercise
from ..lessons.files import (
    dump_lesson,
    for_link,
    lesson_data,
    load_shipped,
    parse_lesson,
    shipped_names,
    shipped_text,
    unpack_lesson,
)
from ..lessons.lesson import Lesson
from ..lessons.progress import Progress, is_finished, score
from ..lessons.scenes import answers_at, up_to
from ..lessons.stops import Change, Prediction, Scene, Stop
from ..notation.errors import BrokenRules, ScenarioError
from ..run import Run
from ..scenario.model.scenario import Scenario

__all__ = [
    "BrokenRules",
    "Change",
    "Exercise",
    "Lesson",
    "Prediction",
    "Progress",
    "Scene",
    "Stop",
    "dump_lesson",
    "explain_scene",
    "for_link",
    "is_finished",
    "judge_last_picks",
    "lesson_data",
    "load_shipped",
    "parse_lesson",
    "score",
    "shipped_lessons",
    "shipped_text",
    "unpack_lesson",
    "up_to",
]


def shipped_lessons() -> dict[str, Lesson]:
    """By name, in teaching order, without the lessons of a system that is not in the registry."""
    return {name: load_shipped(name) for name in shipped_names()}


def explain_scene(run: Run, scene: Scene) -> list[tuple[str, list[str]]]:
    """Scalescope's own answers at a stop, as headings with their sentences."""
    if (why := scene.why) is None:
        return []
    subject = f"Job {why.job}" if why.job else f"Queue {why.queue}" if why.queue else f"Pool {why.pool}"
    groups = groupby(answers_at(run, why, scene.at), lambda answer: answer.question)
    explained = [(f"{subject}: {TITLES[question]}", [each.text for each in answers]) for question, answers in groups]
    lacking = "nodes up" if why.pool else f"pending {run.scenario.placement.ask_noun} to explain"
    return explained or [("", [f"{subject} has no {lacking}."])]


def judge_last_picks(lesson: Lesson, work: Progress, run_of: Callable[[Scenario, int], Run]) -> None:
    """A student who picks values and goes on at once has left the stop before its run was judged.

    `run_of` is given a scenario and the index of its stop.
    """
    for index, picks in work.picks.items():
        stop = lesson.stops[index]
        if stop.change and index not in work.solved | work.given_up:
            with suppress(BrokenRules, ScenarioError):  # The stop itself says what is wrong.
                exercise = Exercise(stop.change, lesson.scenario_of(stop.variant))
                if all(goal.met for goal in exercise.judge(run_of(exercise.scenario(picks), index))):
                    work.note_solved(index)
