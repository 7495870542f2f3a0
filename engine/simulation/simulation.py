"""The simulation: it owns the state and the clock, asks the policies, and carries out what they decide."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from ..notation.durations import ticks
from ..notation.limits import BASE_EVENTS, EVENTS_PER_ASK
from . import decisions
from .actions import Acts
from .arrivals import arrivals
from .asks import AskLifecycle
from .clock import Clock, Due
from .cloud import Cloud
from .ending import Ending
from .events import AskPreempted, Event, NodeReserved, Noted, Outcome
from .nodes import NodeLifecycle
from .passes import Passes
from .policies import NodeAutoscaler, Placement
from .state import Arrival, Cluster


class Simulation:
    def __init__(
        self,
        cluster: Cluster,
        scheduler: Placement,
        autoscaler: NodeAutoscaler | None,
        observer: Callable[[Event], None] | None = None,
    ) -> None:
        """`observer` sees each event just after the change that it records."""
        scenario = cluster.scenario
        self.cluster = cluster
        self.events: list[Event] = []
        self.scheduler = scheduler
        self.autoscaler = autoscaler
        self.witness: Callable[[Sequence[decisions.Decision]], None] | None = None
        """Sees each batch of decisions before any of them is carried out."""
        self._observer = observer
        self._log: Callable[[Event], None] = self._log_and_show if observer else self.events.append
        self.clock = Clock()
        self._asks = AskLifecycle(cluster, self.clock, scheduler, self._log)
        self._nodes = NodeLifecycle(Cloud(scenario), self.clock, scheduler, self._asks, self._log)
        self.passes = Passes(scenario, self.clock, scheduler)
        self.acts = Acts(cluster, self.clock, self._asks, self._nodes, self.passes, scheduler, autoscaler, self._log)
        self._last_time = None if scenario.duration is None else ticks(scenario.duration)
        self.event_limit = BASE_EVENTS
        self._instants = 0

        self.clock.wake(0)
        self._prolonged_to = 0
        submissions = arrivals(cluster)
        self.ending = Ending(cluster, self.clock, self.events, self._nodes.setbacks, submissions)
        for arrival in submissions:
            self.clock.at(arrival.time).arrivals.append(arrival)
            nested = arrival.job.children.spec.count if arrival.job.children else 0
            self.event_limit += EVENTS_PER_ASK * len(arrival.runtimes) * (1 + nested)
        for action in scenario.actions:
            self.clock.at(ticks(action.at)).actions.append(action)
        for pool in [*cluster.pools.values(), *filter(None, [cluster.head])]:
            self._nodes.start_with(pool)

    @property
    def now(self) -> int:
        return self.clock.now

    @property
    def at_event_limit(self) -> bool:
        """Instants count too, since a loop of passes may log nothing."""
        return len(self.events) >= self.event_limit or self._instants >= self.event_limit

    def prolong(self, time: int) -> None:
        """Keep a run that has no duration going until then at least."""
        self.clock.wake(time)
        self._prolonged_to = max(time, self._prolonged_to)

    def run(self) -> None:
        while self.step():
            pass

    def step(self, until: float = math.inf) -> bool:
        """Go to the next instant and do all that happens at it. False if the run is over, or that is after `until`."""
        now = self.clock.next_time()
        if now is None or now > until or self.at_event_limit:
            return False
        if self.clock.has_settled(now) if self._last_time is None else now > self._last_time:
            return False
        may_be_cut = self._nodes.setbacks.times and self._last_time is None and now > self._prolonged_to
        if may_be_cut and self.ending.is_reached(now):
            return False
        logged = len(self.events)
        self._happen(self.clock.advance())
        self._schedule(now)
        if self.autoscaler:
            self._autoscale(self.autoscaler, now, logged)
        self._instants += 1
        if now >= self.acts.scheduler_back_at and (wake := self.scheduler.next_wake(now)) is not None:
            self.clock.wake(wake)
        return True

    def _happen(self, due: Due) -> None:
        for node in due.boots:
            self._nodes.boot(node)
        for ask in due.finishes:
            self._asks.end(ask, Outcome.COMPLETED)
        for ask, outcome in due.departures:
            self._asks.displace(ask, outcome)
        for arrival in due.arrivals:
            self._arrive(arrival)
        for action in due.actions:
            self.acts.take(action)
        for call in due.calls:
            call()

    def _schedule(self, now: int) -> None:
        """Run cycles until nothing changes. Work and boots that take no time fall due at this same instant."""
        while not self.at_event_limit:
            if self._asks.broken:
                self._asks.stop_broken()
                self._nodes.setbacks.add(now)
            if self._asks.emptied:
                self._nodes.terminate_emptied()
            if now >= self.acts.scheduler_back_at and (decided := self.scheduler.decide(now)):
                self._carry_out(decided)
            elif self.clock.next_time() == now:
                self._happen(self.clock.advance())
            else:
                return

    def _autoscale(self, autoscaler: NodeAutoscaler, now: int, logged: int) -> None:
        passes = self.passes
        if len(self.events) > logged:
            passes.cluster_changed()
        if (demand := passes.begin()) is not None:
            logged = len(self.events)
            self._carry_out(autoscaler.decide(now, demand))
            if len(self.events) > logged:
                self._schedule(now)
                passes.cluster_changed()
            if (wake := autoscaler.next_wake(now)) is not None:
                passes.plan(wake)
        passes.wake_for_next()

    def _arrive(self, arrival: Arrival) -> None:
        application = arrival.application
        if arrival.job.cancelled or application.stopped:
            return
        if application.submitted_at is None:
            application.submitted_at = arrival.time
            self._carry_out(self.scheduler.admit(application))
        self._asks.submit(arrival.job, application, arrival.runtimes)

    def _carry_out(self, decided: Sequence[decisions.Decision]) -> None:
        if self.witness:
            self.witness(decided)
        for decision in decided:
            match decision:
                case decisions.Place():
                    self._asks.place(decision.ask, decision.node, decision.cause)
                case decisions.Reserve():
                    ask, node = decision.ask, decision.node.name
                    self._log(NodeReserved(self.now, ask.job.spec.name, ask.id, ask.placeholder, node, decision.cause))
                case decisions.Preempt():
                    self._preempt(decision)
                case decisions.SubmitPlaceholders():
                    self._asks.submit_placeholders(decision.application)
                case decisions.Release():
                    self._asks.end(decision.placeholder, Outcome.RELEASED)
                case decisions.Reject():
                    self._asks.reject(decision.application, decision.cause)
                case decisions.Note():
                    self._log(Noted(self.now, decision.cause))
                case _:
                    self._carry_out_scaling(decision)

    def _carry_out_scaling(self, decision: decisions.Scaling) -> None:
        match decision:
            case decisions.Launch():
                self._nodes.launch([decision.pool, *decision.fallbacks], decision.count, decision.cause)
            case decisions.Cordon():
                self._nodes.cordon(decision.node, decision.cause)
            case decisions.Uncordon():
                self._nodes.uncordon(decision.node)
            case decisions.Drain():
                self._nodes.drain(decision.node, decision.cause, decision.longest_grace)
            case decisions.Evict():
                self._asks.tell_to_leave(decision.ask, Outcome.EVICTED, decision.longest_grace)
            case decisions.Terminate():
                self._nodes.terminate(decision.node, decision.cause)
            case decisions.Remind():
                time = self.passes.on_grid(max(decision.time, self.now + 1))
                self.clock.at(time).calls.append(partial(self.passes.plan, time))

    def _preempt(self, decision: decisions.Preempt) -> None:
        victim = decision.victim
        assert victim.node, "only a placed ask can be preempted"
        for_job = decision.for_ask.job.spec.name if decision.for_ask else None
        job = victim.job.spec.name
        self._log(AskPreempted(self.now, job, victim.id, victim.placeholder, victim.node.name, for_job, decision.cause))
        self._asks.tell_to_leave(victim, Outcome.PREEMPTED)

    def _log_and_show(self, event: Event) -> None:
        self.events.append(event)
        if self._observer:
            self._observer(event)
