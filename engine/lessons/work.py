"""What a student has done in a lesson, and how that is told to them."""

from dataclasses import dataclass, field

from ..notation.phrases import counted
from .exercises import Picks
from .model import Lesson


@dataclass
class Work:
    """By the stop's index."""

    guesses: dict[int, str | None] = field(default_factory=dict)
    """None where the answer was shown without a guess."""
    picks: dict[int, Picks] = field(default_factory=dict)
    solved: set[int] = field(default_factory=set)
    """Without having seen the solution first."""
    given_up: set[int] = field(default_factory=set)
    place: int = 0
    """The stop that was last open."""

    def add_earlier(self, earlier: "Work") -> None:
        """The first guess at a question stands, and the latest picks do."""
        self.guesses |= earlier.guesses
        self.picks = earlier.picks | self.picks
        self.solved |= earlier.solved
        self.given_up |= earlier.given_up
        self.place = self.place or earlier.place

    def note_solved(self, index: int) -> None:
        if index not in self.given_up:
            self.solved.add(index)


def is_finished(lesson: Lesson, work: Work) -> bool:
    """Whether the student is at the end, and has passed over no question or exercise on the way."""
    tasks = {index for index, stop in enumerate(lesson.stops) if stop.predict or stop.change}
    return work.place == len(lesson.stops) and tasks <= {*work.guesses, *work.solved, *work.given_up}


def score(lesson: Lesson, work: Work) -> str:
    sentences = []
    answers = {index: stop.predict.answer for index, stop in enumerate(lesson.stops) if stop.predict}
    if answers:
        right = sum(work.guesses.get(index) == answer for index, answer in answers.items())
        sentences.append(f"You got {right} of {counted(len(answers), 'prediction')} right.")
    if unanswered := sum(work.guesses.get(index) is None for index in answers):
        sentences.append(f"You made no guess on {counted(unanswered, 'prediction')}.")
    if exercises := sum(stop.change is not None for stop in lesson.stops):
        sentences.append(f"You solved {len(work.solved)} of {counted(exercises, 'exercise')}.")
    if shown := len(work.given_up - work.solved):
        sentences.append(f"You were shown the solution of {counted(shown, 'exercise')}, which does not count.")
    return " ".join(sentences)
