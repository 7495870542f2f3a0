"""One run of a sweep. Workers are given JSON and answer in JSON, so they share no objects with the caller."""

import json
from typing import Any

from pydantic import BaseModel, ConfigDict

from ...notation.errors import ScenarioError
from ...run import simulate
from ...scenario.checks.validation import from_data
from ...scenario.editing.paths import assign
from ...scenario.model.child_clusters import SECTION
from ...scenario.model.figures import figures_for
from ...scenario.model.scenario import Scenario
from ...simulation.events import AskPreempted, WorkloadEvicted
from ..figures import Measurements
from .grid import Settings
from .sweepable_settings import chosen_sweeping, with_implied

CURRENT = -1
"""The combination number that stands for the scenario's own settings."""

_MOST_PROBLEMS = 3


class PlannedRun(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    number: int
    seed: int
    set: Settings

    def scenario(self, scenario_json: str) -> Scenario:
        """Raises `ScenarioError`."""
        data = json.loads(scenario_json)
        # Only a child cluster's settings imply others, and reading a large scenario twice is slow.
        is_for_child = any(path.startswith(SECTION) for path in self.set)
        settings = with_implied(from_data(data), self.set) if is_for_child else self.set
        for path, value in ({"seed": self.seed} | settings).items():
            assign(data, path, value)
        return from_data(data)


class ResultRow(PlannedRun):
    """A run and its outcome: its figures, or the reason why there are none. It is one line of a results file."""

    summary: dict[str, Any] | None = None
    figures: dict[str, float] = {}
    """By the figures' paths."""
    preempted_for: tuple[str, ...] = ()
    """The queues whose guarantees or nominal quotas caused a preemption."""
    reason: str | None = None


def run_one(scenario_json: str, planned_json: str) -> str:
    """Takes a `PlannedRun` and returns a `ResultRow`, both as JSON."""
    planned = PlannedRun.model_validate_json(planned_json)
    try:
        outcome = _outcome(planned.scenario(scenario_json))
    except ScenarioError as error:
        outcome = {"reason": " ".join(map(str, error.problems[:_MOST_PROBLEMS]))}
    except Exception as error:  # One failed run must not cost the hours spent on the others.
        outcome = {"reason": f"The run failed because of a bug in Scalescope: {error!r}"}
    return ResultRow(**dict(planned), **outcome).model_dump_json()


def _outcome(scenario: Scenario) -> dict[str, Any]:
    run = simulate(scenario)
    if run.stopped_early:
        return {"reason": f"The run seems to be in a loop: it was stopped at the limit of {len(run.events):,} events."}
    measured = Measurements(run)
    values, resources = measured.figures(), scenario.resource_names()
    causes = {event.cause for event in run.events if isinstance(event, AskPreempted | WorkloadEvicted)}
    systems = chosen_sweeping(scenario)
    claiming = {part.claiming_queue(cause) for cause in causes for part in systems}
    return {
        "summary": measured.ledger.summary(run.end),
        "figures": {
            each.path: each.of(values)
            for queue in (None, *scenario.groups().tree)
            for each in figures_for(resources, queue)
        },
        "preempted_for": sorted(filter(None, claiming)),
    }
