"""A run in progress: one clock and one event log, shared by a tree of clusters."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from typing import cast

from ..notation.durations import ticks
from ..notation.limits import BASE_EVENTS, EVENTS_PER_ASK
from ..scenario.checks.size_rules import later_pods
from .children import Operator
from .clock import Agenda, Clock
from .cloud import Cloud
from .cluster import Cluster
from .control_plane import ControlPlane
from .ending import Ending
from .events import Event
from .log import ClusterLog
from .nodes import NodeLifecycle, Setbacks
from .policies import Admission, NodeAutoscaler, Placement, WorkloadController


class Simulation:
    def __init__(
        self,
        cluster: Cluster,
        placement: Placement,
        node_autoscaler: NodeAutoscaler | None,
        observer: Callable[[Event], None] | None = None,
        controller: WorkloadController | None = None,
        admission: Admission | None = None,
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
        self.root = ControlPlane(
            cluster, placement, node_autoscaler, Cloud, agenda, log, setbacks, controller, admission
        )
        self.root.begin()
        self.ending = Ending(self.root, self.events, self._setbacks)
        self.children: dict[str, ControlPlane] = {}
        self.operators: dict[str, Operator] = {}
        """By the name of the child whose nodes it provides."""
        self._planes = [self.root]
        self._due_in: dict[int, list[int]] = defaultdict(list)
        """With children: the positions of the clusters that have something on their agendas, by its time."""
        self._awake = [self.root]
        """The clusters that take part in this instant, the root first."""
        self._autoscaled = [self.root] if node_autoscaler else []
        """Children scale first, so that the root's pass at the same instant sees the pods that they have asked for."""
        self._allow_events(self.root)

    def add_child(
        self, name: str, cluster: Cluster, placement: Placement, operator: Callable[[NodeLifecycle], Operator]
    ) -> ControlPlane:
        """Call it before the first step. The name must be unique in the run, because the cluster's events carry it."""
        log, setbacks = ClusterLog(self.events, name), Setbacks(self._setbacks.times)
        child = self.children[name] = ControlPlane(
            cluster, placement, None, operator, Agenda(self.clock), log, setbacks
        )
        started = self.operators[name] = cast(Operator, child.nodes.provider)
        child.node_autoscaler = started.autoscaler
        self.root.children.append(child)
        self._planes.append(child)
        for position in (0, 1) if len(self._planes) == 2 else (len(self._planes) - 1,):
            self._follow_agenda(position)
        self._allow_events(child)
        started.start(child)
        return child

    def _follow_agenda(self, position: int) -> None:
        def note(time: int) -> None:
            self._due_in[time].append(position)

        agenda = self._planes[position].agenda
        agenda.on_new_entry = note
        for time in agenda.due:
            note(time)

    def _allow_events(self, plane: ControlPlane) -> None:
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
        if self.children:
            self._awake = []
        self._advance()
        self._schedule(now)
        if self._autoscaled:
            self._autoscale(now, logged)
        self._instants += 1
        for plane in self._awake:
            plane.end_instant(now)
        return True

    def _ends_before(self, time: int) -> bool:
        if self._last_time is not None:
            return time > self._last_time
        planes: Iterable[ControlPlane] = self._planes
        if self.children:  # A cluster that has something due usually settles it.
            planes = chain([self._planes[self._due_in[time][0]]], planes)
        for plane in planes:
            if plane.agenda.prolongs_run(time):
                return bool(self._setbacks.times) and time > self._prolonged_to and self.ending.is_reached(time)
        return True

    def _advance(self) -> None:
        self.clock.advance()
        if self.children:
            self._wake(self._due_in.pop(self.clock.now))
        for plane in self._awake:
            plane.do_what_is_due()

    def _wake(self, positions: list[int]) -> None:
        for plane in map(self._planes.__getitem__, sorted(positions)):
            if plane not in self._awake:
                self._awake.insert(0 if plane is self.root else len(self._awake), plane)
        children = (plane for plane in self._awake if plane is not self.root)
        self._autoscaled = [plane for plane in (*children, self.root) if plane.node_autoscaler]

    def _schedule(self, now: int) -> None:
        """Run scheduling cycles until nothing changes. Work and boots that take no time fall due at this instant."""
        while len(self.events) < self.event_limit:
            for plane in self._awake:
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
        for plane in self._awake:
            if plane.node_autoscaler:
                plane.passes.cluster_changed()
