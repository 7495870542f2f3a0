"""A run in progress: one clock and one event log, shared by a tree of clusters."""

import math
from collections.abc import Callable

from ..notation.durations import ticks
from ..notation.limits import BASE_EVENTS, EVENTS_PER_ASK
from ..scenario.checks.size_rules import later_pods
from .clock import Agenda, Clock
from .cloud import Cloud
from .cluster import Cluster
from .control_plane import ControlPlane
from .ending import Ending
from .events import Event
from .log import ClusterLog
from .nodes import NodeLifecycle, NodeProvider, Setbacks
from .policies import NodeAutoscaler, Placement, WorkloadController


class Simulation:
    def __init__(
        self,
        cluster: Cluster,
        placement: Placement,
        node_autoscaler: NodeAutoscaler | None,
        observer: Callable[[Event], None] | None = None,
        controller: WorkloadController | None = None,
    ) -> None:
        """The arguments describe the root cluster, whose nodes come from the cloud."""
        self.scenario = cluster.scenario
        self.clock = Clock()
        self.events: list[Event] = []
        self.event_limit = BASE_EVENTS
        self._instants = 0
        self._last_time = None if self.scenario.duration is None else ticks(self.scenario.duration)
        self._prolonged_to = 0
        self._setbacks = Setbacks()
        log = ClusterLog(self.events, "")
        if observer:
            log.observe(observer)
        agenda, setbacks = Agenda(self.clock), self._setbacks
        self.root = ControlPlane(cluster, placement, node_autoscaler, Cloud, agenda, log, setbacks, controller)
        self.ending = Ending(self.root, self.events, self._setbacks)
        self._include(self.root)

    def add_cluster(
        self,
        parent: ControlPlane,
        name: str,
        cluster: Cluster,
        placement: Placement,
        node_autoscaler: NodeAutoscaler | None,
        provider: Callable[[NodeLifecycle], NodeProvider],
    ) -> ControlPlane:
        """Call it before the first step. The name must be unique in the run, because the cluster's events carry it."""
        log = ClusterLog(self.events, name)
        child = ControlPlane(cluster, placement, node_autoscaler, provider, Agenda(self.clock), log, self._setbacks)
        parent.children.append(child)
        self._include(child)
        return child

    def _include(self, plane: ControlPlane) -> None:
        self._planes = list(self.root.tree())
        # Children scale first, so that a parent's pass at the same instant sees the pods that they have asked for.
        self._autoscaled = [each for each in reversed(self._planes) if each.node_autoscaler]
        for arrival in plane.arrivals:
            nested = arrival.job.children.spec.count if arrival.job.children else 0
            self.event_limit += EVENTS_PER_ASK * len(arrival.runtimes) * (1 + nested)
        if plane.controller:
            self.event_limit += EVENTS_PER_ASK * later_pods(plane.cluster.scenario)

    @property
    def now(self) -> int:
        return self.clock.now

    @property
    def at_event_limit(self) -> bool:
        """Instants count too, since a loop of autoscaler passes may log nothing."""
        return len(self.events) >= self.event_limit or self._instants >= self.event_limit

    def prolong(self, time: int) -> None:
        """Keep a run that has no duration going at least until that time."""
        self.root.agenda.wake(time)
        self._prolonged_to = max(time, self._prolonged_to)

    def run(self) -> None:
        while self.step():
            pass

    def step(self, until: float = math.inf) -> bool:
        """Go to the next instant and do all that happens at it. False if the run is over, or that is after `until`."""
        now = self.clock.next_time
        if now is None or now > until or self.at_event_limit or self._ends_before(now):
            return False
        logged = len(self.events)
        self._advance()
        self._schedule(now)
        if self._autoscaled:
            self._autoscale(now, logged)
        self._instants += 1
        for plane in self._planes:
            plane.end_instant(now)
        return True

    def _ends_before(self, time: int) -> bool:
        if self._last_time is not None:
            return time > self._last_time
        for plane in self._planes:
            if plane.agenda.prolongs_run(time):
                return bool(self._setbacks.times) and time > self._prolonged_to and self.ending.is_reached(time)
        return True

    def _advance(self) -> None:
        self.clock.advance()
        for plane in self._planes:
            plane.do_what_is_due()

    def _schedule(self, now: int) -> None:
        """Run scheduling cycles until nothing changes. Work and boots that take no time fall due at this instant."""
        while len(self.events) < self.event_limit:
            for plane in self._planes:
                if plane.run_cycle(now):
                    break
            else:
                if self.clock.next_time != now:
                    return
                self._advance()

    def _autoscale(self, now: int, logged: int) -> None:
        if len(self.events) > logged:
            self._announce_change()
        for plane in self._autoscaled:
            logged = len(self.events)
            if plane.run_autoscaler_pass(now):
                if len(self.events) > logged:
                    self._schedule(now)
                    self._announce_change()
                plane.plan_autoscaler_wake(now)

    def _announce_change(self) -> None:
        for plane in self._autoscaled:
            plane.passes.cluster_changed()
