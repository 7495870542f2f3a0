"""Scalescope's own answers at a stop."""

from itertools import groupby

from engine.analysis.answers.answer import TITLES
from engine.lessons.scenes import answers_at
from engine.lessons.stops import Scene
from engine.scenario.model.scenario import Scenario

from ..simulate.runs import finished_run
from .prose import show, tag


def show_why(scene: Scene, scenario: Scenario) -> None:
    if scene.why is None:
        return
    why = scene.why
    subject = f"Job {why.job}" if why.job else f"Queue {why.queue}" if why.queue else f"Pool {why.pool}"
    answers = answers_at(finished_run(scenario).run, why, scene.at)
    parts = []
    for question, group in groupby(answers, lambda answer: answer.question):
        parts += [tag("p", f"{subject}: {TITLES[question]}", "kicker"), *(tag("p", answer.text) for answer in group)]
    nothing = f"{subject} has no nodes up." if why.pool else f"{subject} has no pending ask to explain."
    show(*parts or [tag("p", nothing)], style="why")
