"""The simulation: it owns the state and the clock, asks the policies, and carries out what they decide."""

from collections.abc import Callable, Sequence

from ..scenario.actions import Action, Cancel, FailNode, RequestResources, Scale, SetQueue
from ..scenario.durations import ticks
from ..scenario.limits import BASE_EVENTS, EVENTS_PER_ASK
from . import decisions
from .arrivals import Arrival, arrivals
from .asks import AskLifecycle
from .causes import AtStart, NodeFailed, NoSuchNode
from .clock import Clock, Due
from .events import ActionTaken, AskPreempted, Event, NodeReserved, Noted, Outcome
from .nodes import NodeLifecycle
from .policies import Autoscaler, Scheduler
from .state import Cluster


class Simulation:
    def __init__(
        self,
        cluster: Cluster,
        scheduler: Scheduler,
        autoscaler: Autoscaler | None,
        observer: Callable[[Event], None] | None = None,
    ) -> None:
        """`observer` sees each event just after the change that it records."""
        scenario = cluster.scenario
        self.cluster = cluster
        self.events: list[Event] = []
        self._scheduler = scheduler
        self._autoscaler = autoscaler
        self._observer = observer
        self._log: Callable[[Event], None] = self._log_and_show if observer else self.events.append
        self._clock = Clock()
        self._asks = AskLifecycle(self._clock, scheduler, self._log)
        self._nodes = NodeLifecycle(self._clock, scheduler, self._asks, self._log)
        self._queues = scenario.queue_tree()
        self._last_time = None if scenario.duration is None else ticks(scenario.duration)
        self._interval = ticks(scenario.autoscaler.pass_interval)
        self._next_pass: int | None = 0
        self._earliest_pass = 0
        self.event_limit = BASE_EVENTS

        self._clock.at(0)
        for arrival in arrivals(cluster):
            self._clock.at(arrival.time).arrivals.append(arrival)
            self.event_limit += EVENTS_PER_ASK * len(arrival.runtimes)
        for action in scenario.actions:
            self._clock.at(ticks(action.at)).actions.append(action)
        for pool in cluster.pools_and_head:
            self._nodes.launch(pool, pool.spec.initial_nodes, AtStart())

    @property
    def now(self) -> int:
        return self._clock.now

    @property
    def at_event_limit(self) -> bool:
        return len(self.events) >= self.event_limit

    def run(self) -> None:
        while self.step():
            pass

    def step(self) -> bool:
        """Go to the next instant and do all that happens at it. False if the run is over."""
        now = self._clock.next_time()
        if now is None or (self._last_time is not None and now > self._last_time) or self.at_event_limit:
            return False
        logged = len(self.events)
        self._happen(self._clock.advance())
        self._schedule(now)
        if self._autoscaler:
            self._autoscale(self._autoscaler, now, changed=len(self.events) > logged)
        if (wake := self._scheduler.next_wake(now)) is not None:
            self._clock.at(wake)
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
            self._act(action)

    def _schedule(self, now: int) -> None:
        """Run cycles until nothing changes. Work and boots that take no time fall due at this same instant."""
        while not self.at_event_limit:
            if self._asks.emptied:
                self._nodes.terminate_emptied()
            if decided := self._scheduler.decide(now):
                self._carry_out(decided)
            elif self._clock.next_time() == now:
                self._happen(self._clock.advance())
            else:
                return

    def _autoscale(self, autoscaler: Autoscaler, now: int, *, changed: bool) -> None:
        if changed:
            self._plan_pass(now)
        if self._next_pass == now:
            self._next_pass, self._earliest_pass = None, now + 1
            if decided := autoscaler.decide(now, self._scheduler.demand()):
                self._carry_out(decided)
                self._schedule(now)
                self._plan_pass(now)
            if (wake := autoscaler.next_wake(now)) is not None:
                self._plan_pass(wake)
        if self._next_pass is not None:
            self._clock.at(self._next_pass)

    def _plan_pass(self, time: int) -> None:
        time = max(time, self._earliest_pass)
        time += -time % self._interval
        if self._next_pass is None or time < self._next_pass:
            self._next_pass = time

    def _arrive(self, arrival: Arrival) -> None:
        application = arrival.application
        if arrival.job.cancelled:
            return
        if application.submitted_at is None:
            application.submitted_at = arrival.time
            self._carry_out(self._scheduler.admit(application))
        self._asks.submit(arrival.job, application, arrival.runtimes)

    def _act(self, action: Action) -> None:
        cluster, now = self.cluster, self.now
        self._log(ActionTaken(now, action))
        match action:
            case Cancel():
                self._asks.cancel(cluster.jobs[action.job])
            case Scale():
                self._nodes.resize(cluster.pools[action.pool], action.to)
            case FailNode():
                if node := cluster.pools[action.node.rpartition("-")[0]].nodes.get(action.node):
                    self._nodes.terminate(node, NodeFailed())
                else:
                    self._log(Noted(now, NoSuchNode(action.node)))
            case SetQueue():
                queue = self._queues[action.queue] = action.applied_to(self._queues[action.queue])
                self._scheduler.queue_changed(queue, now)
            case RequestResources():
                cluster.standing_request = tuple(
                    (cluster.shape(cluster.space.vector(bundles.resources), {}), bundles.count)
                    for bundles in action.bundles
                )

    def _carry_out(self, decided: Sequence[decisions.Decision]) -> None:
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
                case decisions.Launch():
                    self._nodes.launch(decision.pool, decision.count, decision.cause)
                case decisions.Cordon():
                    self._nodes.cordon(decision.node, decision.cause)
                case decisions.Drain():
                    self._nodes.drain(decision.node, decision.cause, decision.longest_grace)
                case decisions.Terminate():
                    self._nodes.terminate(decision.node, decision.cause)
                case decisions.Note():
                    self._log(Noted(self.now, decision.cause))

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
