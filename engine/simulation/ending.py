"""Ends a run with no duration in which only faults and their repairs are left.

Spot interruptions, expiry and failed launches each bring a boot or a retry, and in a large cluster the next fault comes
before that is over. So the simulation looks ahead for longer than any timer lasts. If it makes no progress in that
time, the run ends where it last made some.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from operator import attrgetter

from ..notation.durations import ticks
from ..notation.fields import Section
from ..registry import policies_by_section, settings_for
from ..scenario.model.actions import NeverJoin
from ..scenario.model.scenario import Scenario
from .control_plane import ControlPlane
from .events import ChildClusterEvent, Event
from .nodes import Setbacks
from .progress import MAX_ATTEMPTS, SETBACKS_SHOWN, Progress
from .state import JobState

_FIXED_TIMERS_SECONDS = 2 * 3600
"""Longer than any timer that cannot be set, such as an hour's wait for a node to join or a backoff of 30m."""
_MIN_LAUNCHES, _MAX_LAUNCHES, _NEGLIGIBLE = 200, 10_000, 1e-6
_MIN_ATTEMPTS, _MAX_TOTAL_ATTEMPTS = 20, 10_000
"""With many asks, fewer attempts each are enough to show that a job cannot finish."""
_MIN_LOOKAHEAD, _MAX_IDLE_EVENTS = ticks(6 * 3600), 20_000
"""The lookahead stops after this many events without progress, even if a timer of weeks is still running."""


class Ending:
    def __init__(self, root: ControlPlane, events: Sequence[Event], setbacks: Setbacks) -> None:
        self._root = root
        self._events = events
        self._events_read = 0
        self._setbacks = setbacks
        self._next_check = 0
        self.time: int | None = None
        """Where the run ends, once that is decided."""
        self.unfinishable: list[str] = []
        """The jobs that never finish, because they keep losing their work."""
        self.keeps_draining = False
        """Whether the churn comes from an autoscaler that drains nodes and replaces them, and from no fault."""
        self.keeps_evicting = False
        """Whether it comes from workloads that are admitted and evicted again and again."""
        self.gave_up_after: int | None = None
        """How far it looked ahead, if that was less than the longest timer needs."""

    def is_reached(self, next_time: int) -> bool:
        if self.time is None and next_time > self._next_check:
            self._check(next_time)
        return self.time is not None

    @cached_property
    def _progress(self) -> dict[str, Progress]:
        """By the cluster's name."""
        return {
            plane.log.cluster_name: Progress(plane.cluster, plane.arrivals, self._setbacks, self._horizon)
            for plane in self._root.tree()
        }

    @cached_property
    def _horizon(self) -> int:
        """After this long without progress, no timer can still bring any."""
        longest = max(max(_timers(plane.cluster.scenario)) for plane in self._root.tree())
        return ticks(_FIXED_TIMERS_SECONDS + 2 * longest)

    def _read_new_events(self) -> None:
        for event in self._events[self._events_read :]:
            name, own = (event.cluster, event.event) if isinstance(event, ChildClusterEvent) else ("", event)
            self._progress[name].see(own)
        self._events_read = len(self._events)

    def _check(self, now: int) -> None:
        clusters, horizon = self._progress.values(), self._horizon
        lookahead, last_input = min(horizon, _MIN_LOOKAHEAD), max(each.last_input for each in clusters)
        self._next_check = last_input + lookahead
        if now <= self._next_check:
            return
        self._read_new_events()
        unfinishable, last_progress = self._unfinishable(), max(each.time for each in clusters)
        attempts = (time for each in clusters for job, time in each.last_attempt.items() if job not in unfinishable)
        active = max(last_input, last_progress, *attempts)
        self._next_check = active + lookahead
        if now <= self._next_check:
            return
        self._next_check = now + lookahead // 4
        is_early = now <= active + horizon
        idle_events = len(self._events) - bisect_left(self._events, active, key=attrgetter("time"))
        if is_early and idle_events < _MAX_IDLE_EVENTS:
            return
        setbacks = self._setbacks.times[bisect_left(self._setbacks.times, last_progress) :]
        if len(setbacks) < SETBACKS_SHOWN or setbacks[-1] < now - 2 * horizon:
            return  # Whatever keeps the run going, it is not these.
        if any(ask.job.listed not in unfinishable for plane in self._root.tree() for ask in plane.agenda.finishing()):
            return
        pending = [
            (ask, each) for each in clusters for ask in each.pending_asks() if ask.job.listed not in unfinishable
        ]
        has_work_left = any(ask.runtime is not None for ask, _ in pending)
        if not (has_work_left and self._launch_may_yet_succeed(active, now)):
            is_waiting = has_work_left or any(ask.id in each.unstarted for ask, each in pending)
            self.keeps_draining = set(setbacks).issubset(self._setbacks.drains)
            self.keeps_evicting = not set(setbacks[SETBACKS_SHOWN:]).isdisjoint(self._setbacks.evictions)
            is_stuck = is_waiting or unfinishable or self.keeps_draining or self.keeps_evicting
            self.time = setbacks[SETBACKS_SHOWN - 1] if is_stuck else last_progress
            self.gave_up_after = now - active if is_early else None
            self.unfinishable = [job.spec.name for job in unfinishable]

    def _unfinishable(self) -> list[JobState]:
        jobs = (job for plane in self._root.tree() for job in plane.cluster.jobs.values())
        finite = [job for job in jobs if job.wasted_attempts and job.spec.runtime != "forever"]
        is_many = sum(job.wasted_attempts for job in finite) >= _MAX_TOTAL_ATTEMPTS
        most = _MIN_ATTEMPTS if is_many else MAX_ATTEMPTS
        return [job for job in finite if job.wasted_attempts >= most * max(len(job.asks), job.spec.count)]

    def _launch_may_yet_succeed(self, since: int, now: int) -> bool:
        failed, scenario = self._setbacks.failed_launches, self._root.cluster.scenario
        chance = 1 - (1 - scenario.faults.no_capacity_chance) * (1 - scenario.faults.never_join_chance)
        if not failed or failed[-1] < now - self._horizon:
            return False
        enough = min(max(math.log(_NEGLIGIBLE, chance) if chance else 0, _MIN_LAUNCHES), _MAX_LAUNCHES)
        injected_failures = sum(action.count for action in scenario.actions if isinstance(action, NeverJoin))
        return len(failed) - bisect_left(failed, since) < enough + injected_failures


def _timers(scenario: Scenario) -> Iterator[float]:
    """Every wait that a setting puts between one step of a healthy run and the next, in seconds."""
    yield from (scenario.autoscaler.pass_interval, scenario.faults.demand_lag)
    yield from (pool.boot_time for pool in scenario.pools)
    for job in scenario.jobs:
        yield from (
            job.grace_period,
            job.startup_time,
            job.gang.timeout if job.gang else 0,
            job.rendezvous_timeout or 0,
        )
    sections: dict[str, Sequence[Section]] = {name: [getattr(scenario, name)] for name in policies_by_section()}
    for name, entries in (
        sections | {"pool": scenario.pools, "job": scenario.jobs, "child": scenario.ray_clusters}
    ).items():
        for settings, entry in product(settings_for(name), entries):
            yield from settings.timers(settings.of(entry))
