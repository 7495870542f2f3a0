"""Reads and writes lessons as files and links, and finds the lessons that ship with Scalescope."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from ..notation.errors import Problem, ScenarioError, quote, refuse, suggest
from ..notation.fields import FOR_PEOPLE
from ..notation.yaml_text import lines_of, read_yaml, write_yaml
from ..scenario.checks.validation import path_to, to_data, validated
from ..scenario.editing.unused_labels import without_unused_labels
from ..scenario.storing.link_tokens import damaged_link, unpack
from ..shipped_data import DATA
from .exercises import exercise_problems
from .lesson import Lesson

MAX_LESSON_BYTES = 2**20
MAX_LESSON_VALUES = 20_000
"""YAML aliases count in full, because each variant and control value is checked on a copy of the scenario."""

_FOLDER = DATA / "lessons"


def parse_lesson(text: str | bytes, *, runs_exercises: bool = True) -> Lesson:
    """Read a teacher's file, and run its exercises to see that they can be solved. Raises `ScenarioError`."""
    if len(text) > MAX_LESSON_BYTES:
        raise refuse("", f"It is larger than {MAX_LESSON_BYTES // 2**20} MiB. Give a lesson a small scenario.")
    data = read_yaml(text)
    try:
        lesson = _from_data(data)
        found = exercise_problems(lesson) if runs_exercises else ()
        problems = [Problem(path_to(where, data), message, where) for where, message in found]
        if not problems:
            return lesson
    except ScenarioError as error:
        problems = list(error.problems)
    lines = lines_of(text, [problem.location for problem in problems])
    raise ScenarioError(replace(problem, line=line) for problem, line in zip(problems, lines, strict=True))


def lesson_data(lesson: Lesson) -> dict[str, Any]:
    """Plain data without defaults, for a link or a file."""
    data = lesson.model_dump(mode="json", exclude_defaults=True, context=FOR_PEOPLE)
    return {"format": lesson.format, **data, "scenario": to_data(lesson.scenario)}


def for_link(lesson: Lesson) -> Lesson:
    """Drop the imported labels that the scenario does not use and that no variant or exercise names."""
    if not lesson.scenario.imported_labels:
        return lesson
    settings, scenario = lesson.model_dump_json(include={"variants", "stops"}), lesson.scenario
    unnamed = tuple(key for key in lesson.scenario.imported_labels if key not in settings)
    stripped = without_unused_labels(scenario.model_copy(update={"imported_labels": unnamed}))
    return lesson.model_copy(update={"scenario": stripped})


def dump_lesson(lesson: Lesson) -> str:
    return write_yaml(lesson_data(lesson))


def unpack_lesson(token: str) -> Lesson:
    """The lesson that a link carries. Nothing is run. Raises `ScenarioError`."""
    data = unpack(token, MAX_LESSON_BYTES)
    if not isinstance(data, dict):
        raise damaged_link()
    return _from_data(data)


@cache
def shipped_names() -> list[str]:
    """In teaching order, and without the lessons on a system that is not in the registry."""
    names = []
    for name in _shipped_files():
        with suppress(ScenarioError):
            load_shipped(name)
            names.append(name)
    return names


def _shipped_files() -> dict[str, Path]:
    """A file's name is its place in the teaching order, a dash, and the name that links use."""
    return {path.stem.partition("-")[2]: path for path in sorted(_FOLDER.glob("*.yaml"))}


def shipped_text(name: str) -> str:
    if name not in (files := _shipped_files()):
        raise refuse("", f"There is no lesson {quote(name)}. {suggest(name, files)}")
    return files[name].read_text("utf-8")


@cache
def load_shipped(name: str) -> Lesson:
    return _from_data(read_yaml(shipped_text(name)))


def _from_data(data: object) -> Lesson:
    if not isinstance(data, dict):
        found = "It is empty" if data is None else f"It holds {quote(data)}"
        raise refuse("", f"{found}, not a lesson. A lesson has the fields title:, scenario: and stops:.")
    if "stops" not in data and ("pools" in data or "jobs" in data):
        raise refuse("", "This is a scenario, not a lesson. Indent it under scenario:, and add title: and stops:.")
    if any(islice(_values(data), MAX_LESSON_VALUES, None)):
        raise refuse("", f"It holds over {MAX_LESSON_VALUES:,} values. Give a lesson a small scenario, using repeat.")
    return validated(Lesson, data)


def _values(data: object) -> Iterable[bool]:
    yield True
    if isinstance(data, dict | list):
        for inner in data.values() if isinstance(data, dict) else data:
            yield from _values(inner)
