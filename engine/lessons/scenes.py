"""Works out what a scene shows: the run up to its moment, and the answers to its "why"."""

from ..analysis.answers import Answer, Explainer
from ..notation.durations import ticks
from ..run import Run
from ..scenario.model.scenario import Scenario
from .stops import Why


def up_to(scenario: Scenario, seconds: float) -> Scenario:
    """Cut the run off at that time, so that not even the scale of a chart gives away what comes next."""
    return scenario.model_copy(update={"duration": seconds})


def answers_at(run: Run, why: Why, seconds: float) -> list[Answer]:
    explainer, time = Explainer(run), ticks(seconds)
    if why.pool:
        return list(explainer.pool(why.pool, time).answers)
    explanation = explainer.job(why.job, time) if why.job else explainer.queue(why.queue or "", time)
    return [answer for answer in explanation.answers if why.question in (None, answer.question)]
