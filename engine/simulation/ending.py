"""Ends a run with no duration in which only faults and their repairs are left.

Spot interruptions, expiry and failed launches each bring a boot or a retry, and in a large cluster the next fault comes
before that is over. So the run is played on unchanged for longer than any timer lasts. If nothing is achieved in that
time, it ends where something last was.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from operator import attrgetter

from ..notation.durations import parse_duration, ticks
from ..scenario.model.actions import NeverJoin
from ..scenario.model.scenario import Scenario
from ..systems.yunikorn.queue_properties import PROPERTIES
from .clock import Clock
from .events import Event
from .nodes import Setbacks
from .progress import MOST_ATTEMPTS, SETBACKS_SHOWN, Progress
from .state import Arrival, Cluster, JobState

_FIXED_TIMERS_SECONDS = 2 * 3600
"""Beyond the timers that are no settings: Ray waits an hour for a node, and a pool's backoff lasts up to 30m."""
_LEAST_LAUNCHES, _MOST_LAUNCHES, _NEGLIGIBLE = 200, 10_000, 1e-6
_FEWEST_ATTEMPTS, _MOST_ATTEMPTS_IN_ALL = 20, 10_000
"""Many asks show sooner that they cannot finish."""
_LEAST_PLAYED_ON, _MOST_IDLE_EVENTS = ticks(6 * 3600), 20_000
"""A timer of weeks is not waited for through more faults than this."""


class Ending:
    def __init__(
        self, cluster: Cluster, clock: Clock, events: Sequence[Event], setbacks: Setbacks, arrivals: Sequence[Arrival]
    ) -> None:
        self._cluster = cluster
        self._clock = clock
        self._events = events
        self._setbacks = setbacks
        self._arrivals = arrivals
        self._next_look = 0
        self.time: int | None = None
        """Where the run ends, once that is decided."""
        self.unfinishable: list[str] = []
        """The jobs that it ends without, because faults keep taking their work."""
        self.keeps_draining = False
        """Whether what is left is no fault, but an autoscaler that drains nodes and replaces them."""
        self.gave_up_after: int | None = None
        """How long it was played on, if that was too short for its longest timer."""

    def is_reached(self, next_time: int) -> bool:
        if self.time is None and next_time > self._next_look:
            self._look(next_time)
        return self.time is not None

    @cached_property
    def _progress(self) -> Progress:
        return Progress(self._cluster, self._arrivals, self._setbacks, self._patience)

    @cached_property
    def _patience(self) -> int:
        return ticks(_FIXED_TIMERS_SECONDS + 2 * max(_timers(self._cluster.scenario)))

    def _look(self, now: int) -> None:
        progress, patience = self._progress, self._patience
        least = min(patience, _LEAST_PLAYED_ON)
        self._next_look = progress.last_input + least
        if now <= self._next_look:
            return
        progress.read(self._events)
        unfinishable = self._unfinishable()
        attempts = (time for job, time in progress.last_attempt.items() if job not in unfinishable)
        active = max(progress.last_input, progress.time, *attempts)
        self._next_look = active + least
        if now <= self._next_look:
            return
        self._next_look = now + least // 4
        is_early = now <= active + patience
        if (
            is_early
            and len(self._events) - bisect_left(self._events, active, key=attrgetter("time")) < _MOST_IDLE_EVENTS
        ):
            return
        setbacks = self._setbacks.times[bisect_left(self._setbacks.times, progress.time) :]
        if len(setbacks) < SETBACKS_SHOWN or setbacks[-1] < now - 2 * patience:
            return  # Whatever keeps the run going, it is not these.
        if any(ask.job not in unfinishable for ask in self._clock.finishing()):
            return
        jobs = (job for job in self._cluster.jobs.values() if job not in unfinishable)
        pending = [ask for job in jobs for ask in job.asks if not (ask.node or ask.placeholder)]
        if not (any(ask.runtime is not None for ask in pending) and self._launch_may_yet_succeed(active, now)):
            is_waiting = any(ask.runtime is not None or ask.id in progress.unstarted for ask in pending)
            self.keeps_draining = set(setbacks).issubset(self._setbacks.drains)
            is_stuck = is_waiting or unfinishable or self.keeps_draining
            self.time = setbacks[SETBACKS_SHOWN - 1] if is_stuck else progress.time
            self.gave_up_after = now - active if is_early else None
            self.unfinishable = [job.spec.name for job in unfinishable]

    def _unfinishable(self) -> list[JobState]:
        finite = [job for job in self._cluster.jobs.values() if job.wasted_attempts and job.spec.runtime != "forever"]
        is_many = sum(job.wasted_attempts for job in finite) >= _MOST_ATTEMPTS_IN_ALL
        most = _FEWEST_ATTEMPTS if is_many else MOST_ATTEMPTS
        return [job for job in finite if job.wasted_attempts >= most * max(len(job.asks), job.spec.count)]

    def _launch_may_yet_succeed(self, since: int, now: int) -> bool:
        failed, scenario = self._setbacks.failed_launches, self._cluster.scenario
        chance = 1 - (1 - scenario.faults.no_capacity_chance) * (1 - scenario.faults.never_join_chance)
        if not failed or failed[-1] < now - self._patience:
            return False
        enough = min(max(math.log(_NEGLIGIBLE, chance) if chance else 0, _LEAST_LAUNCHES), _MOST_LAUNCHES)
        duds = sum(action.count for action in scenario.actions if isinstance(action, NeverJoin))
        return len(failed) - bisect_left(failed, since) < enough + duds


def _timers(scenario: Scenario) -> Iterator[float]:
    """Every wait that a setting puts between one step of a healthy run and the next, in seconds."""
    settings = scenario.autoscaler
    yield from (settings.pass_interval, settings.idle_timeout, settings.batch_max, scenario.faults.demand_lag)
    yield from (settings.scale_down_unneeded_time, settings.scale_down_delay_after_add)
    yield from (settings.scale_down_delay_after_delete, settings.max_node_provision_time)
    for pool in scenario.pools:
        waits = (pool.boot_time, pool.idle_timeout, pool.consolidate_after, pool.termination_grace_period)
        yield from (wait for wait in waits if isinstance(wait, float))
        yield from (budget.duration for budget in pool.budgets if budget.duration)
    for job in scenario.jobs:
        yield from (job.grace_period, job.gang.timeout if job.gang else 0, float(job.do_not_disrupt))
        yield job.rendezvous_timeout or 0
    for queue in scenario.scheduler.queues:
        for name, value in queue.properties.items():
            if name in PROPERTIES and PROPERTIES[name].is_delay:
                with suppress(ValueError):
                    yield parse_duration(value)
