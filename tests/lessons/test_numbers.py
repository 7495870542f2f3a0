"""Every number in a shipped lesson's words is worked out again here, from its runs.

A module in claims/ gives, for each part of a lesson, the phrases that it must hold. Each phrase is struck out once, and
no number may be left. So a number that is wrong fails, and so does one that nobody has written a claim for.
"""

import re
from importlib import import_module

import pytest

from engine.lessons.files import load_shipped, shipped_names, shipped_text
from engine.lessons.lesson import Lesson
from engine.notation.durations import format_duration
from engine.notation.yaml_text import read_yaml
from engine.scenario.checks.validation import validated
from engine.shipped_data import DATA
from tests.lessons.claims.facts import Facts

WORDS = "zero one two three four five six seven eight nine ten eleven twelve dozens? hundreds? thousands? millions?"
WORDS += (
    r" (thir|four|fif|six|seven|eigh|nine)teen (twen|thir|for|fif|six|seven|eigh|nine)ty half halve twice double triple"
)
NUMBER = re.compile(rf"\S*\d\S*|\b(?:{'|'.join(WORDS.split())})\b", re.IGNORECASE)


def parts_of(lesson):
    """All that a student can read, but for goals, wrong choices and plain values, which have tests of their own."""
    cover = [lesson.title, lesson.summary, *(source.text for source in lesson.sources)]
    cover += [lesson.scenario.name, lesson.scenario.question, lesson.scenario.description]
    parts = {
        "cover": cover,
        "assumed": [lesson.assumed],
        "variants": [variant.label for variant in lesson.variants.values()],
        "takeaways": [lesson.takeaways],
    }
    for stop in lesson.stops:
        assert stop.title not in parts
        texts = parts[stop.title] = [stop.title, stop.text]
        if predict := stop.predict:
            texts += [predict.question, f"Answer: {predict.answer}", predict.reveal.text]
        if change := stop.change:
            texts += [change.hint, change.solved]
            for control in change.controls:
                texts += [control.label, *(label for label, value in control.values.items() if label != str(value))]
    return {part: re.sub(r"[*`]", "", " ".join(" ".join(filter(None, texts)).split())) for part, texts in parts.items()}


def unchecked(lesson, claims):
    parts = parts_of(lesson)
    assert claims.keys() <= parts.keys()
    for part, text in parts.items():
        for phrase in filter(None, map(str.strip, claims.get(part, "").split("|"))):
            text, found = re.subn(rf"(?<!\w)(?<!\d[.,]){re.escape(phrase)}(?!\w|[.,]\d)", "…", text, count=1)
            if not found:
                yield f"{part}: it does not say {phrase!r}"
        yield from (f"{part}: nothing checks {number[0]!r}" for number in NUMBER.finditer(text))


def claims_of(name):
    return import_module(f"tests.lessons.claims.{name.replace('-', '_')}").claims(Facts(load_shipped(name)))


@pytest.mark.parametrize("name", shipped_names())
def test_every_number_in_a_lesson_is_what_its_runs_give(name):
    complaints = list(unchecked(load_shipped(name), claims_of(name)))
    assert not complaints, "\n".join(complaints)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("has 2 nodes", "has 12 nodes", "it does not say 'has 2 nodes of 4 GPUs'"),
        ("has placed them all.", "has placed them all in 3s.", "nothing checks '3s.'"),
        ("has placed them all.", "has placed all six.", "nothing checks 'six'"),
        ("has placed them all.", "has placed 6 pods of 1 GPU.", "nothing checks '6'"),
    ],
)
def test_a_number_that_is_changed_added_spelt_out_or_repeated_is_caught(old, new, complaint):
    lesson = validated(Lesson, read_yaml(shipped_text("basics").replace(old, new)))
    assert f"Pods run on nodes: {complaint}" in list(unchecked(lesson, claims_of("basics")))


@pytest.mark.parametrize("name", shipped_names())
def test_a_goal_says_the_time_and_the_bound_that_it_is_judged_by(name):
    for goal in [goal for stop in load_shipped(name).stops if stop.change for goal in stop.change.goals]:
        judged = [goal.at and format_duration(goal.at), goal.equals, goal.at_least, goal.at_most]
        assert [number[0].replace(",", "") for number in NUMBER.finditer(goal.text)] == list(filter(None, judged))


@pytest.mark.parametrize("name", shipped_names())
def test_no_wrong_choice_has_the_numbers_of_the_answer(name):
    for predict in [stop.predict for stop in load_shipped(name).stops if stop.predict]:
        numbers = {choice: re.findall(r"\d+", choice) for choice in predict.choices}
        right = numbers.pop(predict.answer)
        assert not right or right not in numbers.values()


def test_no_file_of_the_lessons_folder_is_left_off_the_list_for_a_mistake_in_it():
    for path in sorted((DATA / "lessons").glob("*.yaml")):
        assert validated(Lesson, read_yaml(path.read_text("utf-8"))).stops
        assert path.stem.partition("-")[2] in shipped_names()
