import pytest

from engine.lessons.files import load_shipped
from engine.lessons.progress import Progress, is_finished, score

BASICS = load_shipped("basics")
QUESTION, EXERCISE, END = 1, 3, 4


@pytest.mark.parametrize(
    ("progress", "finished"),
    [
        (Progress(place=END), False),
        (Progress({QUESTION: None}, place=END), False),
        (Progress({QUESTION: None}, given_up={EXERCISE}, place=END), True),
    ],
)
def test_jumping_to_the_end_does_not_finish_a_lesson(progress, finished):
    assert is_finished(BASICS, progress) == finished


def test_the_score_tells_what_was_shown_apart_from_what_was_wrong_or_solved():
    progress = Progress({QUESTION: None}, given_up={EXERCISE})
    progress.note_solved(EXERCISE)
    told = score(BASICS, progress)
    assert all(words in told for words in ("no guess on 1", "solved 0 of 1", "shown the solution of 1"))
    told = score(BASICS, Progress({QUESTION: "2 nodes"}, solved={EXERCISE}, given_up={EXERCISE}))
    assert ("no guess" in told, "shown" in told, "solved 1 of 1" in told) == (False, False, True)


def test_what_was_done_before_a_reload_joins_what_was_done_since():
    progress = Progress({QUESTION: "1 node"}, {EXERCISE: ("b",)})
    progress.add_earlier(Progress({QUESTION: None}, {EXERCISE: ("a",)}, given_up={EXERCISE}, place=END))
    assert progress == Progress({QUESTION: None}, {EXERCISE: ("b",)}, given_up={EXERCISE}, place=END)
