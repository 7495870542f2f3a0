"""Loading lessons, and judging a student's work on them."""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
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
from ..lessons.goals import judge
from ..lessons.lesson import Lesson
from ..lessons.progress import Progress, is_finished, score
from ..lessons.scenes import explanation_at, up_to
from ..lessons.stops import Change, Goal, Prediction, Scene, Stop, Why
from ..notation.errors import BrokenRules, ScenarioError
from ..run import Run
from ..scenario.model.children import child_with_job
from ..scenario.model.scenario import Scenario
from ..worker import Task, Tasks

__all__ = [
    "BrokenRules",
    "Change",
    "Exercise",
    "Lesson",
    "Prediction",
    "Progress",
    "Scene",
    "Stop",
    "UploadedLesson",
    "dump_lesson",
    "explain_scene",
    "for_link",
    "is_finished",
    "is_priced",
    "judge",
    "last_picks",
    "lesson_data",
    "load_shipped",
    "score",
    "shipped_lessons",
    "shipped_text",
    "unpack_lesson",
    "up_to",
]


def shipped_lessons() -> dict[str, Lesson]:
    """By name, in teaching order, without the lessons of a system that is not in the registry."""
    return {name: load_shipped(name) for name in shipped_names()}


def explain_scene(run: Run, why: Why, seconds: float) -> list[tuple[str, list[str]]]:
    """Scalescope's own answers at a stop, as headings with their sentences."""
    is_group = why.pool not in [pool.name for pool in run.scenario.pools]
    pool, nodes = ("Worker group", "workers") if is_group else ("Pool", "nodes")
    subject = f"Job {why.job}" if why.job else f"Queue {why.queue}" if why.queue else f"{pool} {why.pool}"
    explanation = explanation_at(run, why, seconds)
    groups = groupby(explanation.answers, lambda answer: answer.title)
    explained = [(f"{subject}: {title}", [each.text for each in answers]) for title, answers in groups]
    if explained and explanation.chain and not why.pool and why.question in (None, "no_node"):
        explained.append(("Behind that", [explanation.chain.lead]))
    noun = "task" if child_with_job(run.scenario, why.job or "") else run.scenario.placement.ask_noun
    lacking = f"{nodes} up" if why.pool else f"pending {noun} to explain"
    return explained or [("", [f"{subject} has no {lacking}."])]


def is_priced(run: Run) -> bool:
    return bool(run.snapshot()["cost"])


def last_picks(lesson: Lesson, work: Progress) -> Iterator[tuple[int, Scenario, tuple[Goal, ...]]]:
    """A student who picks values and goes on at once has left the stop before its run was judged.

    For each exercise that is still open: the index of its stop, the scenario with the picks, and its goals.
    """
    for index, picks in work.picks.items():
        stop = lesson.stops[index]
        if stop.change and index not in work.solved | work.given_up:
            with suppress(BrokenRules, ScenarioError):  # The stop itself says what is wrong.
                yield index, Exercise(stop.change, lesson.scenario_of(stop.variant)).scenario(picks), stop.change.goals


@dataclass(frozen=True)
class UploadedLesson:
    """A teacher's file. It is read at once, but its exercises are run by a worker, since they may be long."""

    lesson: Lesson
    check: Task | None
    """It fails with the problems of the exercises."""

    @classmethod
    def read(cls, content: bytes, tasks: Tasks) -> "UploadedLesson":
        """Raises `ScenarioError`."""
        lesson = parse_lesson(content, runs_exercises=False)
        has_exercises = any(stop.change for stop in lesson.stops)
        return cls(lesson, tasks.start("lesson", _check, b64encode(content).decode()) if has_exercises else None)


def _check(content: str) -> Iterable[None]:
    parse_lesson(b64decode(content))
    return ()
