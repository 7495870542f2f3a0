"""Runs a scenario with some settings changed, and judges the result against the run that was asked about."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from operator import le

from ...run import Run, build
from ...scenario.errors import ScenarioError
from ...scenario.paths import with_settings
from ...simulation.simulation import Simulation
from .accounts import Accounts
from .goals import NEVER, AsksStart, Goal
from .levers.lever import Settings

_WORTHWHILE = 0.05
"""The share of the time still to wait that a fix must save. Any change shifts a busy run by less than this."""
_NEARLY_ALL = 0.95
_MOST_RUNS, _FEWEST_RUNS = 32, 4
_MOST_EVENTS = 600_000
"""Over the runs that look for levers. A count of work, unlike a clock, gives the same fixes on every machine."""
_SPARE_EVENTS = 30_000
_RUNAWAY = 4
"""A run with this many times the events of the first, and those to spare, is going round in circles."""


@dataclass(frozen=True)
class Gain:
    """By the time `by`, `count` of the goal's asks have started, or its nodes gone. Without the fix, fewer have."""

    count: int = 0
    by: int = 0
    saved: float = 0
    """In ticks from the moment on, over all of them."""

    def rivals(self, best: "Gain", moment: int) -> bool:
        """To be done by the moment that was asked about is soon enough."""
        in_time = self.by <= max(best.by, moment) or self.count > best.count
        return self.count >= best.count and in_time and self.saved >= _NEARLY_ALL * best.saved


@dataclass(frozen=True)
class Trial:
    run: Run
    times: Sequence[float]
    gain: Gain
    accounts: Accounts
    loses_work: bool
    is_proof: bool
    """It gains enough, loses no work, and leaves the jobs or the pool better off over the whole run."""


class Prover:
    def __init__(self, run: Run, goal: Goal) -> None:
        self.run, self.goal = run, goal
        self.times = goal.times(run.events)
        self.accounts = Accounts(run)
        self.runs_left = min(max(_MOST_EVENTS // (len(run.events) + 1), _FEWEST_RUNS), _MOST_RUNS)
        self.runs_to_narrow = self.runs_left
        """For each lever that works, to find its smallest stop."""
        self._trials = {json.dumps({}): self._weigh(run)}

    def accepts(self, settings: Settings) -> bool:
        try:
            with_settings(self.run.scenario, settings)
        except ScenarioError:
            return False
        return True

    def trial(self, settings: Settings) -> Trial | None:
        """As `judge`, but None too once no runs are left."""
        if json.dumps(settings, sort_keys=True) not in self._trials:
            if self.runs_left <= 0:
                return None
            self.runs_left -= 1
        return self.judge(settings)

    def judge(self, settings: Settings) -> Trial | None:
        """None if the settings are refused, or the run runs away."""
        key = json.dumps(settings, sort_keys=True)
        if key not in self._trials:
            if not (simulation := self._simulate(settings, NEVER)):
                return None
            self._trials[key] = self._weigh(Run(simulation, self.goal.time))
        return self._trials[key]

    def rivals(self, settings: Settings, best: Trial) -> bool:
        """Whether they gain as much. It takes only the part of a run up to then, so it is not yet a proof."""
        simulation = self._simulate(settings, max(best.gain.by, self.goal.time))
        if simulation is None:
            return False
        gain, wanted = (self._gain(times, best.gain) for times in (self.goal.times(simulation.events), best.times))
        return gain.rivals(wanted, self.goal.time)

    def _simulate(self, settings: Settings, until: float) -> Simulation | None:
        try:
            simulation = build(with_settings(self.run.scenario, settings))
        except ScenarioError:
            return None
        simulation.event_limit = min(simulation.event_limit, _RUNAWAY * len(self.run.events) + _SPARE_EVENTS)
        simulation.prolong(self.goal.time)
        while simulation.now <= until and simulation.step():
            pass
        return None if simulation.at_event_limit else simulation

    def _gain(self, times: Sequence[float], within: Gain | None = None) -> Gain:
        moment, pairs = self.goal.time, list(zip(times, self.times, strict=True))[: within.count if within else None]
        sooner = [rank for rank, (after, before) in enumerate(pairs) if after < before]
        if not sooner:
            return Gain()
        by = int(times[sooner[-1]])
        # What never happens is counted as happening at the end.
        end = max(self.run.end, within.by if within else by)
        saved = sum(min(before, end) - min(max(after, moment), end) for after, before in pairs)
        return Gain(sooner[-1] + 1, by, saved)

    def _weigh(self, run: Run) -> Trial:
        times, accounts = self.goal.times(run.events), Accounts(run)
        gain, end = self._gain(times), max(run.end, self.run.end)
        more = self.times.count(NEVER) - times.count(NEVER)
        to_wait = sum(min(time, end) - self.goal.time for time in self.times[: gain.count])
        gains = gain.count > 0 and gain.saved >= 0 and (more > 0 or (more == 0 and gain.saved >= _WORTHWHILE * to_wait))
        after, before = self._burden(accounts, end), self._burden(self.accounts, end)
        is_better = after != before and all(map(le, after, before))
        loses_work = not accounts.lost <= self.accounts.lost or self._strands_work(accounts)
        return Trial(run, times, gain, accounts, loses_work, gains and is_better and not loses_work)

    def _burden(self, accounts: Accounts, end: int) -> tuple[int, int]:
        """The asks that are pending, or the nodes that are up: at the end, and summed over time."""
        goal = self.goal
        levels = (
            [accounts.pending[job] for job in goal.arrived]
            if isinstance(goal, AsksStart)
            else [accounts.nodes[goal.pool]]
        )
        return sum(level.last for level in levels), sum(level.ticks_until(end) for level in levels)

    def _strands_work(self, accounts: Accounts) -> bool:
        """Nodes must not go at the price of asks that never start. Those that wait for a boot at the end will."""
        if isinstance(self.goal, AsksStart) or accounts.booting:
            return False
        return any(level.last > self.accounts.pending[job].last for job, level in accounts.pending.items())
