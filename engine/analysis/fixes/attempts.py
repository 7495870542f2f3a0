"""Simulates changed scenarios within the budget, each only as far as it is needed."""

import json
from functools import lru_cache

from ...notation.errors import ScenarioError
from ...run import Run, build
from ...scenario.editing.paths import with_settings
from ...scenario.model.scenario import Scenario
from ...simulation.simulation import Simulation
from .budget import Budget, Meter
from .candidates.candidate import Settings

_RUNAWAY_FACTOR, _SPARE_EVENTS = 4, 30_000
"""A run with this many times the events of the original, and the spare ones too, is taken to be in a loop."""
_STEPS_BETWEEN_CHARGES = 200
_SCENARIOS_KEPT = 4


class Attempt:
    """A simulation that can be paused, and taken further if it still looks promising."""

    def __init__(self, simulation: Simulation, budget: Budget) -> None:
        self.simulation, self.is_over = simulation, False
        self._budget, self._meter = budget, Meter(simulation.events)

    def run_past(self, time: float) -> bool:
        """False if it seems to be in a loop, or the budget runs out."""
        simulation = self.simulation
        while simulation.now <= time and not self.is_over:
            if not self._budget.allows(0):
                return False
            for _ in range(_STEPS_BETWEEN_CHARGES):
                self.is_over = not simulation.step()
                if self.is_over or simulation.now > time:
                    break
            self._budget.spend(self._meter.since_last_read())
        return not simulation.at_event_limit


class Attempts:
    def __init__(self, run: Run, time: int, budget: Budget) -> None:
        """Each attempt lasts at least until `time`."""
        self._run, self._time, self._budget = run, time, budget
        self._changed = lru_cache(_SCENARIOS_KEPT)(self._change)

    def _change(self, settings_json: str) -> Scenario | None:
        self._budget.spend(self._budget.one_check)
        try:
            return with_settings(self._run.scenario, json.loads(settings_json))
        except ScenarioError:
            return None

    def accepts(self, settings: Settings) -> bool:
        return self._changed(json.dumps(settings)) is not None

    def begin(self, settings: Settings) -> Attempt | None:
        """None if the settings are refused."""
        if (scenario := self._changed(json.dumps(settings))) is None:
            return None
        try:
            simulation = build(scenario)
        except ScenarioError:
            return None
        simulation.event_limit = min(simulation.event_limit, _RUNAWAY_FACTOR * len(self._run.events) + _SPARE_EVENTS)
        simulation.prolong(self._time)
        return Attempt(simulation, self._budget)
