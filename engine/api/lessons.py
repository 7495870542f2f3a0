"""Loading lessons, and judging a student's work on them."""

from collections.abc import Callable
from contextlib import suppress
from itertools import groupby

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
from ..lessons.scenes import explanation_at, up_to
from ..lessons.stops import Change, Prediction, Scene, Stop
from ..notation.errors import BrokenRules, ScenarioError
from ..run import Run
from ..scenario.model.children import child_with_job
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
    is_group = why.pool not in [pool.name for pool in run.scenario.pools]
    pool, nodes = ("Worker group", "workers") if is_group else ("Pool", "nodes")
    subject = f"Job {why.job}" if why.job else f"Queue {why.queue}" if why.queue else f"{pool} {why.pool}"
    explanation = explanation_at(run, why, scene.at)
    groups = groupby(explanation.answers, lambda answer: answer.title)
    explained = [(f"{subject}: {title}", [each.text for each in answers]) for title, answers in groups]
    if explained and explanation.chain and not why.pool and why.question in (None, "no_node"):
        explained.append(("Behind that", [explanation.chain.lead]))
    noun = "task" if child_with_job(run.scenario, why.job or "") else run.scenario.placement.ask_noun
    lacking = f"{nodes} up" if why.pool else f"pending {noun} to explain"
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
