"""One run of a sweep. Workers are given JSON and answer in JSON, so they share no objects with whoever asks."""

import json
from typing import Any

from pydantic import BaseModel, ConfigDict

from ...notation.errors import ScenarioError
from ...run import simulate
from ...scenario.checks.validation import from_data
from ...scenario.editing.paths import assign
from ...scenario.model.figures import figures_for
from ...scenario.model.scenario import Scenario
from ...simulation.events import AskPreempted
from ...systems.yunikorn.causes import UnderGuarantee
from ..figures import Reading
from .grid import Settings

CURRENT = -1
"""In place of a combination's number: the scenario's own settings."""

_MOST_PROBLEMS = 3


class PlannedRun(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    number: int
    seed: int
    set: Settings

    def scenario(self, scenario_json: str) -> Scenario:
        """Raises `ScenarioError`."""
        data = json.loads(scenario_json)
        for path, value in ({"seed": self.seed} | self.set).items():
            assign(data, path, value)
        return from_data(data)


class ResultRow(PlannedRun):
    """A trial and what came of it: figures, or the reason why there are none."""

    summary: dict[str, Any] | None = None
    figures: dict[str, float] = {}
    """By their paths."""
    preempted_for: tuple[str, ...] = ()
    """The queues whose guarantees caused a preemption."""
    reason: str | None = None


def run_one(scenario_json: str, planned_json: str) -> str:
    """The row, as JSON."""
    planned = PlannedRun.model_validate_json(planned_json)
    try:
        outcome = _outcome(planned.scenario(scenario_json))
    except ScenarioError as error:
        outcome = {"reason": " ".join(map(str, error.problems[:_MOST_PROBLEMS]))}
    except Exception as error:  # Hours of other runs should not be lost to one.
        outcome = {"reason": f"The run failed, which is a fault in Scalescope: {error!r}"}
    return ResultRow(**dict(planned), **outcome).model_dump_json()


def _outcome(scenario: Scenario) -> dict[str, Any]:
    run = simulate(scenario)
    if run.stopped_early:
        return {"reason": f"It passed the limit on events, with {len(run.events):,}: it seems to go round in circles."}
    reading = Reading(run)
    values, resources = reading.figures(), scenario.resource_names()
    causes = (event.cause for event in run.events if isinstance(event, AskPreempted))
    return {
        "summary": reading.ledger.summary(run.end),
        "figures": {
            each.path: each.of(values)
            for queue in (None, *scenario.queue_tree())
            for each in figures_for(resources, queue)
        },
        "preempted_for": sorted({cause.guarantor for cause in causes if isinstance(cause, UnderGuarantee)}),
    }
