"""One cluster of a run: it asks the cluster's policies what to do, and carries out what they decide."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

from ..notation.durations import ticks
from . import decisions
from .actions import ActionRunner
from .admitting import Admitting
from .arrivals import arrivals
from .asks import AskLifecycle
from .clock import Agenda
from .cluster import Cluster
from .events import AskPreempted, NodeReserved, Noted, Outcome
from .log import ClusterLog
from .nodes import NodeLifecycle, NodeProvider, Setbacks
from .passes import Passes
from .policies import Admission, GatedController, NodeAutoscaler, Placement, WorkloadController
from .state import Application, Arrival
from .workloads import Workloads


class ControlPlane:
    def __init__(
        self,
        cluster: Cluster,
        placement: Placement,
        node_autoscaler: NodeAutoscaler | None,
        provider: Callable[[NodeLifecycle], NodeProvider],
        agenda: Agenda,
        log: ClusterLog,
        setbacks: Setbacks,
        controller: WorkloadController | None = None,
        admission: Admission | None = None,
    ) -> None:
        self.cluster = cluster
        self.controller = controller
        self.admission = admission
        self.placement = placement
        self.node_autoscaler = node_autoscaler
        self.agenda = agenda
        self.log = log
        self.children: list[ControlPlane] = []
        """The clusters whose nodes are pods of this one."""
        self.before_decisions: Callable[[Sequence[decisions.Decision]], None] | None = None
        """If set, it is shown each batch of decisions before any of them is carried out."""
        self.asks = AskLifecycle(cluster, agenda, log, placement.listener, controller)
        self._workloads = controller and Workloads(controller, self.asks, agenda.clock, self._carry_out, self._open)
        self._admitting: Admitting | None = None
        if admission and isinstance(controller, GatedController):
            self._admitting = Admitting(admission, controller, agenda, log, setbacks, self._carry_out)
        self.nodes = NodeLifecycle(cluster, agenda, log, placement.listener, self.asks, setbacks, provider)
        self.passes = Passes(cluster.scenario, agenda, placement)
        self.actions = ActionRunner(
            cluster, agenda, log, self.asks, self.nodes, self.passes, placement.listener, node_autoscaler, admission
        )
        self.arrivals = arrivals(cluster)
        self._clock = agenda.clock

        agenda.wake(0)
        for action in cluster.scenario.actions:
            agenda.at(ticks(action.at)).actions.append(action)

    def begin(self) -> None:
        """For the root. A child's operator decides when its nodes come and its work arrives."""
        for arrival in self.arrivals:
            self.agenda.at(arrival.time).arrivals.append(arrival)
        self.nodes.create_initial_nodes()

    @cached_property
    def first_arrivals(self) -> dict[str, Arrival]:
        """By the job's name."""
        return {arrival.job.spec.name: arrival for arrival in reversed(self.arrivals)}

    def tree(self) -> Iterator["ControlPlane"]:
        """This cluster and all those below it, each before its children."""
        yield self
        for child in self.children:
            yield from child.tree()

    def do_what_is_due(self) -> None:
        due = self.agenda.due.pop(self._clock.now, None)
        if due is None:
            return
        for node in due.boots:
            self.nodes.boot(node)
        for ask in due.finishes:
            self.asks.finish(ask)
        for ask, outcome in due.departures:
            self.asks.remove_now(ask, outcome)
        if self._workloads and not self._clock.now:
            self._workloads.adopt(due.arrivals)
        for arrival in due.arrivals:
            self._submit(arrival)
        for action in due.actions:
            self.actions.take(action)
        for call in due.calls:
            call()

    def run_cycle(self, now: int) -> bool:
        """Clear up after the last change, or else ask the policies in the order that a workload passes through them.

        Returns whether anything was done.
        """
        if self.asks.applications_to_stop:
            self.asks.stop_applications()
            self.nodes.setbacks.add(now)
        elif self.asks.drained_nodes:
            self.nodes.terminate_drained()
        elif (self._workloads and self._workloads.reconcile()) or (self._admitting and self._admitting.step(now)):
            pass
        elif now >= self.actions.scheduler_back_at and (decided := self.placement.decide(now)):
            self._carry_out(decided)
        else:
            return False
        return True

    def run_autoscaler_pass(self, now: int) -> bool:
        """Returns whether a pass was due."""
        if not self.node_autoscaler or (demand := self.passes.begin()) is None:
            return False
        self._carry_out(self.node_autoscaler.decide(now, demand))
        return True

    def plan_autoscaler_wake(self, now: int) -> None:
        if self.node_autoscaler and (wake := self.node_autoscaler.next_wake(now)) is not None:
            self.passes.plan(wake)

    def end_instant(self, now: int) -> None:
        """Make the clock stop at the next times that the policies need."""
        if self.node_autoscaler:
            self.passes.wake_for_next()
        if self.controller and (wake := self.controller.next_wake(now)) is not None:
            self.agenda.wake(wake)
        if self._admitting:
            self._admitting.plan_wake()
        if now >= self.actions.scheduler_back_at and (wake := self.placement.next_wake(now)) is not None:
            self.agenda.wake(wake)

    def _submit(self, arrival: Arrival) -> None:
        application = arrival.application
        if arrival.job.cancelled or application.stopped:
            return
        arrival.job.submitted = True
        if self._workloads and arrival.job in self._workloads.controller.jobs:
            self._workloads.submit(arrival)
        else:
            self._open(application)
            self.asks.submit(arrival.job, application, arrival.runtimes)

    def _open(self, application: Application) -> None:
        """The scheduler hears of an application just before its first asks."""
        if application.submitted_at is None:
            application.submitted_at = self._clock.now
            self._carry_out(self.placement.listener.application_submitted(application))

    def _carry_out(self, decided: Sequence[decisions.Decision]) -> None:
        if self.before_decisions:
            self.before_decisions(decided)
        now = self._clock.now
        for decision in decided:
            match decision:
                case decisions.Place():
                    self.asks.place(decision.ask, decision.node, decision.cause)
                case decisions.Reserve():
                    ask, node = decision.ask, decision.node.name
                    self.log.record(NodeReserved(now, ask.job.spec.name, ask.id, ask.placeholder, node, decision.cause))
                case decisions.Preempt():
                    self._preempt(decision)
                case decisions.SubmitPlaceholders():
                    self.asks.submit_placeholders(decision.application)
                case decisions.Release():
                    self.asks.end(decision.placeholder, Outcome.RELEASED)
                case decisions.End():
                    self.asks.end(decision.ask, Outcome.CANCELLED)
                case decisions.Reject():
                    self.asks.reject(decision.application, decision.cause)
                case decisions.Note():
                    self.log.record(Noted(now, decision.cause))
                case _ if isinstance(decision, decisions.Admitting):
                    assert self._admitting, "only admission decides these"
                    self._admitting.carry_out(decision)
                case _ if isinstance(decision, decisions.Control):
                    assert self._workloads, "only a controller decides these"
                    self._workloads.carry_out(decision)
                case _:
                    self._carry_out_scaling(decision)

    def _carry_out_scaling(self, decision: decisions.Scaling) -> None:
        match decision:
            case decisions.Launch():
                self.nodes.launch(decision)
            case decisions.Cordon():
                self.nodes.cordon(decision.node, decision.cause)
            case decisions.Uncordon():
                self.nodes.uncordon(decision.node)
            case decisions.Drain():
                self.nodes.drain(decision.node, decision.cause, decision.longest_grace)
            case decisions.Evict():
                self.asks.remove_gracefully(decision.ask, Outcome.EVICTED, decision.longest_grace)
            case decisions.Terminate():
                self.nodes.terminate(decision.node, decision.cause)
            case decisions.Remind():
                time = self.passes.round_up(max(decision.time, self._clock.now + 1))
                self.agenda.at(time).calls.append(partial(self.passes.plan, time))

    def _preempt(self, decision: decisions.Preempt) -> None:
        victim = decision.victim
        assert victim.node, "only a placed ask can be preempted"
        for_job = decision.for_ask.job.spec.name if decision.for_ask else None
        now, job, node = self._clock.now, victim.job.spec.name, victim.node.name
        self.log.record(AskPreempted(now, job, victim.id, victim.placeholder, node, for_job, decision.cause))
        self.asks.remove_gracefully(victim, Outcome.PREEMPTED)
