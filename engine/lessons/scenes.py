"""Works out what a scene shows: the run up to its moment, and the answers to its "why"."""

from dataclasses import replace

from ..analysis.answers import Explainer, Explanation
from ..notation.durations import ticks
from ..run import Run
from ..scenario.model.scenario import Scenario
from .stops import Why


def up_to(scenario: Scenario, seconds: float) -> Scenario:
    """Cut the run off at that time, so that not even the scale of a chart gives away what comes next."""
    return scenario.model_copy(update={"duration": seconds})


def explanation_at(run: Run, why: Why, seconds: float) -> Explanation:
    explainer, time = Explainer(run), ticks(seconds)
    if why.pool:
        return explainer.pool(why.pool, time)
    explanation = explainer.job(why.job, time) if why.job else explainer.queue(why.queue or "", time)
    return replace(
        explanation, answers=tuple(one for one in explanation.answers if why.question in (None, one.question))
    )
