"""Scalescope's own answers at a stop."""

from itertools import groupby

from engine.analysis.answers.answer import TITLES
from engine.lessons.model import Scene
from engine.lessons.scenes import answers_at
from engine.scenario.model import Scenario

from ..simulate.runs import recorded_run
from .prose import show, tag


def show_why(scene: Scene, scenario: Scenario) -> None:
    if scene.why is None:
        return
    subject = scene.why.job or scene.why.queue or scene.why.pool
    answers = answers_at(recorded_run(scenario).run, scene.why, scene.at)
    parts = []
    for question, group in groupby(answers, lambda answer: answer.question):
        parts += [tag("p", f"{subject}: {TITLES[question]}", "kicker"), *(tag("p", answer.text) for answer in group)]
    nothing = f"{subject} has no nodes up." if scene.why.pool else f"Nothing of the kind holds {subject} back."
    show(*parts or [tag("p", nothing)], style="why")
