"""Runs a scenario with some settings changed, and judges the result against the run that was asked about."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from operator import le

from ...run import Run
from ...simulation.events import Event, Outcome
from .attempts import Attempt, Attempts
from .budget import Budget
from .candidates.candidate import Settings
from .goals import NEVER, AsksStart, Goal, WorkKept, events_of
from .totals import RunTotals
from .unfair_gains import RunStart, over_limits

_WORTHWHILE = 0.05
"""The share of the remaining wait that a fix must save. Any change shifts a busy run by less than this."""
_NEARLY_ALL = 0.95
_CENT = 0.01
RUNS_IN_A_STAGE = 32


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


def _key(settings: Settings) -> str:
    return json.dumps(settings, sort_keys=True)


class Prover:
    def __init__(self, run: Run, goal: Goal, cluster: str = "") -> None:
        """`cluster` is the child cluster in which the goal lies, if it is not the root's."""
        self.run, self.goal, self.cluster = run, goal, cluster
        self.times = self._times(run.events)
        self.totals = RunTotals(run)
        self.budget = Budget(run)
        self.attempts = Attempts(run, goal.time, self.budget)
        self.runs_left = RUNS_IN_A_STAGE
        self._paused: dict[str, Attempt] = {}
        """The last attempt that gained enough so far, which need not start again to be proved."""
        self._start, self._over_limits = RunStart(run), over_limits(run)
        self._trials: dict[str, Trial | None] = {_key({}): self._compare(run, {})}

    def _times(self, events: Sequence[Event]) -> list[float]:
        return self.goal.times(events_of(events, self.cluster))

    def can_run(self) -> bool:
        return self.runs_left > 0 and self.budget.allows()

    def trial(self, settings: Settings) -> Trial | None:
        """Like `judge`, but it counts among the runs of the stage, and gives None once none are left."""
        if _key(settings) not in self._trials:
            if not self.can_run():
                return None
            self.runs_left -= 1
        return self.judge(settings)

    def judge(self, settings: Settings) -> Trial | None:
        """None if the settings are refused, the run seems to be in a loop, or the budget runs out."""
        if (key := _key(settings)) not in self._trials:
            attempt = self._paused.pop(key, None) or self.attempts.begin(settings)
            self._trials[key] = (self._early_failure(attempt) or self._finish(attempt, settings)) if attempt else None
        return self._trials[key]

    def _early_failure(self, attempt: Attempt) -> Trial | None:
        """Once the original run has met the whole goal, a run that has not gained enough never will.

        With work to spare it is finished all the same, since its end shows better what to add to the change.
        """
        met_at = max([self.goal.time, *self.times])
        if not self.budget.is_tight or met_at == NEVER or not attempt.run_past(met_at) or attempt.is_over:
            return None
        times = self._times(attempt.simulation.events)
        if self._gains_enough([min(time, met_at) for time in times], self.run.end):
            return None
        run = Run(attempt.simulation, is_partial=True)
        return Trial(run, times, self._gain(times), RunTotals(run), Objection.GAINS_LITTLE)

    def _finish(self, attempt: Attempt, settings: Settings) -> Trial | None:
        """A change that adds nodes at 0s must work just as well when those nodes have to be launched."""
        if not (trial := self._to_the_end(attempt, settings)):
            return None
        if not (trial.is_proof and self._start.free_nodes(trial.run.scenario, trial.run.events)):
            return trial
        if again := self.attempts.begin(settings):
            self._start.launch_free_nodes(again.simulation)
        launched = again and self._to_the_end(again, settings)
        if launched and launched.is_proof and launched.gain.count >= trial.gain.count:
            return replace(trial, by_if_launched=launched.gain.by)
        return replace(trial, objection=Objection.NEEDS_FREE_NODE) if launched or self.budget.allows(0) else None

    def _to_the_end(self, attempt: Attempt, settings: Settings) -> Trial | None:
        return self._compare(Run(attempt.simulation, self.goal.time), settings) if attempt.run_past(NEVER) else None

    def gains_as_much(self, settings: Settings, best: Trial) -> bool:
        """This runs the scenario only as far as it must to tell, so it is not yet a proof."""
        attempt = self.attempts.begin(settings)
        if not (attempt and attempt.run_past(max(best.gain.by, self.goal.time))):
            return False
        gain, wanted = (self._gain(times, best.gain) for times in (self._times(attempt.simulation.events), best.times))
        is_in_time = gain.by <= max(wanted.by, self.goal.time) or gain.count > wanted.count
        if is_as_much := is_in_time and gain.is_nearly(wanted):
            self._paused = {_key(settings): attempt}
        return is_as_much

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

    def _gains_enough(self, times: Sequence[float], end: int) -> bool:
        gain, more = self._gain(times), self.times.count(NEVER) - times.count(NEVER)
        to_wait = sum(min(time, end) - self.goal.time for time in self.times[: gain.count])
        return gain.count > 0 and gain.saved >= 0 and (more > 0 or (more == 0 and gain.saved >= _WORTHWHILE * to_wait))

    def _compare(self, run: Run, settings: Settings) -> Trial:
        times, totals = self._times(run.events), RunTotals(run)
        gain, end = self._gain(times), max(run.end, self.run.end)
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
            Objection.GAINS_LITTLE: not self._gains_enough(times, end),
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
