"""Few traces say how often their jobs checkpoint, so one interval can be given for all."""

from ..notation.durations import parse_duration
from ..notation.errors import quote, refuse
from ..scenario.checks.validation import from_data, to_data
from ..scenario.model.scenario import Scenario


def lacks_checkpoints(scenario: Scenario) -> bool:
    return any(job.stops_as_a_whole and job.checkpoint_every is None for job in scenario.jobs)


def with_checkpoints(scenario: Scenario, seconds: float) -> Scenario:
    """A copy in which jobs that stop as a whole checkpoint at this interval, unless they have their own."""
    data = to_data(scenario)
    for job in data.get("jobs", ()):
        if job.get("stops_as_a_whole"):
            job.setdefault("checkpoint_every", seconds)
    return from_data(data)


def parse_interval(text: str) -> float:
    """Seconds. Raises `ScenarioError`."""
    try:
        seconds = parse_duration(text)
    except ValueError as error:
        raise refuse("", str(error)) from None
    if not (seconds and text.strip()[-1].isalpha()):
        raise refuse("", f"{quote(text)} needs a unit and must be above 0. Write it like 30m or 1h.")
    return seconds
