"""Runs a scenario with some settings changed, and judges the result against the run that was asked about."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from operator import le

from ...notation.errors import ScenarioError
from ...run import Run, build
from ...scenario.editing.paths import with_settings
from ...simulation.events import Event, Outcome
from ...simulation.simulation import Simulation
from .candidates.candidate import Settings
from .goals import NEVER, AsksStart, Goal, WorkKept, events_of
from .totals import RunTotals
from .unfair_gains import RunStart, over_limits

_WORTHWHILE = 0.05
"""The share of the remaining wait that a fix must save. Any change shifts a busy run by less than this."""
_NEARLY_ALL = 0.95
_CENT = 0.01
_MOST_RUNS, _FEWEST_RUNS = 32, 4
_MOST_EVENTS = 600_000
"""For all the runs of one stage. Counting work, and not time, gives the same fixes on every machine."""
_RUNAWAY_FACTOR, _SPARE_EVENTS = 4, 30_000
"""A run with this many times the events of the original, and the spare ones too, is taken to be in a loop."""


@dataclass(frozen=True)
class Gain:
    """By the time `by`, `count` of the goal's asks have started, or nodes been removed. Without the fix, fewer have."""

    count: int = 0
    by: int = 0
    saved: float = 0
    """The ticks that it saves from the moment on, summed over those asks or nodes."""

    def is_nearly(self, best: "Gain") -> bool:
        return self.count >= best.count and self.saved >= _NEARLY_ALL * best.saved


class Objection(Enum):
    """Why a change that gets closer to the goal is still not a fix. Each value follows "It helps, but"."""

    LOSES_WORK = "work is lost or never starts"
    PASSES_LIMIT = "only by exceeding a limit on the nodes"
    MOVES_RUNNING_WORK = "only by moving work that was already running"
    REPLACES_RUNNING_PODS = "only by replacing another job's pods that were already running"
    NEEDS_FREE_NODE = "only through a node that is there from 0s without being launched"
    COSTS_MORE = "the run costs more"
    GAINS_LITTLE = "too little to count as a fix"
    WORSE_OVERALL = "not over the whole run"


@dataclass(frozen=True)
class Trial:
    """A run with changed settings, and how it compares with the original."""

    run: Run
    times: Sequence[float]
    gain: Gain
    totals: RunTotals
    objection: Objection | None
    by_if_launched: int | None = None
    """`gain.by`, if the nodes that the change adds at 0s had to be launched then and boot."""

    @property
    def is_proof(self) -> bool:
        return self.objection is None

    @property
    def can_be_extended(self) -> bool:
        """Whether a further change could turn it into a fix."""
        unfair = (Objection.PASSES_LIMIT, Objection.MOVES_RUNNING_WORK, Objection.REPLACES_RUNNING_PODS)
        return self.objection not in (Objection.LOSES_WORK, *unfair)


