"""What a stop shows of a run."""

from ..analysis.answers import Answer, Explainer
from ..notation.durations import ticks
from ..run import Run
from ..scenario.model.scenario import Scenario
from .model import Why


def up_to(scenario: Scenario, seconds: float) -> Scenario:
    """The same run, cut off there. Not even the scale of a chart can then give away what comes next."""
    return scenario.model_copy(update={"duration": seconds})


def answers_at(run: Run, why: Why, seconds: float) -> list[Answer]:
    explainer, time = Explainer(run), ticks(seconds)
    if why.pool:
        return list(explainer.pool(why.pool, time).answers)
    explanation = explainer.job(why.job, time) if why.job else explainer.queue(why.queue or "", time)
    return [answer for answer in explanation.answers if why.question in (None, answer.question)]
