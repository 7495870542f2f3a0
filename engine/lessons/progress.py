"""A student's progress through a lesson, and their score."""

from dataclasses import dataclass, field

from ..notation.phrases import counted
from .exercises import Picks
from .lesson import Lesson


@dataclass
class Progress:
    """The keys and members are the indexes of stops."""

    guesses: dict[int, str | None] = field(default_factory=dict)
    """None where the answer was shown without a guess."""
    picks: dict[int, Picks] = field(default_factory=dict)
    solved: set[int] = field(default_factory=set)
    """The exercises that were solved without seeing the solution first."""
    given_up: set[int] = field(default_factory=set)
    place: int = 0
    """The index of the stop that was last open."""

    def add_earlier(self, earlier: "Progress") -> None:
        """The first guess at a question counts, but the latest picks replace earlier ones."""
        self.guesses |= earlier.guesses
        self.picks = earlier.picks | self.picks
        self.solved |= earlier.solved
        self.given_up |= earlier.given_up
        self.place = self.place or earlier.place

    def note_solved(self, index: int) -> None:
        if index not in self.given_up:
            self.solved.add(index)


def is_finished(lesson: Lesson, progress: Progress) -> bool:
    """Whether the student is at the end, and has skipped no question or exercise."""
    activities = {index for index, stop in enumerate(lesson.stops) if stop.predict or stop.change}
    done = {*progress.guesses, *progress.solved, *progress.given_up}
    return progress.place == len(lesson.stops) and activities <= done


def score(lesson: Lesson, progress: Progress) -> str:
    sentences = []
    answers = {index: stop.predict.answer for index, stop in enumerate(lesson.stops) if stop.predict}
    if answers:
        right = sum(progress.guesses.get(index) == answer for index, answer in answers.items())
        sentences.append(f"You got {right} of {counted(len(answers), 'prediction')} right.")
    if unanswered := sum(progress.guesses.get(index) is None for index in answers):
        sentences.append(f"You made no guess on {counted(unanswered, 'prediction')}.")
    if exercises := sum(stop.change is not None for stop in lesson.stops):
        sentences.append(f"You solved {len(progress.solved)} of {counted(exercises, 'exercise')}.")
    if shown := len(progress.given_up - progress.solved):
        sentences.append(f"You were shown the solution of {counted(shown, 'exercise')}, which does not count.")
    return " ".join(sentences)