class Prover:
    def __init__(self, run: Run, goal: Goal, cluster: str = "") -> None:
        """`cluster` is the child cluster in which the goal lies, if it is not the root's."""
        self.run, self.goal, self.cluster = run, goal, cluster
        self.times = self._times(run.events)
        self.totals = RunTotals(run)
        self.runs_left = min(max(_MOST_EVENTS // (len(run.events) + 1), _FEWEST_RUNS), _MOST_RUNS)
        self.allowance = self.runs_left
        """How many runs each stage of the search may use. Narrowing a candidate may use as many again."""
        self._start, self._over_limits = RunStart(run), over_limits(run)
        self._trials: dict[str, Trial | None] = {json.dumps({}): self._compare(run, {})}

    def _times(self, events: Sequence[Event]) -> list[float]:
        return self.goal.times(events_of(events, self.cluster))

    def accepts(self, settings: Settings) -> bool:
        try:
            with_settings(self.run.scenario, settings)
        except ScenarioError:
            return False
        return True

    def trial(self, settings: Settings) -> Trial | None:
        """Like `judge`, but it counts against the allowance, and gives None once no runs are left."""
        if json.dumps(settings, sort_keys=True) not in self._trials:
            if self.runs_left <= 0:
                return None
            self.runs_left -= 1
        return self.judge(settings)

    def judge(self, settings: Settings) -> Trial | None:
        """None if the settings are refused, or the run seems to be in a loop."""
        key = json.dumps(settings, sort_keys=True)
        if key not in self._trials:
            simulation = self._simulate(settings, NEVER)
            self._trials[key] = self._check_start(settings, Run(simulation, self.goal.time)) if simulation else None
        return self._trials[key]

    def _check_start(self, settings: Settings, run: Run) -> Trial:
        """A change that adds nodes at 0s must work just as well when those nodes have to be launched."""
        trial = self._compare(run, settings)
        if not (trial.is_proof and self._start.free_nodes(run.scenario, run.events)):
            return trial
        simulation = self._simulate(settings, NEVER, launch_free_nodes=True)
        launched = simulation and self._compare(Run(simulation, self.goal.time), settings)
        if launched and launched.is_proof and launched.gain.count >= trial.gain.count:
            return replace(trial, by_if_launched=launched.gain.by)
        return replace(trial, objection=Objection.NEEDS_FREE_NODE)

    def gains_as_much(self, settings: Settings, best: Trial) -> bool:
        """This runs the scenario only as far as it must to tell, so it is not yet a proof."""
        simulation = self._simulate(settings, max(best.gain.by, self.goal.time))
        if simulation is None:
            return False
        gain, wanted = (self._gain(times, best.gain) for times in (self._times(simulation.events), best.times))
        is_in_time = gain.by <= max(wanted.by, self.goal.time) or gain.count > wanted.count
        return is_in_time and gain.is_nearly(wanted)

    def _simulate(self, settings: Settings, until: float, *, launch_free_nodes: bool = False) -> Simulation | None:
        try:
            simulation = build(with_settings(self.run.scenario, settings))
        except ScenarioError:
            return None
        if launch_free_nodes:
            self._start.launch_free_nodes(simulation)
        simulation.event_limit = min(simulation.event_limit, _RUNAWAY_FACTOR * len(self.run.events) + _SPARE_EVENTS)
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

    def _compare(self, run: Run, settings: Settings) -> Trial:
        times, totals = self._times(run.events), RunTotals(run)
        gain, end = self._gain(times), max(run.end, self.run.end)
        more = self.times.count(NEVER) - times.count(NEVER)
        to_wait = sum(min(time, end) - self.goal.time for time in self.times[: gain.count])
        gains = gain.count > 0 and gain.saved >= 0 and (more > 0 or (more == 0 and gain.saved >= _WORTHWHILE * to_wait))
        after, before = self._pending_or_up(totals, end), self._pending_or_up(self.totals, end)
        is_for_nodes = not isinstance(self.goal, AsksStart)
        saving = self.totals.cost(end) - totals.cost(end) if is_for_nodes else 0
        is_better = after != before and all(map(le, after, before))
        if isinstance(self.goal, WorkKept):  # Tasks that never start are never stopped.
            is_better = after[0] <= before[0] and self._completed(totals) >= self._completed(self.totals)
        objections = {
            Objection.LOSES_WORK: not totals.lost <= self.totals.lost or self._strands_work(totals),
            Objection.PASSES_LIMIT: not over_limits(run) <= self._over_limits,
            Objection.MOVES_RUNNING_WORK: self._start.moves_running_work(run, settings, is_for_nodes=is_for_nodes),
            Objection.REPLACES_RUNNING_PODS: isinstance(self.goal, AsksStart)
            and self._start.replaces_pods_of_others(settings, self.goal.arrived),
            Objection.GAINS_LITTLE: not gains,
            Objection.COSTS_MORE: saving <= -_CENT,
            Objection.WORSE_OVERALL: saving < _CENT and not is_better,
        }
        return Trial(run, times, gain, totals, next((each for each, holds in objections.items() if holds), None))

    def _completed(self, totals: RunTotals) -> int:
        return totals.of(self.cluster).ended(Outcome.COMPLETED)

    def _pending_or_up(self, totals: RunTotals, end: int) -> tuple[int, int]:
        """The goal's asks that are pending, or its nodes that are up: at the end, and summed over time."""
        goal, totals = self.goal, totals.of(self.cluster)
        levels = (
            [totals.pending[job] for job in goal.arrived] if isinstance(goal, AsksStart) else [totals.nodes[goal.pool]]
        )
        over_time = sum(level.ticks_until(end) for level in levels)
        if self.cluster and isinstance(goal, AsksStart):
            over_time = sum(totals.waited(job, end) for job in goal.arrived)
        return sum(level.last for level in levels), over_time

    def _strands_work(self, totals: RunTotals) -> bool:
        """Removing nodes must not leave asks that never start. Asks that wait for a booting node will start."""
        if isinstance(self.goal, AsksStart) or totals.booting:
            return False
        return totals.leaves_more_than(self.totals)
